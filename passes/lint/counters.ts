import { CounterFlow, type CounterNote, type CounterOptions } from "../dataflow/counter-flow.js";
import type { FlowGraph } from "../dataflow/graph.js";
import { solve } from "../dataflow/solve.js";
import { remembered } from "../remembered.js";
import { touchesBytesOf } from "./waves/lds-bytes.js";
import { suspicionsIn } from "./waves/suspicions.js";

/** The flow of counters, with what is known of values, lanes and branches. */
export function checkingFlow(graph: FlowGraph, options: Omit<CounterOptions, "purpose"> = {}): CounterFlow {
  return new CounterFlow(graph, {
    ...options,
    purpose: "check",
    confirms: (need, node) => suspicionsIn(graph).pathTo(need, node) !== undefined,
    touchesBytesOf: (load, access) => touchesBytesOf(graph, load, access),
  });
}

const plainNotesOf = remembered((graph: FlowGraph) => solve(graph, checkingFlow(graph)));
const strictNotesOf = remembered((graph: FlowGraph) => solve(graph, checkingFlow(graph, { strict: true })));

/** A function's counters by the ABI alone, whatever its callers and callees really do. */
export const counterNotesOf = (graph: FlowGraph, strict = false): readonly CounterNote[] =>
  strict ? strictNotesOf(graph) : plainNotesOf(graph);
