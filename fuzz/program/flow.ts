// The graph of a routine's blocks.
import type { Block, Terminator } from "./program.js";

/** One for each edge, so a label can come twice. */
export function targetsOf(terminator: Terminator): string[] {
  switch (terminator.kind) {
    case "jump":
      return [terminator.target];
    case "branch":
      return [terminator.ifTrue, terminator.ifFalse];
    case "switch":
      return [terminator.otherwise, ...terminator.cases.map(({ target }) => target)];
    default:
      return [];
  }
}

export function retargeted(terminator: Terminator, change: (label: string) => string): Terminator {
  switch (terminator.kind) {
    case "jump":
      return { ...terminator, target: change(terminator.target) };
    case "branch":
      return { ...terminator, ifTrue: change(terminator.ifTrue), ifFalse: change(terminator.ifFalse) };
    case "switch": {
      const cases = terminator.cases.map(({ value, target }) => ({ value, target: change(target) }));
      return { ...terminator, cases, otherwise: change(terminator.otherwise) };
    }
    default:
      return terminator;
  }
}

/** The successors of each node. The first node is the entry. */
export type Graph = ReadonlyMap<string, readonly string[]>;

export const graphOf = (blocks: readonly Block[]): Graph =>
  new Map(blocks.map(({ label, terminator }) => [label, targetsOf(terminator)]));

function reachedFrom(graph: Graph, starts: readonly string[], avoided?: string): Set<string> {
  const reached = new Set(starts.filter((label) => label !== avoided));
  for (const label of reached) for (const next of graph.get(label) ?? []) if (next !== avoided) reached.add(next);
  return reached;
}

export function reachableBlocks(blocks: readonly Block[]): Block[] {
  const reached = reachedFrom(graphOf(blocks), [blocks[0].label]);
  return blocks.filter(({ label }) => reached.has(label));
}

export function predecessorsOf(blocks: readonly Block[], label: string): Block[] {
  return blocks.flatMap((block) =>
    targetsOf(block.terminator)
      .filter((target) => target === label)
      .map(() => block),
  );
}

export const hasCycle = (graph: Graph): boolean =>
  [...graph].some(([label, successors]) => reachedFrom(graph, successors).has(label));

/** Whether a cycle is left once every edge to a dominator is gone. Such a cycle has several entries. */
export function isIrreducible(graph: Graph): boolean {
  const [entry] = graph.keys();
  const dominates = (above: string, below: string): boolean => !reachedFrom(graph, [entry], above).has(below);
  const forward = [...graph].map(([label, successors]): [string, string[]] => [
    label,
    successors.filter((successor) => !dominates(successor, label)),
  ]);
  return hasCycle(new Map(forward));
}
