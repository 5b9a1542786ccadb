// Finds waits that are stronger than any path needs. A wait may also be a fence, which nothing in the code marks. So
// only plain loads are ever left pending for longer, and only across arithmetic on registers that it names. Even a plain
// load may be an acquire, whose wait is all that keeps a later load from overtaking it.

import { type CounterEvent, isTranslation, maximumOf, NO_WAIT, type Wait } from "../../isa/counters/index.js";
import { namedActorOf } from "../dataflow/actors.js";
import type { CounterFlow, CounterNote } from "../dataflow/counter-flow.js";
import { type Facts, isPlainWait } from "../dataflow/facts.js";
import type { FlowGraph, Node } from "../dataflow/graph.js";
import { afterWait, clashesOf, type Pending, type Scoreboard, union } from "../dataflow/scoreboard.js";
import { type Analysis, solve, witness } from "../dataflow/solve.js";
import { checkingFlow } from "../lint/counters.js";

/** Any of these can make a load volatile or atomic. */
const CACHE_BITS = ["glc", "slc", "dlc", "scc", "sc0", "sc1", "scope"];

export function isPlainLoad({ instruction: { modifiers }, traits, events }: Facts): boolean {
  const isLoad = traits.fetches && events[0]?.guards === "destination";
  return isLoad && CACHE_BITS.every((bit) => !modifiers[bit]);
}

/** Whether a wait before it may be there for other waves, the caller, or a clock. */
export function mayNeedFence({ facts, machine }: Node): boolean {
  if (machine.flow && machine.flow.kind !== "branch") return machine.flow.kind !== "end";
  const { unit } = facts.hazards.footprint;
  return (unit !== "valu" && unit !== "salu") || facts.events.length > 0 || facts.traits.dealsWithOutside;
}

/** Indexing can make any later instruction use other registers, and VSKIP can drop a load that a count relies on. */
export const hidesWhatRuns = ({ facts: { traits } }: Node): boolean =>
  traits.indexesRegisters || traits.setsVectorSkip || traits.setsHardwareRegister;

type Counts = ReadonlyMap<Node, Wait>;

/** Whether some path from a wait needs a load before any other wait completes it. */
function isNeeded(graph: FlowGraph, flow: CounterFlow, counts: Counts, wait: Node, load: Pending): boolean {
  const { operation } = load;
  if (!operation.node || !isPlainLoad(operation.node.facts)) return true;
  const follow = (nodes: readonly Node[], before: Scoreboard, uses: Node[]): Scoreboard => {
    let board = before;
    for (const node of nodes) {
      const { facts } = node;
      if (node === wait) board = union(board, [load]);
      else if (facts.wait) board = afterWait(board, counts.get(node) ?? facts.wait);
      if (board.length === 0) continue;
      if (mayNeedFence(node) || clashesOf(operation, facts, namedActorOf).length > 0) uses.push(node);
      board = flow.afterIssue(node, board).filter((pending) => pending.operation.key === operation.key);
    }
    return board;
  };
  const analysis: Analysis<Scoreboard, Node> = { entry: [], transfer: follow, join: union };
  return witness(graph, analysis, { block: wait.block, state: [] }, () => true) !== undefined;
}

function weakened(graph: FlowGraph, flow: CounterFlow, counts: Counts, { node, board }: CounterNote): Wait | undefined {
  const { wait } = node.facts;
  const weaker = wait?.map((count, counter) => {
    const isLowered = (event: CounterEvent): boolean => event.counter === counter || isTranslation(event);
    const completed = board.filter(({ operation, younger }) => isLowered(operation.event) && younger >= count);
    if (count === NO_WAIT || completed.length === 0) return count;
    const needed = completed.filter((load) => isNeeded(graph, flow, counts, node, load));
    // The line stays, as it may count as a wait state, so a wait that nothing needs just lets its loads pass.
    const enough = needed.length > 0 ? Math.min(...needed.map(ageOf)) : Math.max(...completed.map(ageOf)) + 1;
    const areOrdered = completed.every(({ operation }) => operation.event.stream !== undefined);
    const leavesMore = completed.some(({ younger }) => younger < enough);
    const maximum = maximumOf(counter, graph.mode.target);
    return areOrdered && leavesMore ? Math.min(enough, maximum - 1) : count;
  });
  return weaker?.some((count, counter) => count !== wait?.[counter]) ? weaker : undefined;
}

const ageOf = ({ younger }: Pending): number => younger;

/** The new counts of the waits that can be weakened, among those that `mayChange` allows. */
export function relaxWaits(graph: FlowGraph, mayChange: (node: Node) => boolean): Counts {
  const counts = new Map<Node, Wait>();
  if (graph.nodes.some(hidesWhatRuns)) return counts;
  const flow = checkingFlow(graph, { notesWaits: true, waits: counts });
  const notesByNode = () => new Map(solve(graph, flow).map((note) => [note.node, note]));
  let notes = notesByNode();
  for (const node of graph.nodes.filter((each) => isPlainWait(each.facts) && mayChange(each))) {
    const note = notes.get(node);
    const weaker = note && weakened(graph, flow, counts, note);
    if (!weaker) continue;
    counts.set(node, weaker);
    // Later waits now have more to complete.
    notes = notesByNode();
  }
  return counts;
}
