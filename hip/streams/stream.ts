import type { Context, Origin } from "../context.js";
import type { HostThread } from "../host.js";

/** Something that a stream or a graph does. It holds all that it needs, so it can run later, and many times. */
export interface Work {
  readonly origin: Origin;
  /** Whether it may take as long as the program likes, as a callback may. Then no call waits for it unasked. */
  readonly dependsOnHost?: boolean;
  /** While the thread that submits it is still at hand. */
  prepare?(context: Context, stream: Stream): Promise<void>;
  run(operation: Operation): void | Promise<void>;
}

/** Thrown by work that cannot finish yet. Its operation is held from then on, and goes on with `rest`. */
export class Postponed {
  constructor(readonly rest: Work) {}
}

/** Takes the work of a stream in place of the queue. */
export interface Capture {
  add(stream: Stream, work: Work): void;
  /** For an event that is recorded now. */
  pointOf(stream: Stream): CapturedPoint;
  /** A call that a capture does not allow. It throws that call's `HipError`. */
  refuse(): never;
  /** The stream is being destroyed. */
  leave(stream: Stream): void;
}

export interface CapturedPoint {
  /** Makes a stream wait for it, and so take part in the capture. */
  awaitIn(stream: Stream): void;
  /** The host asks whether it has been reached. That fails for as long as the capture lasts. */
  query(): void;
}

/** For each other stream, the number of the last of its operations that come before something. */
export type Clock = ReadonlyMap<Stream, number>;

let streamsMade = 0;

export class Stream {
  last: Operation | undefined;
  /** The number of the last operation that the host has waited for, in any of its threads. */
  awaitedUpTo = 0;
  /** The events that its next operation must wait for. */
  awaits: Operation[] = [];
  capture: Capture | undefined;
  /** The thread that runs its callbacks, once it has had one. */
  helper: Promise<Helper> | undefined;
  /** These are only kept to be asked for. A mask of 0 stands for every unit, and policy 1 is `hipSyncPolicyAuto`. */
  priority = 0;
  unitMask = 0;
  syncPolicy = 1;
  readonly id = streamsMade++;

  constructor(
    /** What findings call it. */
    readonly name: string,
    /** Whether it and the null stream wait for each other. */
    readonly isBlocking: boolean,
  ) {}
}

/** A thread that the runtime has started in the program. */
export interface Helper {
  readonly thread: HostThread;
  dismiss(): void;
}

/** One run of some work. */
export class Operation {
  /** From 1 in each stream. */
  readonly number: number;
  /** Absent once it has run. */
  pending: Promise<void> | undefined;
  /** Whether it, or something that it waits for, depends on the host. */
  isHeld = false;
  /** They hear if it comes to be held while it is pending. */
  readonly onHold: (() => void)[] = [];
  /** In milliseconds. */
  endedAt = 0;
  /** The call that submitted it, for as long as that is waiting for it. */
  context: Context | undefined;
  /** What findings call it. */
  label: string;
  /** What they say that it does to its bytes, if it is no plain read or write. */
  verb: string | undefined;

  constructor(
    readonly stream: Stream,
    readonly origin: Origin,
    public follows: Clock,
  ) {
    this.number = (stream.last?.number ?? 0) + 1;
    this.label = origin.name;
  }

  hold(): void {
    this.isHeld = true;
    for (const listener of this.onHold.splice(0)) listener();
  }

  get isAwaited(): boolean {
    return this.number <= this.stream.awaitedUpTo;
  }

  /** For an operation that has run already. Any order but this is luck. */
  isAfter(earlier: Operation): boolean {
    const { stream, number } = earlier;
    return stream === this.stream || earlier.isAwaited || number <= (this.follows.get(stream) ?? 0);
  }
}
