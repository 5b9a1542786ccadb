// The faults of `stale-cache` that the code alone shows.

import type { FlowGraph } from "../../dataflow/graph.js";
import { skippedIn } from "../../dataflow/skipping.js";
import type { CallGraph } from "../call-graph.js";
import type { Check, Fault } from "../fault.js";
import { Accesses } from "./accesses.js";
import { cachedPolls } from "./cached-polls.js";
import { earlyInvalidates } from "./early-invalidates.js";
import { invalidatesOutOfOrder } from "./invalidate-order.js";
import { pollingLoopsOf } from "./polling-loops.js";
import { type UnawaitedWriteBack, unawaitedWriteBacks } from "./write-backs.js";

/** Under VSKIP, a path does not show which accesses are made. */
const mayBeSkipped = (graph: FlowGraph): boolean => skippedIn(graph).size > 0;

export const unawaitedWriteBacksIn = (graph: FlowGraph, calls: CallGraph): UnawaitedWriteBack[] =>
  mayBeSkipped(graph) ? [] : unawaitedWriteBacks(new Accesses(graph, calls));

function run(graph: FlowGraph, calls: CallGraph): Fault[] {
  if (mayBeSkipped(graph)) return [];
  const accesses = new Accesses(graph, calls);
  const loops = pollingLoopsOf(accesses);
  return [
    ...unawaitedWriteBacks(accesses),
    ...invalidatesOutOfOrder(accesses),
    ...earlyInvalidates(accesses, loops),
    ...cachedPolls(accesses, loops),
  ];
}

export const CACHES: Check = { rules: ["stale-cache"], run };
