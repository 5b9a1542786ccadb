import type { WaveMode } from "../../isa/register-use.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { RegisterCounts } from "../../isa/rules/register-budget.js";
import type { Target } from "../../isa/targets.js";
import { predecessorsOf, reversePostOrder } from "../ir/cfg.js";
import { rewriteInstructions } from "../ir/edit.js";
import { isReal, type MachineInstruction, type RealInstruction } from "../ir/instruction.js";
import type { MachineFunction } from "../ir/module.js";
import { type Facts, FactTable } from "./facts.js";

/** An instruction that the hardware executes, at its place in a function. */
export interface Node {
  /** Its index in `FlowGraph.nodes`. */
  readonly id: number;
  readonly block: number;
  /** Its index among the machine instructions of its block. */
  readonly index: number;
  readonly machine: RealInstruction;
  readonly facts: Facts;
}

export interface FlowGraph {
  readonly fn: MachineFunction;
  readonly mode: WaveMode;
  /** In layout order. */
  readonly nodes: readonly Node[];
  /** The nodes of each of the function's blocks. */
  readonly blocks: readonly (readonly Node[])[];
  readonly predecessors: readonly (readonly number[])[];
  /** The blocks that the entry reaches, in reverse post-order. */
  readonly order: readonly number[];
  /** Whether the callee of a call, with all that it calls, is known not to write a register. */
  readonly leavesAlone?: (call: Node, register: RegisterRange) => boolean;
}

export function graphOf(fn: MachineFunction, target: Target, table = new FactTable(), isTgSplit = false): FlowGraph {
  const mode = { target, waveSize: fn.waveSize, isTgSplit };
  const nodes: Node[] = [];
  const blocks = fn.blocks.map(({ instructions }, block) => {
    const first = nodes.length;
    instructions.forEach((machine, index) => {
      if (isReal(machine)) nodes.push({ id: nodes.length, block, index, machine, facts: table.of(machine.real, mode) });
    });
    return nodes.slice(first);
  });
  return {
    fn,
    mode,
    nodes,
    blocks,
    predecessors: predecessorsOf(fn.blocks),
    order: reversePostOrder(fn.blocks),
  };
}

export function registerCountsOf({ nodes }: FlowGraph): RegisterCounts {
  const most = { VGPR: 0, AGPR: 0, SGPR: 0 };
  for (const { facts } of nodes) {
    most.VGPR = Math.max(most.VGPR, facts.counts.VGPR);
    most.AGPR = Math.max(most.AGPR, facts.counts.AGPR);
    most.SGPR = Math.max(most.SGPR, facts.counts.SGPR);
  }
  return most;
}

/** The nodes that the entry reaches, in the order of execution, loops aside. */
export const reachedNodesOf = ({ order, blocks }: FlowGraph): Node[] => order.flatMap((block) => blocks[block]);

/** Whether its results depend on where it, or a symbol, lies in memory. */
export const dependsOnPlace = ({ facts: { traits }, machine }: Node): boolean =>
  traits.readsProgramCounter || traits.calls || machine.symbol !== undefined;

/** The function with some of its nodes replaced. */
export function replaceNodes(
  { fn }: FlowGraph,
  replacements: ReadonlyMap<Node, readonly MachineInstruction[]>,
): MachineFunction {
  const byPosition = new Map([...replacements].map(([{ block, index }, made]) => [`${block}:${index}`, made]));
  return rewriteInstructions(fn, (_, { block, index }) => byPosition.get(`${block}:${index}`));
}
