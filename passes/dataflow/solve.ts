import { concatenated } from "../concatenated.js";
import { remembered } from "../remembered.js";
import type { FlowGraph, Node } from "./graph.js";

/** A forward analysis with immutable states, which takes notes as it goes. */
export interface Analysis<State, Note> {
  readonly entry: State;
  /** The state after a block. */
  transfer(nodes: readonly Node[], state: State, notes: Note[]): State;
  /** The state where two paths meet. Must give `a` itself if `b` changes nothing. */
  join(a: State, b: State): State;
}

/** Each block's position in the graph's order, and whether a loop leads back to it. */
const rankingOf = remembered(({ order, predecessors }: FlowGraph) => {
  const rank = new Int32Array(predecessors.length).fill(-1);
  for (let position = 0; position < order.length; position++) rank[order[position]] = position;
  const isHeader = predecessors.map((sources, block) => sources.some((source) => rank[source] >= rank[block]));
  return { rank, isHeader };
});

/**
 * Runs an analysis to its fixed point, and gives the notes of each block's last visit, in layout order.
 *
 * Our transfers mend what they find, so they are not monotone: more pending at the top of a block can mean a wait, and
 * so less at the bottom. Only loop headers therefore accumulate their states, which is enough for termination. Every
 * other block starts afresh from its predecessors, and carries nothing over from earlier visits.
 */
export function solve<State, Note>(graph: FlowGraph, analysis: Analysis<State, Note>): Note[] {
  const { order, blocks, predecessors, fn } = graph;
  const { rank, isHeader } = rankingOf(graph);

  const before = new Array<State | undefined>(blocks.length).fill(undefined);
  const after = before.slice();
  const notes = new Array<readonly Note[]>(blocks.length).fill([]);
  const isStale = new Uint8Array(blocks.length).fill(1);
  const isSame = (a: State, b: State): boolean => a === b || (analysis.join(a, b) === a && analysis.join(b, a) === b);

  function stateBefore(block: number): State {
    const sources = predecessors[block];
    let state = (isHeader[block] ? before[block] : undefined) ?? (block === 0 ? analysis.entry : undefined);
    for (let index = 0; index < sources.length; index++) {
      const incoming = after[sources[index]];
      if (incoming !== undefined) state = state === undefined ? incoming : analysis.join(state, incoming);
    }
    return state ?? analysis.entry;
  }

  for (let hasLooped = true; hasLooped; ) {
    hasLooped = false;
    for (let position = 0; position < order.length; position++) {
      const block = order[position];
      if (!isStale[block]) continue;
      isStale[block] = 0;
      const previous = before[block];
      const state = stateBefore(block);
      if (previous !== undefined && isSame(previous, state)) continue;
      before[block] = state;
      const taken: Note[] = [];
      after[block] = analysis.transfer(blocks[block], state, taken);
      notes[block] = taken;
      const { successors } = fn.blocks[block];
      for (let index = 0; index < successors.length; index++) {
        isStale[successors[index]] = 1;
        hasLooped ||= rank[successors[index]] <= position;
      }
    }
  }
  return concatenated(notes.filter((taken) => taken.length > 0));
}

interface Visit<State> {
  readonly block: number;
  readonly state: State;
  readonly from?: Visit<State>;
}

/** The blocks of a shortest single path from `start`, entered in `state`, on which a wanted note is taken. */
export function witness<State, Note>(
  graph: FlowGraph,
  analysis: Analysis<State, Note>,
  start: Visit<State>,
  isWanted: (note: Note) => boolean,
): number[] | undefined {
  const queue = [start];
  const seen = new Map([[start.block, start.state]]);
  for (const visit of queue) {
    const notes: Note[] = [];
    const state = analysis.transfer(graph.blocks[visit.block], visit.state, notes);
    if (notes.some(isWanted)) {
      const path = [];
      for (let step: Visit<State> | undefined = visit; step; step = step.from) path.push(step.block);
      return path.reverse();
    }
    for (const block of graph.fn.blocks[visit.block].successors) {
      const known = seen.get(block);
      const joined = known === undefined ? state : analysis.join(known, state);
      if (joined === known) continue;
      seen.set(block, joined);
      queue.push({ block, state, from: visit });
    }
  }
  return undefined;
}
