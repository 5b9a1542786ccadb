// A vector clock with an entry for each wave of a dispatch. It is an immutable tree, so clocks share what they agree
// on, and a join costs only what differs: a lock that passes through a million waves stays cheap.

/** What a wave knew when it invalidated a cache, and when it had last invalidated the outer cache that refills that one. */
export interface Invalidate {
  readonly known: Clock;
  readonly outer: Clock;
}

/** A wave's latest invalidate of each cache. */
export interface Invalidates {
  readonly outer: Clock;
  readonly near?: Invalidate;
  readonly scalar?: Invalidate;
}

/** A wave at a barrier signal, a store or an invalidate, which another wave may come to know of. */
export interface Moment {
  /** Rises with each access and each moment of the wave. */
  readonly tick: number;
  /** By track, how many of its operations were complete. */
  readonly completed: readonly number[];
  readonly address: number;
  /** See `Run`. */
  readonly step: number;
  readonly isBarrier: boolean;
  readonly invalidates: Invalidates;
  /** Its scalar stores up to this tick have left the scalar cache. */
  readonly scalarCleanTick: number;
}

/** What is known of one wave. */
export interface Progress {
  readonly latest: Moment;
  /** A write-back by its group has covered its global accesses up to this tick. */
  readonly cleanTick: number;
  /** By track, how many of its operations an arrival at a barrier in LDS has shown to be complete. */
  readonly arrived?: readonly number[];
}

interface Branch {
  /** 0 if the children are entries. */
  readonly height: number;
  readonly children: readonly Child[];
}
type Child = Branch | Progress | undefined;

/** `undefined` knows nothing. */
export type Clock = Branch | undefined;

const BITS = 3;
const WIDTH = 1 << BITS;
const slotOf = (wave: number, height: number): number => (wave >>> (BITS * height)) % WIDTH;
const reaches = (height: number, wave: number): boolean => wave >>> (BITS * height) < WIDTH;

export function progressIn(clock: Clock, wave: number): Progress | undefined {
  if (!clock || !reaches(clock.height, wave)) return undefined;
  let node: Child = clock;
  while (node && "children" in node) node = node.children[slotOf(wave, node.height)];
  return node;
}

/** The clock that knows of one wave only. */
export function clockOf(wave: number, progress: Progress): Clock {
  let node: Child = progress;
  for (let height = 0; ; height++) {
    const children: Child[] = [];
    children[slotOf(wave, height)] = node;
    node = { height, children };
    if (reaches(height, wave)) return node;
  }
}

/** Gives one of its arguments if that knows all that the other does. */
export function join(a: Clock, b: Clock): Clock {
  if (!a || !b || a === b) return a ?? b;
  if (a.height < b.height) return join({ height: a.height + 1, children: [a] }, b);
  if (a.height > b.height) return join(a, { height: b.height + 1, children: [b] });
  const children: Child[] = [];
  for (let slot = 0; slot < WIDTH; slot++) children.push(joinChildren(a.children[slot], b.children[slot]));
  const equals = (branch: Branch): boolean => children.every((child, slot) => child === branch.children[slot]);
  if (equals(b)) return b;
  return equals(a) ? a : { height: a.height, children };
}

function joinChildren(a: Child, b: Child): Child {
  if (!a || !b || a === b) return a ?? b;
  return "children" in a ? join(a, b as Branch) : later(a, b as Progress);
}

function later(a: Progress, b: Progress): Progress {
  const [older, newer] = a.latest.tick > b.latest.tick ? [b, a] : [a, b];
  const [cleanTick, arrived] = [Math.max(newer.cleanTick, older.cleanTick), higher(newer.arrived, older.arrived)];
  return cleanTick === newer.cleanTick && arrived === newer.arrived
    ? newer
    : { latest: newer.latest, cleanTick, arrived };
}

/** Gives the first if it is nowhere lower. */
function higher(a: Progress["arrived"], b: Progress["arrived"]): Progress["arrived"] {
  if (!a || !b) return a ?? b;
  return a.every((count, track) => count >= b[track]) ? a : a.map((count, track) => Math.max(count, b[track]));
}
