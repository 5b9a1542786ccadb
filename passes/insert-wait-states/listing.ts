import type { WaveMode } from "../../isa/register-use.js";
import { predecessorsOf } from "../ir/cfg.js";
import { withInstructions } from "../ir/edit.js";
import type { MachineInstruction } from "../ir/instruction.js";
import type { MirOperand } from "../ir/mir.js";
import type { MachineFunction, MachineModule } from "../ir/module.js";
import type { PassContext } from "../ir/pass.js";
import type { MirBuilder, OperandLike } from "../mir/builder.js";
import { type Step, stepOf } from "./step.js";

/** A function of MIR while cures go into it. */
export class Listing {
  readonly mode: WaveMode;
  readonly builder: MirBuilder;
  readonly blocks: Step[][];
  readonly predecessors: readonly (readonly number[])[];

  constructor(
    readonly fn: MachineFunction,
    readonly module: MachineModule,
    private readonly context: PassContext,
  ) {
    this.mode = { target: module.target, waveSize: fn.waveSize };
    this.builder = context.builder(fn);
    this.blocks = fn.blocks.map(({ instructions }) => this.stepsOf(instructions));
    this.predecessors = predecessorsOf(fn.blocks);
  }

  private stepsOf(instructions: readonly MachineInstruction[]): Step[] {
    const steps: Step[] = [];
    const inlined: MachineInstruction[] = [];
    for (const machine of instructions) {
      if (machine.isInlineAssembly) inlined.push(machine);
      else steps.push(stepOf(machine, this.mode, inlined.splice(0)));
    }
    return steps;
  }

  make(opcode: string, ...operands: OperandLike[]): Step {
    return stepOf(this.builder.make(opcode, ...operands), this.mode);
  }

  /** As `make`, but the operands keep their flags. */
  makeWithFlags(opcode: string, ...operands: MirOperand[]): Step {
    return this.change(this.make(opcode, ...operands), (operand, index) => operands[index] ?? operand);
  }

  assemble(text: string): Step {
    return stepOf(this.context.assemble(text, this.fn), this.mode);
  }

  /** The same opcode with other operands. */
  change(step: Step, edit: (operand: MirOperand, index: number) => MirOperand): Step {
    const { mir } = step.machine;
    if (!mir) return step;
    const changed = this.builder.change(step.machine, mir, { operands: mir.operands.map(edit) });
    return stepOf(step.machine.isStandIn ? { ...step.machine, mir: changed.mir } : changed, this.mode);
  }

  intoBundle(step: Step): Step {
    const { machine } = step;
    return { ...step, machine: { ...machine, mir: machine.mir && { ...machine.mir, isBundled: true } } };
  }

  /** `verb` is such as "inserted", and `at` is the instruction that needed it. */
  explain(verb: string, steps: readonly Step[], reason: string, at: Step): void {
    const texts = steps.map(({ machine }) => this.context.print(machine, this.fn));
    this.context.explain(this.fn, `${verb} ${texts.join(", ")}`, reason, at.machine);
  }

  /**
   * Walks every path that leads to `blocks[block][index]`, backwards. `visit` gives the state with which to go on, or
   * undefined to give up that path.
   */
  walkBack(
    block: number,
    index: number,
    initial: number,
    visit: (step: Step, state: number) => number | undefined,
  ): void {
    const entered = new Set<string>();
    const walks = [{ block, end: index, state: initial }];
    for (const walk of walks) {
      let state: number | undefined = walk.state;
      for (let at = walk.end - 1; at >= 0 && state !== undefined; at--) {
        state = visit(this.blocks[walk.block][at], state);
      }
      if (state === undefined) continue;
      for (const predecessor of this.predecessors[walk.block]) {
        const key = `${predecessor} ${state}`;
        if (!entered.has(key)) walks.push({ block: predecessor, end: this.blocks[predecessor].length, state });
        entered.add(key);
      }
    }
  }

  toFunction(): MachineFunction {
    const flatten = (steps: readonly Step[]) => steps.flatMap(({ inlined, machine }) => [...inlined, machine]);
    return withInstructions(this.fn, this.blocks.map(flatten));
  }
}
