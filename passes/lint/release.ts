// The three rules about MSG_DEALLOC_VGPRS.

import { STORE_COUNTER, waitFor, waitText } from "../../isa/counters/index.js";
import { registerName } from "../../isa/registers.js";
import { type CallEffect, CounterFlow, type CounterNote, isFromCaller } from "../dataflow/counter-flow.js";
import type { FlowGraph, Node } from "../dataflow/graph.js";
import type { Pending } from "../dataflow/scoreboard.js";
import { type Analysis, solve, witness } from "../dataflow/solve.js";
import { leavesFunction } from "../ir/instruction.js";
import { type CallGraph, counterNotesOf } from "./call-graph.js";
import { branchesOn, type Check, type Fault, relatedAs, siteOf } from "./fault.js";
import { pathOfPending } from "./waits.js";

const isStore = ({ operation }: Pending): boolean => operation.event.counter === STORE_COUNTER;
const isScratchStore = ({ operation }: Pending): boolean => operation.scratch === "yes";
const endsWave = (node: Node | undefined): boolean => node?.machine.flow?.kind === "end";

function effectOf(callee: FlowGraph | undefined): CallEffect | undefined {
  if (!callee) return undefined;
  const exits = counterNotesOf(callee).filter(({ node }) => leavesFunction(node.machine));
  if (exits.some(({ node }) => node.machine.flow?.kind === "tail-call")) return undefined;
  const stores = exits.map(({ board }) => board.filter(isStore));
  const mayBeScratch = stores.flat().some((pending) => !isFromCaller(pending) && pending.operation.scratch !== "no");
  const isScratch = mayBeScratch && stores.every((left) => left.some(isScratchStore));
  return { scratch: isScratch ? "yes" : mayBeScratch ? "maybe" : "no", keepsStores: stores.flat().some(isFromCaller) };
}

function hasScratch({ fn }: FlowGraph): boolean {
  const descriptor = fn.kernel?.descriptor;
  return !descriptor || descriptor.scratchBytes > 0 || descriptor.usesDynamicStack;
}

function messageFaults(graph: FlowGraph, calls: CallGraph): Fault[] {
  const options = { purpose: "check", effectOf: (call: Node) => effectOf(calls.calleeOf(call)) } as const;
  const flow = new CounterFlow(graph, options);
  const isMessage = ({ node }: CounterNote): boolean => node.facts.releasesVgprs;
  const onEveryPath = solve(graph, new CounterFlow(graph, { ...options, paths: "every" })).filter(isMessage);
  const fix = waitText(waitFor(STORE_COUNTER, 0), graph.mode.target).join("\n");

  return solve(graph, flow)
    .filter(isMessage)
    .flatMap(({ node, board }, index): Fault[] => {
      const at = siteOf(graph, node);
      const unavoidable = onEveryPath[index].board.filter(isStore);
      const stores = board.filter(isStore);
      const goesOn = !endsWave(graph.nodes[node.id + 1]);
      if (graph.fn.kind === "callable" && (goesOn || stores.some(isFromCaller))) {
        const cause = goesOn ? "and does not end the wave next" : "while stores of its callers may be pending";
        const message = `a callable function releases the VGPRs ${cause}`;
        const certain = goesOn || unavoidable.some(isFromCaller);
        return [{ rule: "dealloc-in-callee", message, at, related: [], fix: "remove the message", certain }];
      }
      const store =
        stores.find(isScratchStore) ??
        stores.find(({ operation }) => operation.scratch === "maybe" && hasScratch(graph));
      if (!store) return [];
      const cause = store.operation.node;
      return [
        {
          rule: "dealloc-scratch",
          message: "the VGPRs, and the wave's scratch with them, are released while a scratch store may be pending",
          at,
          related: relatedAs(cause?.machine.flow ? "call" : "store", graph, cause),
          fix,
          certain: unavoidable.some(isScratchStore),
          path: branchesOn(graph, pathOfPending(graph, flow, store, node)),
        },
      ];
    });
}

interface LateUse {
  readonly node: Node;
  readonly message: Node;
}

/** The state is the message that has been sent, until the first use after it. */
function lateUses(paths: "some" | "every"): Analysis<Node | null, LateUse> {
  return {
    entry: null,
    join: (a, b) => (paths === "some" ? (a ?? b) : b && a),
    transfer(nodes, before, notes) {
      let message = before;
      for (const node of nodes) {
        if (node.facts.releasesVgprs) message = node;
        if (!message || node.facts.vectorSignature === 0) continue;
        notes.push({ node, message });
        message = null;
      }
      return message;
    },
  };
}

function useFaults(graph: FlowGraph): Fault[] {
  const flow = lateUses("some");
  const unavoidable = new Set(solve(graph, lateUses("every")).map(({ node }) => node));
  return solve(graph, flow).map(({ node, message }) => {
    const [used] = [...node.facts.reads, ...node.facts.writes].filter(({ file }) => file === "vector");
    const path = witness(graph, flow, { block: message.block, state: null }, (note) => note.node === node);
    return {
      rule: "use-after-dealloc",
      message: `${registerName("vector", used.register, used.count)} is used after the VGPRs were released`,
      at: siteOf(graph, node),
      related: relatedAs("dealloc", graph, message),
      fix: "send the message just before s_endpgm",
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
