import type { WaveMode } from "../../isa/register-use.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { RegisterCounts } from "../../isa/rules/register-budget.js";
import type { Target } from "../../isa/targets.js";
import { concatenated } from "../concatenated.js";
import { predecessorsOf, reversePostOrder } from "../ir/cfg.js";
import { rewriteInstructions } from "../ir/edit.js";
import { isReal, type MachineInstruction, type RealInstruction } from "../ir/instruction.js";
import type { MachineFunction } from "../ir/module.js";
import type { Remembering } from "../remembered.js";
import { type Facts, FactTable } from "./facts.js";
import type { Form } from "./form.js";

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

export interface FlowGraph extends Remembering {
  readonly fn: MachineFunction;
  readonly mode: WaveMode;
  /** In layout order. */
  readonly nodes: readonly Node[];
  /** Those of them that have a `flow`, and those that go to memory or LDS. Many questions concern no others. */
  readonly jumps: readonly Node[];
  readonly accesses: readonly Node[];
  /** The forms of its instructions, each once. */
  readonly forms: readonly Form[];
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
  const known = table.in(mode);
  const nodes: Node[] = [];
  const jumps: Node[] = [];
  const accesses: Node[] = [];
  const forms: Form[] = [];
  const most = fn.blocks.reduce((sum, { instructions }) => sum + instructions.length, 0);
  const hasForm = new Uint8Array(known.formCount + most);
  const blocks = fn.blocks.map(({ instructions }, block) => {
    const first = nodes.length;
    for (let index = 0, id = first, count = instructions.length; index < count; index++) {
      const machine = instructions[index];
      if (!isReal(machine)) continue;
      const facts = known.of(machine);
      const node = { id: id++, block, index, machine, facts };
      nodes.push(node);
      const { form } = facts;
      if (hasForm[form.id] === 0) {
        hasForm[form.id] = 1;
        forms.push(form);
      }
      if (machine.flow !== undefined) jumps.push(node);
      if (form.isAccess) accesses.push(node);
    }
    return nodes.slice(first);
  });
  return {
    fn,
    mode,
    nodes,
    jumps,
    accesses,
    forms,
    blocks,
    predecessors: predecessorsOf(fn.blocks),
    memo: new Map(),
    order: reversePostOrder(fn.blocks),
  };
}

export function registerCountsOf({ nodes }: FlowGraph): RegisterCounts {
  let [VGPR, AGPR, SGPR] = [0, 0, 0];
  for (let id = 0, count = nodes.length; id < count; id++) {
    const { vgprs, agprs, sgprs } = nodes[id].facts;
    if (vgprs > VGPR) VGPR = vgprs;
    if (agprs > AGPR) AGPR = agprs;
    if (sgprs > SGPR) SGPR = sgprs;
  }
  return { VGPR, AGPR, SGPR };
}

/** The nodes that the entry reaches, in the order of execution, loops aside. */
export const reachedNodesOf = ({ order, blocks }: FlowGraph): Node[] =>
  concatenated(order.map((block) => blocks[block]));

/** Those of some nodes that the entry reaches, in the same order as `reachedNodesOf`. */
export function reachedAmong({ order }: FlowGraph, nodes: readonly Node[]): Node[] {
  if (nodes.length === 0) return [];
  const ranks = new Map(order.map((block, rank) => [block, rank]));
  const rankOf = ({ block }: Node): number => ranks.get(block) ?? -1;
  return nodes.filter((node) => rankOf(node) >= 0).sort((a, b) => rankOf(a) - rankOf(b) || a.id - b.id);
}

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
