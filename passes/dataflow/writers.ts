// Which instructions can have written a register last. Each register is worked out when it is first asked for.

import { overlaps } from "../../isa/register-use.js";
import { EXEC, type RegisterFile, SCALAR_REGISTER_COUNT } from "../../isa/registers.js";
import { isCalleeSaved, savesAgprs } from "../../isa/rules/call-abi.js";
import { remembered } from "../remembered.js";
import { signatureOf } from "./facts.js";
import type { FlowGraph, Node } from "./graph.js";

/** One numbering for both files. */
export const slotOf = (file: RegisterFile, register: number): number =>
  file === "scalar" ? register : SCALAR_REGISTER_COUNT + register;

/** `undefined` stands for the function's entry. */
export type Writer = Node | undefined;

/** A longer list of writers may not be complete. */
export const MOST_WRITERS = 16;
/** Callers keep the scratch descriptor in the first SGPRs. */
const SCRATCH_DESCRIPTOR_SGPRS = 4;

interface History {
  /** In layout order. */
  readonly writers: readonly Node[];
  /** By block, the writers that reach its start. */
  atEntries?: readonly (readonly Writer[])[];
}

/** The last of some nodes in layout order that comes before an id. */
function lastBefore(nodes: readonly Node[], id: number): Node | undefined {
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (nodes[middle].id < id) low = middle + 1;
    else high = middle;
  }
  return low > 0 ? nodes[low - 1] : undefined;
}

class Writers {
  readonly #histories = new Map<number, History>();

  constructor(private readonly graph: FlowGraph) {}

  /** The writers whose value an instruction can find in a register. A call writes all that the ABI lets it. */
  reaching(node: Node, file: RegisterFile, register: number): readonly Writer[] {
    const history = this.#historyOf(file, register);
    const last = lastBefore(history.writers, node.id);
    if (last?.block === node.block) return [last];
    history.atEntries ??= this.#atEntries(history.writers);
    return history.atEntries[node.block];
  }

  #historyOf(file: RegisterFile, register: number): History {
    const slot = slotOf(file, register);
    let history = this.#histories.get(slot);
    if (!history) {
      const survivesCalls = this.#survivesCalls(file, register);
      const range = { file, register, count: 1 };
      const signature = signatureOf([range], file);
      const writes = (node: Node): boolean => {
        const { facts, machine } = node;
        if (machine.flow?.kind === "call" && !survivesCalls && !this.graph.leavesAlone?.(node, range)) return true;
        const mayName = signature & (file === "scalar" ? facts.scalarSignature : facts.vectorSignature);
        return mayName !== 0 && facts.writes.some((written) => overlaps(written, range));
      };
      history = { writers: this.graph.nodes.filter(writes) };
      this.#histories.set(slot, history);
    }
    return history;
  }

  #survivesCalls(file: RegisterFile, register: number): boolean {
    if (file === "scalar" && (register < SCRATCH_DESCRIPTOR_SGPRS || register >> 1 === EXEC >> 1)) return true;
    return isCalleeSaved(file, register, "c", savesAgprs(this.graph.mode.target));
  }

  #atEntries(writers: readonly Node[]): Writer[][] {
    const { blocks, order, fn } = this.graph;
    const lastInBlock = new Map(writers.map((writer) => [writer.block, writer]));
    const atEntries = blocks.map((_, block): Writer[] => (block === 0 ? [undefined] : []));
    const stale = new Set(order);
    for (const block of stale) {
      stale.delete(block);
      const last = lastInBlock.get(block);
      const leaving = last ? [last] : atEntries[block];
      for (const successor of fn.blocks[block].successors) {
        const known = atEntries[successor];
        const added = known === leaving ? [] : leaving.filter((writer) => !known.includes(writer));
        if (added.length === 0 || known.length > MOST_WRITERS) continue;
        atEntries[successor] = known.length === 0 ? leaving : [...known, ...added];
        stale.add(successor);
      }
    }
    return atEntries;
  }
}

export const writersIn = remembered((graph: FlowGraph) => new Writers(graph));
