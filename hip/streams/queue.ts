import type { Context } from "../context.js";
import { Handles } from "../handles.js";
import { fail, type StatusName } from "../status.js";
import { type Clock, Operation, Postponed, Stream, type Work } from "./stream.js";

// Work runs as soon as it is submitted, one piece at a time, so results are those of a program that waits after every
// call. What the program has really ordered is kept in clocks, and `../races/` judges by those. Only a callback, a wait
// for a value, or a kernel that spins (`../code/stall.ts`) holds its stream back.

const LEGACY_HANDLE = 1;
export const PER_THREAD_HANDLE = 2;

/** What the queue tells the runtime. */
export interface QueueEvents {
  /** The host has learnt that more operations are over. */
  onAwaited(): void;
  /** Some work has thrown. */
  onFailure(error: unknown): void;
}

export class Queue {
  readonly streams = new Handles<Stream>("invalidValue");
  readonly nullStream = new Stream("the null stream", true);
  /** Those with work that the host has not waited for. */
  private readonly busy = new Set<Stream>();
  /** The end of the work that has the device now, and of all that is ready for it. */
  private device: Promise<void> = Promise.resolve();
  /** Those that are running or waiting for the device, and those for which a thread of the host is waiting. */
  private readonly active = new Set<Operation>();
  private readonly waitedFor = new Set<Operation>();
  private streamsMade = 0;

  constructor(private readonly events: QueueEvents) {}

  newStream(isBlocking: boolean): Stream {
    return new Stream(`stream ${++this.streamsMade}`, isBlocking);
  }

  streamOf({ call, thread }: Context, handle: number, ifUnknown: StatusName = "invalidValue"): Stream {
    if (handle === PER_THREAD_HANDLE || (handle === 0 && call.name.endsWith("_spt"))) {
      thread.ownStream ??= this.newStream(true);
      return thread.ownStream;
    }
    return handle === 0 || handle === LEGACY_HANDLE ? this.nullStream : (this.streams.find(handle) ?? fail(ifUnknown));
  }

  /** Gives no operation if the stream is being captured. */
  async submit(context: Context, stream: Stream, work: Work): Promise<Operation | undefined> {
    if (stream.capture) {
      stream.capture.add(stream, work);
      return undefined;
    }
    return this.start(context, stream, work, this.implicitlyBefore(stream));
  }

  /** Puts work after some operations and the stream's own. It returns once the work has run, unless that is held. */
  async start(context: Context, stream: Stream, work: Work, after: readonly Operation[]): Promise<Operation> {
    if (work.prepare) await work.prepare(context, stream);
    const earlier = [...(stream.last ? [stream.last] : []), ...stream.awaits.splice(0), ...after];
    const operation = new Operation(stream, work.origin, clockAfter(stream, earlier));
    const unfinished = earlier.filter(({ pending }) => pending);
    operation.isHeld = work.dependsOnHost === true || unfinished.some(({ isHeld }) => isHeld);
    operation.pending = this.runAfter(unfinished, operation, work);
    stream.last = operation;
    this.busy.add(stream);
    if (operation.isHeld) return operation;
    for (const { onHold } of unfinished) onHold.push(() => operation.hold());
    const held = new Promise<void>((resolve) => operation.onHold.push(resolve));
    await this.attend(context, operation, Promise.race([operation.pending, held]));
    return operation;
  }

  /** For an operation that is running, and has seen what others wrote. */
  orderAfter(operation: Operation, others: readonly Operation[]): void {
    operation.follows = clockAfter(operation.stream, [operation, ...others]);
  }

  /** The host waits for operations. */
  async wait(context: Context, operations: readonly Operation[]): Promise<void> {
    for (const operation of operations) {
      this.waitedFor.add(operation);
      if (operation.pending) await this.attend(context, operation, operation.pending);
      this.waitedFor.delete(operation);
    }
    this.noteAwaited(operations);
  }

