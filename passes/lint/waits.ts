import { waitText } from "../../isa/counters/index.js";
import type { Rule } from "../../isa/finding.js";
import { EXEC } from "../../isa/registers.js";
import {
  CounterFlow,
  type CounterNote,
  isFromCaller,
  isOwedAtReturn,
  type Need,
  NOTHING_PENDING,
} from "../dataflow/counter-flow.js";
import type { FlowGraph, Node } from "../dataflow/graph.js";
import { describeNeed, mainNeed } from "../dataflow/needs.js";
import { clashOf, type Pending } from "../dataflow/scoreboard.js";
import { solve, witness } from "../dataflow/solve.js";
import { type CallGraph, type CallSite, counterNotesOf, remembered } from "./call-graph.js";
import { branchesOn, type Check, type Fault, relatedAs, siteOf } from "./fault.js";

function ruleOf({ kind }: Need): Rule {
  if (kind === "overwrite") return "overwrite-in-flight";
  return kind === "return" ? "return-in-flight" : "missing-wait";
}

const flowOf = remembered((graph) => new CounterFlow(graph, { purpose: "check" }));

/** What each instruction needs on every path that reaches it. */
const unavoidableNeedsOf = remembered((graph) => {
  const notes = solve(graph, new CounterFlow(graph, { purpose: "check", paths: "every" }));
  return new Map(notes.map(({ node, needs }) => [node, needs]));
});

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

/** A flat access counts twice, and only the counter of the memory that it really addresses matters. */
function holdsForAnyAddress(need: Need, all: readonly Need[]): boolean {
  const { node } = need.pending.operation;
  if (need.kind === "return" || node?.facts.instruction.format !== "flat" || node.facts.events.length === 1)
    return true;
  return all.some((other) => other !== need && other.pending.operation.node === node);
}

/** A write under another mask may leave the lanes of the load alone. */
function mayMissLanes(graph: FlowGraph, need: Need, to: Node, path: readonly number[]): boolean {
  const from = need.pending.operation.node;
  if (need.kind !== "overwrite" || need.registers?.file !== "vector" || !from) return false;
  const nodes = path.flatMap((block) => graph.blocks[block]);
  return nodes
    .slice(nodes.indexOf(from), nodes.lastIndexOf(to))
    .some(({ facts }) => facts.writes.some(({ file, register }) => file === "scalar" && register >> 1 === EXEC >> 1));
}

/** An operation that a known caller really leaves pending, and that the instruction runs into. */
function culpritAmong(callers: readonly CallSite[], need: Need, { facts }: Node): CallSite | undefined {
  const { counter } = need.pending.operation.event;
  const clashes = (pending: Pending): boolean =>
    pending.operation.event.counter === counter &&
    (need.kind === "return" ? isOwedAtReturn(pending) : clashOf(pending.operation, facts, true) !== undefined);
  for (const { graph, node: call } of callers) {
    const { board = [] } = counterNotesOf(graph).find(({ node }) => node === call) ?? {};
    const node = board.find((pending) => !isFromCaller(pending) && clashes(pending))?.operation.node;
    if (node) return { graph, node };
  }
  return undefined;
}

function faultOf(graph: FlowGraph, calls: CallGraph, { node, needs, missing }: CounterNote): Fault {
  const { target } = graph.mode;
  const need = mainNeed(needs);
  const path = pathOfPending(graph, flowOf(graph), need.pending, node);
  const unavoidable = unavoidableNeedsOf(graph).get(node) ?? [];
  const isOnEveryPath = unavoidable.some((other) => other.kind === need.kind && holdsForAnyAddress(other, unavoidable));
  const fault: Fault = {
    rule: ruleOf(need),
    message: describeNeed(need, target),
    at: siteOf(graph, node),
    related: relatedAs(need.registers || need.kind === "lds" ? "load" : "pending", graph, need.pending.operation.node),
    fix: waitText(missing, target).join("\n"),
    certain: isOnEveryPath && need.kind !== "lds" && !mayMissLanes(graph, need, node, path),
    path: branchesOn(graph, path),
  };
  const callers = calls.callersOf(graph);
  if (!isFromCaller(need.pending) || callers.length === 0) return fault;

  // The ABI is broken either way, but it takes a caller that relies on it to make that matter.
  const culprit = needs.map((each) => culpritAmong(callers, each, node)).find((found) => found !== undefined);
  if (!culprit) return { ...fault, certain: false };
  return { ...fault, related: relatedAs("load", culprit.graph, culprit.node) };
}

export const WAITS: Check = {
  rules: ["missing-wait", "overwrite-in-flight", "return-in-flight"],
  run: (graph, calls) =>
    counterNotesOf(graph)
      .filter(({ needs }) => needs.length > 0)
      .map((note) => faultOf(graph, calls, note)),
};
