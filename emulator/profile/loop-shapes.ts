// A loop is a largest set of instructions that all lead to each other. Without its head, the same holds of the loops
// inside it. This also serves for a loop that waves enter at several places.
import type { FlowNode } from "./flow.js";
import { sumOf } from "./sums.js";

export interface LoopShape {
  readonly parent: LoopShape | undefined;
  /** Where most waves enter it. */
  readonly head: FlowNode;
  /** By address, with those of inner loops. */
  readonly nodes: readonly FlowNode[];
  /** The branch that most often closes it. */
  readonly latch: FlowNode;
  /** Set if it opens with a test, as `while` does. A wave that leaves at this branch has made no further trip. */
  readonly test: FlowNode | undefined;
  readonly entries: number;
  readonly trips: number;
}

type Region = ReadonlySet<FlowNode>;

function reachedFrom(start: FlowNode, region: Region, direction: "successors" | "predecessors"): Set<FlowNode> {
  const reached = new Set(start[direction].keys());
  for (const node of reached) {
    if (region.has(node)) for (const next of node[direction].keys()) reached.add(next);
  }
  return new Set([...reached].filter((node) => region.has(node)));
}

/** Each strongly connected part of a region. */
function* cyclesIn(region: Region): Generator<Region> {
  const left = new Set(region);
  for (const node of left) {
    // Every cycle has an edge that leads backwards.
    const isTarget = [...node.predecessors.keys()].some((from) => from.address >= node.address && left.has(from));
    if (!isTarget) continue;
    const cycle = reachedFrom(node, reachedFrom(node, left, "successors"), "predecessors");
    for (const member of cycle) left.delete(member);
    if (cycle.size > 0) yield cycle;
  }
}

const crossings = (edges: FlowNode["successors"], cycle: Region): number =>
  sumOf([...edges], ([other, count]) => (cycle.has(other) ? 0 : count));

const highest = (nodes: readonly FlowNode[], score: (node: FlowNode) => number): FlowNode =>
  nodes.reduce((best, node) => (score(node) > score(best) ? node : best));

/** Beyond this, what comes before an exit is work, such as the first half of a loop that was unrolled. */
const LONGEST_TEST = 8;

/** A branch soon after the head, if it can leave the loop and most of the loop lies beyond it. */
function testOf(head: FlowNode, cycle: Region): FlowNode | undefined {
  let node = head;
  for (let length = 1; length <= LONGEST_TEST && 2 * length < cycle.size; length++) {
    const successors = [...node.successors.keys()];
    if (successors.length > 1) return successors.every((next) => cycle.has(next)) ? undefined : node;
    [node] = successors;
  }
  return undefined;
}

function shapeOf(cycle: Region, parent: LoopShape | undefined): LoopShape {
  const nodes = [...cycle].sort((a, b) => a.address - b.address);
  const entriesAt = (node: FlowNode): number => node.arrivals + crossings(node.predecessors, cycle);
  const head = highest(nodes, entriesAt);
  const latches = nodes.filter(({ successors }) => successors.has(head));
  const latch = highest(latches.toReversed(), ({ successors }) => successors.get(head) ?? 0);
  const first = testOf(head, cycle);
  const test = first && !latches.includes(first) ? first : undefined;
  const entries = sumOf(nodes, entriesAt);
  const passes = head.runs + entries - entriesAt(head);
  return { parent, head, nodes, latch, test, entries, trips: passes - (test ? crossings(test.successors, cycle) : 0) };
}

/** The loops that ran, in the order of the code, and each before those inside it. */
export function loopShapesIn(nodes: readonly FlowNode[], parent?: LoopShape): LoopShape[] {
  const shapes = [...cyclesIn(new Set(nodes))].map((cycle) => shapeOf(cycle, parent));
  return shapes
    .filter(({ entries }) => entries > 0)
    .flatMap((shape) => {
      const inside = shape.nodes.filter((node) => node !== shape.head);
      return [shape, ...loopShapesIn(inside, shape)];
    });
}

/** By address: the loops that hold it, outermost first. */
export function loopsByAddress(shapes: readonly LoopShape[]): Map<number, LoopShape[]> {
  const around = new Map<number, LoopShape[]>();
  for (const shape of shapes) {
    for (const { address } of shape.nodes) around.set(address, [...(around.get(address) ?? []), shape]);
  }
  return around;
}
