// A block as a list of slots. Each is the place before one instruction where waits go, and the last is the block's end.

import type { Wait } from "../../isa/counters/index.js";
import { isReal, type MachineInstruction } from "../ir/instruction.js";
import type { Block } from "../ir/module.js";
import { expertIssuesOf } from "./expert-mode.js";
import { type Issue, issuesOf } from "./issues.js";
import { accessesMemory, type Named, namedBy } from "./operands.js";
import { awaitsDirectLoads, mergeableOf } from "./runs.js";
import type { Setting } from "./setting.js";

/** An instruction that may have to wait. */
export interface Step {
  readonly instruction: MachineInstruction;
  readonly named: readonly Named[];
  readonly issues: readonly Issue[];
  /** The instruction if it accesses memory. For the header of a bundle, the members that do. */
  readonly accesses: readonly MachineInstruction[];
  /** For an `INLINEASM`, the instructions in it. */
  readonly inlined: readonly Step[];
}

export interface Slot {
  /** Waits, and whatever takes no room and does not keep them apart. */
  run: readonly MachineInstruction[];
  /** The soft waits that the run has had. A later trip through a loop may need what an earlier one did not. */
  readonly soft: Wait[];
  readonly awaitsDirectLoads: boolean;
  /** Absent at the end of a block. */
  step: Step | undefined;
  /** Why the run was first made stronger. */
  reason?: string;
}

/** These take no room, and yet they read registers or end a run of waits. */
const ACTIVE = /^(BUNDLE|INLINEASM(_BR)?|SI_RETURN_TO_EPILOG|STACKMAP)$/;

export const isMeta = (instruction: MachineInstruction): boolean =>
  !instruction.real && !ACTIVE.test(instruction.mir?.opcode ?? "") && !awaitsDirectLoads(instruction);

/** The instructions of the bundle that the one at `index` opens, or that one alone. */
function bundleAt(instructions: readonly MachineInstruction[], index: number): readonly MachineInstruction[] {
  let end = index + 1;
  while (!instructions[index].mir?.isBundled && instructions[end]?.mir?.isBundled) end++;
  return instructions.slice(index, end);
}

/** LLVM describes its wait for stores as an access too. */
const isAccess = (instruction: MachineInstruction): boolean =>
  accessesMemory(instruction) || instruction.mir?.opcode.startsWith("S_WAITCNT_VSCNT") === true;

function stepOf(bundle: readonly MachineInstruction[], inlined: readonly Step[], setting: Setting): Step {
  const [instruction] = bundle;
  const named = namedBy(instruction, setting);
  const issues = isReal(instruction)
    ? [...issuesOf(instruction, named, setting), ...expertIssuesOf(instruction, named, setting)]
    : [];
  return { instruction, named, issues, accesses: bundle.filter(isAccess), inlined };
}

export function slotsOf({ instructions }: Block, setting: Setting): Slot[] {
  const slots: Slot[] = [];
  let run: MachineInstruction[] = [];
  let inlined: Step[] = [];
  function close(step: Step | undefined): void {
    slots.push({ run, soft: [], awaitsDirectLoads: run.some(awaitsDirectLoads), step });
    [run, inlined] = [[], []];
  }
  for (const [index, instruction] of instructions.entries()) {
    if (instruction.isInlineAssembly) inlined.push(stepOf([instruction], [], setting));
    else if (isMeta(instruction) || awaitsDirectLoads(instruction) || mergeableOf(instruction, setting))
      run.push(instruction);
    else close(stepOf(bundleAt(instructions, index), inlined, setting));
  }
  close(undefined);
  return slots;
}

export const instructionsIn = ({ run, step }: Slot): MachineInstruction[] =>
  step ? [...run, ...step.inlined.map(({ instruction }) => instruction), step.instruction] : [...run];
