import type { Context } from "../context.js";
import { check, fail, type StatusName } from "../status.js";
import type { Capture, CapturedPoint, Stream, Work } from "../streams/stream.js";
import { contentOf } from "./content.js";
import type { Graph, GraphNode } from "./graph.js";

/** `hipStreamCaptureMode`. */
export const CaptureMode = { global: 0, threadLocal: 1, relaxed: 2 } as const;

/** Turns the work of a stream, and of those that come to wait for it, into a graph. */
export class GraphCapture implements Capture {
  isInvalid = false;
  /** For each stream that takes part: what its next node will depend on. */
  private readonly tails = new Map<Stream, ReadonlySet<GraphNode>>();
  /** The nodes that have to lead back to the origin. */
  private readonly captured = new Set<GraphNode>();

  constructor(
    /** The call that began it. */
    readonly beginning: Context,
    readonly origin: Stream,
    readonly graph: Graph,
    readonly mode: number,
    readonly id: number,
  ) {
    this.extendTail(origin, []);
  }

  get isActive(): boolean {
    return this.tails.size > 0;
  }

  get hasBlockingStream(): boolean {
    return [...this.tails.keys()].some(({ isBlocking }) => isBlocking);
  }

  get isJoined(): boolean {
    const tail = this.tailOf(this.origin);
    return [...this.captured].every(
      (node) => node.dependents.size > 0 || tail.has(node) || !this.graph.nodes.has(node),
    );
  }

  tailOf(stream: Stream): ReadonlySet<GraphNode> {
    return this.tails.get(stream) ?? new Set();
  }

  extendTail(stream: Stream, nodes: Iterable<GraphNode>): void {
    stream.capture = this;
    this.tails.set(stream, new Set([...this.tailOf(stream), ...nodes]));
  }

  /** The program may leave the nodes that it cuts off so. */
  replaceTail(stream: Stream, nodes: Iterable<GraphNode>): void {
    for (const node of this.tailOf(stream)) this.captured.delete(node);
    this.tails.set(stream, new Set(nodes));
  }

  add(stream: Stream, work: Work): void {
    check(!this.isInvalid, "streamCaptureInvalidated");
    const node = this.graph.add(contentOf(work), this.tailOf(stream));
    this.captured.add(node);
    this.tails.set(stream, new Set([node]));
  }

  pointOf(stream: Stream): CapturedPoint {
    const nodes = this.tailOf(stream);
    return {
      awaitIn: (waiter) => {
        if (!this.isActive) return;
        check(waiter !== this.beginning.runtime.queue.nullStream, "invalidHandle");
        if (waiter.capture && waiter.capture !== this) this.refuse("streamCaptureMerge");
        this.extendTail(waiter, nodes);
      },
      query: () => {
        if (this.isActive) this.refuse("capturedEvent");
      },
    };
  }

  refuse(status: StatusName = "streamCaptureUnsupported"): never {
    this.isInvalid = true;
    return fail(status);
  }

  /** The capture ends with its origin. */
  leave(stream: Stream): void {
    for (const leaving of stream === this.origin ? [...this.tails.keys()] : [stream]) {
      leaving.capture = undefined;
      this.tails.delete(leaving);
    }
  }
}
