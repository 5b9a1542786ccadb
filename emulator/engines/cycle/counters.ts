import { COUNTER_COUNT, type CounterEvent, mayOverwrite, STREAM_COUNT } from "../../../isa/counters/index.js";
import type { Site } from "../../code/site.js";
import type { Wave } from "../../state/wave.js";

/** One run of a memory instruction. Its data has *landed* once registers hold it, or once every wave can see it. */
export class Operation {
  landsAt = Infinity;
  /** When it lowers its counter. */
  endsAt = 0;
  /** How many of its counts must yet be covered by a wait before its data is sure to have landed. */
  uncovered = 0;
  /** The lanes of a flat store that go to LDS land apart from the others, under their own counter. */
  ldsPart: Operation = this;

  constructor(
    readonly wave: Wave,
    readonly site: Site,
  ) {}

  land(): void {
    this.landsAt = 0;
  }

  landsAfter(younger: Operation): boolean {
    return this.landsAt >= younger.landsAt && !mayOverwrite(this.site.events[0], younger.site.events);
  }
}

/** An operation's share of one counter. */
export interface Count {
  readonly operation: Operation;
  readonly event: CounterEvent;
  /** When it lowers the counter. */
  readonly end: number;
  /** Its place in its stream. */
  readonly number: number;
  /** False for the half of a flat access whose memory no lane addressed. */
  readonly carriesData: boolean;
}

/** Bounds the lists of a program that never waits. It is above the maximum of every counter. */
const MOST_UNCOVERED = 128;

/** The wait counters of one wave. */
export class Counters {
  /** By counter: what no wait has covered yet, in the order of completion. */
  private readonly counts: Count[][] = new Array(COUNTER_COUNT).fill(0).map(() => []);
  private readonly issued: number[] = new Array(STREAM_COUNT).fill(0);
  private readonly streamEnds: number[] = new Array(STREAM_COUNT).fill(0);

  /** Gives the cycle at which the counter falls again, which is never before that of an older member of the stream. */
  raise(operation: Operation, event: CounterEvent, finishesAt: number, carriesData: boolean): number {
    const { stream } = event;
    let end = finishesAt;
    let number = 0;
    if (stream !== undefined) {
      end = Math.max(end, this.streamEnds[stream]);
      this.streamEnds[stream] = end;
      number = ++this.issued[stream];
    }
    const counts = this.counts[event.counter];
    let place = counts.length;
    for (; place > 0 && counts[place - 1].end > end; place--) counts[place] = counts[place - 1];
    counts[place] = { operation, event, end, number, carriesData };
    if (carriesData) operation.uncovered++;
    if (counts.length > MOST_UNCOVERED) counts.shift()?.operation.land();
    return end;
  }

  /** The count whose end brings a counter down to `level`, unless the counter cannot be above that. */
  lastToFall(counter: number, level: number): Count | undefined {
    const counts = this.counts[counter];
    return counts.length > level ? counts[counts.length - level - 1] : undefined;
  }

  /** The counts that must end for a counter to be at `level`, in the order in which they do. */
  toFall(counter: number, level: number): Count[] {
    const counts = this.counts[counter];
    return counts.slice(0, Math.max(0, counts.length - level));
  }

  /** Lands what a wait for `level` guarantees, and nothing else. */
  cover(counter: number, level: number): void {
    const counts = this.counts[counter];
    if (counts.length <= level) return;
    let kept = 0;
    for (const count of counts) {
      const { event, number, operation } = count;
      const younger = event.stream === undefined ? 0 : this.issued[event.stream] - number;
      if (younger < level) counts[kept++] = count;
      else if (count.carriesData && --operation.uncovered === 0) operation.land();
    }
    // Setting the length would call into V8's runtime.
    while (counts.length > kept) counts.pop();
  }

  /** Lands in memory an operation and the older ones of its stream, unless a wait has covered it. */
  landUpTo(last: Operation): void {
    const { counter, stream } = last.site.events[0];
    const counts = this.counts[counter].filter(({ event }) => event.stream === stream);
    const end = counts.findIndex(({ operation }) => operation === last);
    for (const { operation } of counts.slice(0, end + 1))
      if (operation.site.writes.length === 0) operation.ldsPart.land();
  }

  /** Lands the operations that `chosen` picks, although no wait has covered them. */
  landEarly(chosen: (event: CounterEvent) => boolean): void {
    for (const counts of this.counts) {
      for (const { event, operation, carriesData } of counts) if (carriesData && chosen(event)) operation.land();
    }
  }
}
