import { type Context, originOf } from "../context.js";
import { check } from "../status.js";
import { markerOf } from "../streams/event.js";
import { type Operation, Stream } from "../streams/stream.js";
import type { Graph, GraphNode } from "./graph.js";

// A launch spreads the nodes over streams of its own, the branches, so that two nodes are ordered just if edges order
// them. Races between nodes are then races between streams.

const AUTO_FREE_ON_LAUNCH = 1;

/** A callback makes all before it count as waited for, which would hide their races with the nodes that come later. */
const callsHost = ({ content }: GraphNode): boolean =>
  content.type === "child" ? [...content.graph.nodes].some(callsHost) : content.type === "host";

/** Whether work that waits for some operations comes after the whole branch anyway. */
function follows(earlier: readonly Operation[], branch: Stream): boolean {
  const { last } = branch;
  return (
    !last || earlier.some((operation) => (operation.stream === branch ? operation === last : operation.isAfter(last)))
  );
}

/** A `hipGraphExec_t`. */
export class Instance {
  readonly graph: Graph;
  private readonly branches: Stream[] = [];
  /** The end of the last launch. The next comes after it, whatever its stream. */
  private end: Operation | undefined;
  /** Threads take turns to submit their launches. */
  private submission: Promise<unknown> = Promise.resolve();

  constructor(
    original: Graph,
    readonly flags: number,
    /** What findings call it. */
    private readonly name: string,
  ) {
    for (const graph of original.family) graph.ordered();
    this.graph = original.clone();
  }

  launch(context: Context, stream: Stream): Promise<void> {
    const launch = this.submission.then(() => this.submit(context, stream));
    this.submission = launch.catch(() => {});
    return launch;
  }

  /** Lets the threads of its callbacks go, once its launches are over. */
  async dismissHelpers(): Promise<void> {
    await this.end?.pending;
    for (const helper of await Promise.allSettled(this.branches.map((branch) => branch.helper)))
      if (helper.status === "fulfilled") helper.value?.dismiss();
  }

  private async submit(context: Context, stream: Stream): Promise<void> {
    const { queue } = context.runtime;
    const { family } = this.graph;
    const isOutstanding = ({ content }: GraphNode): boolean =>
      content.type === "allocation" && content.work.isOutstanding;
    check(this.flags & AUTO_FREE_ON_LAUNCH || !family.some(({ nodes }) => [...nodes].some(isOutstanding)));
    const marker = markerOf(originOf(context));
    if (this.end) stream.awaits.push(this.end);
    const start = (await queue.submit(context, stream, marker)) as Operation;
    this.end = await queue.start(context, stream, marker, await this.startGraph(context, this.graph, [start]));
    for (const { resources } of family) for (const resource of resources.keys()) resource.noteLaunch(this.end);
  }

  /** Gives the operations that come after all others. */
  private async startGraph(context: Context, graph: Graph, earlier: Operation[]): Promise<Operation[]> {
    const ends = new Map<GraphNode, Operation[]>();
    const endOf = (nodes: readonly GraphNode[]): Operation[] =>
      nodes.length === 0 ? earlier : [...new Set(nodes.flatMap((node) => ends.get(node) ?? []))];
    const nodes = graph.ordered(callsHost);
    for (const node of nodes) ends.set(node, await this.startNode(context, node, endOf([...node.dependencies])));
    return endOf(nodes.filter(({ dependents }) => dependents.size === 0));
  }

  private async startNode(
    context: Context,
    { content, isEnabled }: GraphNode,
    earlier: Operation[],
  ): Promise<Operation[]> {
    if (!isEnabled) return earlier;
    if (content.type === "child") return this.startGraph(context, content.graph, earlier);
    const awaited = content.type === "eventWait" && content.event.marker ? [content.event.marker] : [];
    const branch = this.branchAfter(earlier);
    const operation = await context.runtime.queue.start(context, branch, content.work, [...earlier, ...awaited]);
    if (content.type === "eventRecord") [content.event.marker, content.event.captured] = [operation, undefined];
    return [operation];
  }

  private branchAfter(earlier: readonly Operation[]): Stream {
    const { branches } = this;
    const free = branches.find((branch) => follows(earlier, branch));
    if (free) return free;
    branches.push(new Stream(`branch ${branches.length + 1} of ${this.name}`, false));
    return branches[branches.length - 1];
  }
}
