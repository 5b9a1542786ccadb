// The pseudos that become branches to new blocks at the end of the function.

import type { MachineInstruction } from "../ir/instruction.js";
import { type Block, instructionsOf, type MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { use } from "../mir/operands.js";
import { vgpr } from "../mir/registers.js";

const EXPORT_TARGETS = { color: 0, depth: 8, none: 9 };

/** A block whose successors go by label, since new blocks shift the indices. */
type Labelled = Omit<Block, "successors"> & { readonly successors: readonly string[] };

const isEarlyExit = ({ mir }: MachineInstruction): boolean => mir?.opcode === "SI_EARLY_TERMINATE_SCC0";
const isReturnToEpilog = ({ mir }: MachineInstruction): boolean => mir?.opcode === "SI_RETURN_TO_EPILOG";

function newBlock(label: string, instructions: readonly MachineInstruction[]): Labelled {
  return { label, heading: [`${label}:`], instructions, successors: [], liveIns: [] };
}

function jump(opcode: string, label: string, { file, line }: MachineInstruction, builder: MirBuilder) {
  return { ...builder.make(opcode, { kind: "block", label }), file, line };
}

/** A pixel shader that the hardware expects to export must do so even when all its lanes are dead. */
function lastExport({ convention, attributes }: MachineFunction, builder: MirBuilder): MachineInstruction[] {
  if (convention !== "amdgpu_ps") return [];
  const { pixelShadersMustExport, hasNullExportTarget } = builder.target;
  const hasColor = attributes["amdgpu-color-export"] !== "0";
  const hasDepth = (attributes["amdgpu-depth-export"] ?? "0") !== "0";
  if (!hasColor && !hasDepth && !pixelShadersMustExport) return [];
  const target = EXPORT_TARGETS[hasNullExportTarget ? "none" : hasColor ? "color" : "depth"];
  const nothing = use(vgpr(0), "undef");
  return [builder.make("EXP_DONE", target, nothing, nothing, nothing, nothing, 1, 0, 0)];
}

/** Ends the block at each early exit, with a branch to `exit`. */
function splitAtExits(block: Labelled, exit: string, newLabel: () => string, builder: MirBuilder): Labelled[] {
  const at = block.instructions.findIndex(isEarlyExit);
  if (at < 0) return [block];
  const rest = { ...newBlock(newLabel(), block.instructions.slice(at + 1)), successors: block.successors };
  const instructions = [
    ...block.instructions.slice(0, at),
    jump("S_CBRANCH_SCC0", exit, block.instructions[at], builder),
  ];
  return [{ ...block, instructions, successors: [rest.label, exit] }, ...splitAtExits(rest, exit, newLabel, builder)];
}

function withEarlyExits(
  blocks: Labelled[],
  fn: MachineFunction,
  newLabel: () => string,
  builder: MirBuilder,
): Labelled[] {
  if (!instructionsOf(fn).some(isEarlyExit)) return blocks;
  // A geometry shader has to run to its end.
  if (fn.convention === "amdgpu_gs") {
    return blocks.map((block) => ({ ...block, instructions: block.instructions.filter((each) => !isEarlyExit(each)) }));
  }
  const clear = builder.make(`S_MOV_${builder.maskType}`, builder.exec, 0);
  const exit = newBlock(newLabel(), [clear, ...lastExport(fn, builder), builder.make("S_ENDPGM", 0)]);
  return [...blocks.flatMap((block) => splitAtExits(block, exit.label, newLabel, builder)), exit];
}

/** The epilog is appended to the function, so every return to it has to reach the end. */
function withOneReturnToEpilog(blocks: Labelled[], newLabel: () => string, builder: MirBuilder): Labelled[] {
  const [first, ...others] = blocks.flatMap(({ instructions }) => instructions.filter(isReturnToEpilog));
  if (!first || (others.length === 0 && first === blocks.at(-1)?.instructions.at(-1))) return blocks;
  const end = newBlock(newLabel(), [first]);
  const redirected = blocks.map((block) => {
    if (!block.instructions.some(isReturnToEpilog)) return block;
    const instructions = block.instructions.map((each) =>
      isReturnToEpilog(each) ? jump("S_BRANCH", end.label, each, builder) : each,
    );
    return { ...block, instructions, successors: [...block.successors, end.label] };
  });
  return [...redirected, end];
}

export function withLateBranches(fn: MachineFunction, builder: MirBuilder): MachineFunction {
  if (!instructionsOf(fn).some((each) => isEarlyExit(each) || isReturnToEpilog(each))) return fn;
  let highest = Math.max(...fn.blocks.map(({ label }) => Number.parseInt(label.slice("bb.".length), 10) || 0));
  const newLabel = (): string => `bb.${++highest}`;
  const labelled = fn.blocks.map((block) => ({
    ...block,
    successors: block.successors.map((at) => fn.blocks[at].label),
  }));
  const blocks = withOneReturnToEpilog(withEarlyExits(labelled, fn, newLabel, builder), newLabel, builder);
  const indices = new Map(blocks.map(({ label }, index) => [label, index]));
  const indexed = (block: Labelled): Block => ({
    ...block,
    successors: block.successors.flatMap((label) => indices.get(label) ?? []),
  });
  return { ...fn, blocks: blocks.map(indexed) };
}