  /** The same if they are over, and otherwise it fails. */
  query(operations: readonly Operation[]): void {
    if (operations.some(({ pending }) => pending)) fail("notReady");
    this.noteAwaited(operations);
  }

  /** Whether the host is waiting for an operation, and no other can get on. */
  holdsUpAll(operation: Operation): boolean {
    return this.active.size === 1 && [...this.waitedFor].some((other) => other.isAfter(operation));
  }

  /** What a wait for a stream waits for. */
  endOf(stream: Stream): Operation[] {
    const implicit = stream === this.nullStream ? this.implicitlyBefore(stream) : [];
    return [...(stream.last ? [stream.last] : []), ...stream.awaits, ...implicit];
  }

  get endOfAll(): Operation[] {
    return [...this.busy].flatMap(({ last }) => last ?? []);
  }

  noteAwaited(operations: readonly Operation[]): void {
    const news = operations.filter(({ isAwaited }) => !isAwaited);
    for (const { stream, number, follows } of news) {
      this.advance(stream, number);
      for (const [other, last] of follows) this.advance(other, last);
    }
    if (news.length > 0) this.events.onAwaited();
  }

  /** Does something while no other work has the device. */
  alone<Result>(use: () => Result | Promise<Result>): Promise<Result> {
    const result = this.device.then(use);
    this.device = result.then(ignore, ignore);
    return result;
  }

  /** Nothing runs afterwards. */
  async close(): Promise<void> {
    const last = this.device;
    this.device = new Promise(ignore);
    await last;
  }

  private advance(stream: Stream, number: number): void {
    stream.awaitedUpTo = Math.max(stream.awaitedUpTo, number);
    this.dropIfIdle(stream);
  }

  /** A callback counts as waited for from its start, yet later waits must still see it end. */
  private dropIfIdle(stream: Stream): void {
    if (stream.last?.isAwaited && !stream.last.pending) this.busy.delete(stream);
  }

  /** The null stream waits for all blocking streams, and they wait for it. */
  private implicitlyBefore(stream: Stream): Operation[] {
    if (!stream.isBlocking) return [];
    const others = stream === this.nullStream ? [...this.busy] : [this.nullStream];
    return others.flatMap((other) => (other !== stream && other.isBlocking && other.last) || []);
  }

  private async attend(context: Context, operation: Operation, until: Promise<void>): Promise<void> {
    operation.context ??= context;
    await until;
    operation.context = undefined;
  }

  private async runAfter(unfinished: readonly Operation[], operation: Operation, work: Work): Promise<void> {
    try {
      await Promise.all(unfinished.map(({ pending }) => pending));
      // They may have learnt more as they ran.
      this.orderAfter(operation, unfinished);
      this.active.add(operation);
      let rest: Work | undefined = work;
      while (rest) rest = await this.perform(operation, rest);
    } catch (error) {
      this.events.onFailure(error);
    }
    operation.endedAt = performance.now();
    operation.pending = undefined;
    this.dropIfIdle(operation.stream);
    this.active.delete(operation);
  }

  /** Gives what is left to do. */
  private async perform(operation: Operation, work: Work): Promise<Work | undefined> {
    try {
      await (work.dependsOnHost ? work.run(operation) : this.alone(() => work.run(operation)));
      return undefined;
    } catch (thrown) {
      if (!(thrown instanceof Postponed)) throw thrown;
      operation.hold();
      return thrown.rest;
    }
  }
}

const ignore = (): void => {};

/** It leaves out what the host has waited for, which comes before everything. */
function clockAfter(own: Stream, earlier: readonly Operation[]): Clock {
  if (earlier.length === 1 && earlier[0].stream === own) return earlier[0].follows;
  const clock = new Map<Stream, number>();
  for (const operation of earlier) {
    for (const [stream, number] of [...operation.follows, [operation.stream, operation.number] as const])
      if (stream !== own && number > Math.max(stream.awaitedUpTo, clock.get(stream) ?? 0)) clock.set(stream, number);
  }
  return clock;
}
