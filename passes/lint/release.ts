// The three rules about MSG_DEALLOC_VGPRS.

import { STORE_COUNTER } from "../../isa/counters/index.js";
import type { Instruction } from "../../isa/instruction.js";
import type { Verdict } from "../../isa/rules/kinds.js";
import { endsWaveNext, releaseInCallee, scratchStoreAtRelease, useAfterRelease } from "../../isa/rules/release.js";
import { type CallEffect, type CounterFlow, type CounterNote, NOTHING_PENDING } from "../dataflow/counter-flow.js";
import type { FlowGraph, Node } from "../dataflow/graph.js";
import { isFromCaller } from "../dataflow/needs.js";
import type { ScratchUse } from "../dataflow/operations.js";
import type { Pending, Scoreboard } from "../dataflow/scoreboard.js";
import { type Analysis, solve, witness } from "../dataflow/solve.js";
import { leavesFunction } from "../ir/instruction.js";
import { isEntryPoint } from "../ir/module.js";
import type { CallGraph } from "./call-graph.js";
import { checkingFlow, counterNotesOf } from "./counters.js";
import { branchesOn, type Check, type Fault, relatedAs, siteOf } from "./fault.js";
import { memoriesOfFlat } from "./waves/flat.js";

const isStore = ({ operation }: Pending): boolean => operation.event.counter === STORE_COUNTER;
const isScratchStore = ({ operation }: Pending): boolean => operation.scratch === "yes";
const isFromOtherFunction = ({ operation: { node } }: Pending): boolean => !node || node.machine.flow?.kind === "call";

function* codeAfter({ nodes }: FlowGraph, { id }: Node): Iterable<Instruction> {
  for (let next = id + 1; next < nodes.length; next++) yield nodes[next].facts.instruction;
}

function effectOf(callee: FlowGraph | undefined): CallEffect | undefined {
  if (!callee) return undefined;
  const exits = counterNotesOf(callee).filter(({ node }) => leavesFunction(node.machine));
  if (exits.some(({ node }) => node.machine.flow?.kind === "tail-call")) return undefined;
  const stores = exits.map(({ board }) => board.filter(isStore));
  const mayBeScratch = stores.flat().some((pending) => !isFromCaller(pending) && pending.operation.scratch !== "no");
  const isScratch = mayBeScratch && stores.every((left) => left.some(isScratchStore));
  return { scratch: isScratch ? "yes" : mayBeScratch ? "maybe" : "no", keepsStores: stores.flat().some(isFromCaller) };
}

function scratchUseOf(graph: FlowGraph, flatStore: Node): ScratchUse {
  const memories = memoriesOfFlat(graph, flatStore);
  if (!memories.includes("scratch")) return "no";
  return memories.length === 1 ? "yes" : "maybe";
}

function hasScratch({ fn }: FlowGraph): boolean {
  const descriptor = fn.kernel?.descriptor;
  return !descriptor || descriptor.scratchBytes > 0 || descriptor.usesDynamicStack;
}

/** `stores` may be pending at the message, and those in `unavoidable` are so on every path. */
function calleeFaults(graph: FlowGraph, node: Node, stores: Scoreboard, unavoidable: Scoreboard): Fault[] {
  if (isEntryPoint(graph.fn)) return [];
  const endsWave = endsWaveNext(codeAfter(graph, node));
  const found = releaseInCallee(endsWave, !stores.some(isFromOtherFunction));
  const certain = !endsWave || unavoidable.some(isFromOtherFunction);
  return found ? [{ ...found, at: siteOf(graph, node), related: [], certain }] : [];
}

function youngestScratchStore(graph: FlowGraph, stores: Scoreboard): Pending | undefined {
  const byAge = stores.toSorted((a, b) => a.younger - b.younger);
  // In a callable function, `dealloc-in-callee` stands for what others may have left.
  const mayBeScratch = (store: Pending): boolean =>
    store.operation.scratch === "maybe" && hasScratch(graph) && (isEntryPoint(graph.fn) || !isFromOtherFunction(store));
  return byAge.find(isScratchStore) ?? byAge.find(mayBeScratch);
}

