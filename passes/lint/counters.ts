import { CounterFlow, type CounterNote, type CounterOptions, NOTHING_PENDING } from "../dataflow/counter-flow.js";
import type { FlowGraph, Node } from "../dataflow/graph.js";
import type { Pending } from "../dataflow/scoreboard.js";
import { solve, witness } from "../dataflow/solve.js";
import { remembered } from "../remembered.js";
import { touchesBytesOf } from "./waves/lds-bytes.js";
import { suspicionsIn } from "./waves/suspicions.js";

/** The flow of counters, with what is known of values, lanes and branches. */
export function checkingFlow(graph: FlowGraph, options: Omit<CounterOptions, "purpose"> = {}): CounterFlow {
  return new CounterFlow(graph, {
    ...options,
    purpose: "check",
    confirms: (need, node) => suspicionsIn(graph).confirms(need, node),
    touchesBytesOf: (load, access) => touchesBytesOf(graph, load, access),
  });
}

const plainNotesOf = remembered((graph: FlowGraph) => solve(graph, checkingFlow(graph)));
const strictNotesOf = remembered((graph: FlowGraph) => solve(graph, checkingFlow(graph, { strict: true })));

/** A function's counters by the ABI alone, whatever its callers and callees really do. */
export const counterNotesOf = (graph: FlowGraph, strict = false): readonly CounterNote[] =>
  strict ? strictNotesOf(graph) : plainNotesOf(graph);

/** The blocks from an operation to an instruction at which it is still pending. */
export function pathOfPending(graph: FlowGraph, flow: CounterFlow, { operation }: Pending, to: Node): number[] {
  if (operation.node?.block === to.block && operation.node.id < to.id) return [to.block];
  const start = operation.node
    ? { block: operation.node.block, state: NOTHING_PENDING }
    : { block: 0, state: flow.entry };
  const shows = ({ node, board }: CounterNote): boolean =>
    node === to && board.some((pending) => pending.operation.key === operation.key);
  return witness(graph, flow, start, shows) ?? [];
}
