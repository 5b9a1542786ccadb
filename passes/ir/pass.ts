import type { Instruction } from "../../isa/instruction.js";
import type { MirBuilder } from "../mir/builder.js";
import type { MachineInstruction, RealInstruction } from "./instruction.js";
import type { MachineFunction, MachineModule } from "./module.js";

/** One line of `--explain`. */
export interface Explanation {
  readonly pass: string;
  readonly function: string;
  readonly line?: number;
  readonly change: string;
  readonly reason: string;
}

export interface PassContext {
  /** Makes an instruction from one line of assembly, such as "s_waitcnt vmcnt(1)". */
  assemble(text: string, fn: MachineFunction): RealInstruction;
  /** Makes instructions by their MIR opcodes, which are the same on every target. */
  builder(fn: MachineFunction): MirBuilder;
  /** An instruction as assembly, or as MIR if it is a pseudo. */
  print(instruction: MachineInstruction | Instruction, fn: MachineFunction): string;
  /** Records a change ("inserted s_nop 0") and its reason. `at` is the instruction of the input that it concerns. */
  explain(fn: MachineFunction, change: string, reason: string, at?: MachineInstruction): void;
}

/** A pure function from module to module. Add one to `passes/registry.ts` to give it a name. */
export interface Pass {
  /**
   * "frame": it runs while frame indices and spills are still there. "machine": it needs the final instructions, so
   * copies and pseudos are expanded before it runs, or get stand-ins if the output is MIR. Then whatever has no `real`
   * instruction takes no room.
   */
  readonly stage: "frame" | "machine";
  run(module: MachineModule, context: PassContext): MachineModule;
}