/** The blocks from an operation to an instruction at which it is still pending. */
function pathOfPending(graph: FlowGraph, flow: CounterFlow, { operation }: Pending, to: Node): number[] {
  if (operation.node?.block === to.block && operation.node.id < to.id) return [to.block];
  const start = operation.node
    ? { block: operation.node.block, state: NOTHING_PENDING }
    : { block: 0, state: flow.entry };
  const shows = ({ node, board }: CounterNote): boolean =>
    node === to && board.some((pending) => pending.operation.key === operation.key);
  return witness(graph, flow, start, shows) ?? [];
}

function messageFaults(graph: FlowGraph, calls: CallGraph): Fault[] {
  const options = {
    effectOf: (call: Node) => effectOf(calls.calleeOf(call)),
    scratchUseOf: (store: Node) => scratchUseOf(graph, store),
  };
  const flow = checkingFlow(graph, options);
  const isMessage = ({ node }: CounterNote): boolean => node.facts.releasesVgprs;
  const onEveryPath = solve(graph, checkingFlow(graph, { ...options, paths: "every" })).filter(isMessage);

  return solve(graph, flow)
    .filter(isMessage)
    .flatMap(({ node, board }, index): Fault[] => {
      const unavoidable = onEveryPath[index].board.filter(isStore);
      const stores = board.filter(isStore);
      const faults = calleeFaults(graph, node, stores, unavoidable);
      const store = youngestScratchStore(graph, stores);
      if (!store) return faults;
      const cause = store.operation.node;
      return faults.concat({
        ...scratchStoreAtRelease(store.younger, graph.mode.target),
        at: siteOf(graph, node),
        related: relatedAs(cause?.machine.flow ? "call" : "store", graph, cause),
        certain: unavoidable.some(isScratchStore),
        path: branchesOn(graph, pathOfPending(graph, flow, store, node)),
      });
    });
}

interface LateUse {
  readonly node: Node;
  readonly message: Node;
  readonly found: Verdict;
}

/** The message that has been sent. Only the first use after it is a fault, and then the state is "used". */
type Released = Node | "no" | "used";

function lateUses(paths: "some" | "every"): Analysis<Released, LateUse> {
  // Where paths meet, the state that comes first here holds.
  const order = paths === "some" ? ["sent", "no", "used"] : ["used", "no", "sent"];
  const rank = (state: Released): number => order.indexOf(typeof state === "string" ? state : "sent");
  return {
    entry: "no",
    join: (a, b) => (rank(b) < rank(a) ? b : a),
    transfer(nodes, before, notes) {
      let state = before;
      for (const node of nodes) {
        if (node.facts.releasesVgprs && state !== "used") state = node;
        const found = typeof state !== "string" && useAfterRelease(node.facts);
        if (typeof state === "string" || !found) continue;
        notes.push({ node, message: state, found });
        state = "used";
      }
      return state;
    },
  };
}

function useFaults(graph: FlowGraph): Fault[] {
  const flow = lateUses("some");
  const unavoidable = new Set(solve(graph, lateUses("every")).map(({ node }) => node));
  return solve(graph, flow).map(({ node, message, found }) => {
    const path = witness<Released, LateUse>(
      graph,
      flow,
      { block: message.block, state: "no" },
      (note) => note.node === node,
    );
    return {
      ...found,
      at: siteOf(graph, node),
      related: relatedAs("release", graph, message),
      certain: unavoidable.has(node),
      path: branchesOn(graph, path),
    };
  });
}

export const RELEASE: Check = {
  rules: ["dealloc-scratch", "dealloc-in-callee", "use-after-dealloc"],
  run(graph, calls) {
    if (!counterNotesOf(graph).some(({ node }) => node.facts.releasesVgprs)) return [];
    return [...messageFaults(graph, calls), ...useFaults(graph)];
  },
};
