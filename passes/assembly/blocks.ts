import type { Instruction } from "../../isa/instruction.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import { type Flow, fallsThrough, type MachineInstruction } from "../ir/instruction.js";
import type { Block, Frame } from "../ir/module.js";
import { resolveJumps } from "./addresses.js";

// From a straight list of instructions to blocks. Nothing here needs text, so it serves decoded code too.

export interface Label {
  readonly label: string;
  /** How the input defines it. */
  readonly heading?: string;
}

/** The frame of code that has been through a compiler's frame lowering, or was written by hand. */
export const FINISHED_FRAME: Frame = {
  objects: [],
  isLowered: true,
  size: 0,
  maxAlignment: 1,
  hasCalls: false,
  hasStackMap: false,
  hasPatchPoint: false,
  isAddressTaken: false,
};

/** Whether the instruction's immediate is the distance to other code. */
export const isRelativeJump = (instruction: Instruction): boolean => traitsOf(instruction).jumpsByOffset;

/** The distance in bytes from the start of such an instruction. */
export const jumpDistance = ({ modifiers, size }: Instruction): number =>
  size + 4 * (((modifiers.simm16 ?? 0) << 16) >> 16);

/** `target` is the label that a relative jump or the `s_setpc_b64` of a long branch goes to. */
export function flowOf(instruction: Instruction, target?: string): Flow | undefined {
  const { endsWave, calls, branches, branchesOnCondition, jumpsToRegister, jumpsOpaquely } = traitsOf(instruction);
  if (endsWave) return { kind: "end" };
  if (calls) return { kind: "call", callee: target };
  if (target !== undefined) return { kind: "branch", target, isConditional: branchesOnCondition || jumpsOpaquely };
  return jumpsToRegister || (branches && !branchesOnCondition) ? { kind: "tail-call" } : undefined;
}

interface OpenBlock {
  readonly label: string;
  readonly heading: string[];
  readonly instructions: MachineInstruction[];
}

const endsBlock = ({ flow }: MachineInstruction): boolean => flow !== undefined && flow.kind !== "call";

function split(items: readonly (Label | MachineInstruction)[], targets: ReadonlySet<string>): OpenBlock[] {
  const blocks: OpenBlock[] = [];
  let isClosed = true;
  for (const item of items) {
    const isTarget = "label" in item && targets.has(item.label);
    const isCode = !("label" in item) && item.real !== undefined;
    if (isTarget || blocks.length === 0 || (isClosed && isCode)) {
      // No label of the input has a space in it unless it is quoted, and then not at its start.
      blocks.push({ label: isTarget ? item.label : ` ${blocks.length}`, heading: [], instructions: [] });
      isClosed = false;
    }
    const block = blocks[blocks.length - 1];
    if (!("label" in item)) {
      block.instructions.push(item);
      isClosed ||= endsBlock(item);
    } else if (item.heading !== undefined) {
      if (isTarget) block.heading.push(item.heading);
      else block.instructions.push({ text: item.heading, implicit: [], memory: [] });
    }
  }
  return blocks;
}

/** A jump out of the function is a tail call, if it is always taken. */
function keptInside(instruction: MachineInstruction, labels: ReadonlySet<string>): MachineInstruction {
  const { flow } = instruction;
  if (flow?.kind !== "branch" || labels.has(flow.target)) return instruction;
  return { ...instruction, flow: flow.isConditional ? undefined : { kind: "tail-call", callee: flow.target } };
}

/** Each instruction has the `flow` that `flowOf` gives it. */
export function blocksOf(items: readonly (Label | MachineInstruction)[]): readonly Block[] {
  const labels = new Set(items.filter((item) => "label" in item).map(({ label }) => label));
  const inside = items.map((item) => ("label" in item ? item : keptInside(item, labels)));
  const targetOf = (item: Label | MachineInstruction): string[] =>
    !("label" in item) && item.flow?.kind === "branch" ? [item.flow.target] : [];
  const isBranch = (item: Label | MachineInstruction): boolean => !("label" in item) && item.flow?.kind === "branch";
  const open = split(inside, new Set(inside.filter(isBranch).flatMap(targetOf)));
  const indices = new Map(open.map(({ label }, index) => [label, index]));
  const blocks = open.map((block, index): Block => {
    const jumps = block.instructions
      .filter(isBranch)
      .flatMap(targetOf)
      .flatMap((label) => indices.get(label) ?? []);
    const next = index + 1 < open.length && block.instructions.every(fallsThrough) ? [index + 1] : [];
    return { ...block, liveIns: [], successors: [...new Set([...next, ...jumps])] };
  });
  return resolveJumps(blocks);
}
