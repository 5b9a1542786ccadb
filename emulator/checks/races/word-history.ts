import type { Clock } from "./clock.js";
import type { Role, Scope } from "./roles.js";
import type { MemoryEvent } from "./timeline.js";

// All of these are immutable. The lanes of an instruction mostly find one history, and so leave one.

/** Newest first. */
export interface Chain {
  readonly event: MemoryEvent;
  readonly older: Chain | undefined;
}

export function findIn(
  chain: Chain | undefined,
  test: (event: MemoryEvent) => boolean,
  since = 0,
): MemoryEvent | undefined {
  for (let link = chain; link && link.event.order >= since; link = link.older) if (test(link.event)) return link.event;
  return undefined;
}

/** How an access touched a word. That alone mostly decides whether two conflict. */
export interface Manner {
  readonly role: Role;
  /** The bits of the bytes that it touched. */
  readonly mask: number;
  /** Among which waves a write is atomic. */
  readonly scope: Scope;
  /** Whether the value is known: a store's, or what a load's own wave had just stored there. */
  readonly hasValue: boolean;
}

/** The accesses of one manner that a later one could still race with. */
export interface Bundle extends Manner {
  readonly events: Chain;
  readonly size: number;
  /** The `order` of the oldest. */
  readonly oldest: number;
  /** The size at which all of it is next searched for what can be dropped. */
  readonly sweepAt: number;
}

export interface WordHistory {
  readonly loads: readonly Bundle[];
  readonly writes: readonly Bundle[];
  /** For each byte, the `order` of the last write that changed it. Later stores all have its present value. */
  readonly changedAt: readonly number[];
  /** The last read that may be of a flag, and `observedAt` as it was before. */
  readonly observer: MemoryEvent | undefined;
  readonly observedBefore: number;
  /** The loads since the last write that passed some cache. */
  readonly refreshers: Chain | undefined;
  /** What the writers of the present value knew. */
  readonly released: Clock;
}

export const NO_HISTORY: WordHistory = {
  loads: [],
  writes: [],
  changedAt: [0, 0, 0, 0],
  observer: undefined,
  observedBefore: 0,
  refreshers: undefined,
  released: undefined,
};

/** A history to change before it is stored. Spreading would take several times as long. */
export function copyOf(history: WordHistory): { -readonly [Key in keyof WordHistory]: WordHistory[Key] } {
  const { loads, writes, changedAt, observer, observedBefore, refreshers, released } = history;
  return { loads, writes, changedAt, observer, observedBefore, refreshers, released };
}

/** The `order` of the last read of a flag. Earlier writes have been seen, so they need no wait to be complete. */
export const observedAt = ({ observer, observedBefore }: WordHistory): number =>
  observer && (observer.role.kind === "atomic" || observer.role.isFlag) ? observer.order : observedBefore;

export const hasByte = (mask: number, byte: number): boolean => ((mask >>> (8 * byte)) & 1) === 1;

/** When any of some bytes last changed. */
export function lastChange({ changedAt }: WordHistory, mask: number): number {
  let last = 0;
  for (let byte = 0; byte < 4; byte++) if (hasByte(mask, byte)) last = Math.max(last, changedAt[byte]);
  return last;
}

export const isSameManner = (a: Manner, b: Manner): boolean =>
  a.role === b.role && a.mask === b.mask && a.scope === b.scope && a.hasValue === b.hasValue;

const FIRST_SWEEP = 16;

function bundleOf(
  { role, mask, scope, hasValue }: Manner,
  events: Chain,
  size: number,
  oldest: number,
  sweepAt: number,
): Bundle {
  return { role, mask, scope, hasValue, events, size, oldest, sweepAt };
}

/** Changes the list, which must be a new one. */
export function withEvent(bundles: Bundle[], manner: Manner, event: MemoryEvent): Bundle[] {
  const alike = bundles.find((bundle) => isSameManner(bundle, manner));
  const events = { event, older: alike?.events };
  if (alike) bundles[bundles.indexOf(alike)] = bundleOf(manner, events, alike.size + 1, alike.oldest, alike.sweepAt);
  else bundles.push(bundleOf(manner, events, 1, event.order, FIRST_SWEEP));
  return bundles;
}

/** Drops the newest events that pass a test, and from time to time all that do, so that the cost for each is constant. */
export function without(bundle: Bundle, isDropped: (event: MemoryEvent) => boolean): Bundle | undefined {
  if (bundle.size >= bundle.sweepAt) return swept(bundle, isDropped);
  let events: Chain | undefined = bundle.events;
  let { size } = bundle;
  for (; events && isDropped(events.event); events = events.older) size--;
  if (size === bundle.size) return bundle;
  return events && bundleOf(bundle, events, size, bundle.oldest, bundle.sweepAt);
}

function swept(bundle: Bundle, isDropped: (event: MemoryEvent) => boolean): Bundle | undefined {
  const kept: MemoryEvent[] = [];
  for (let link: Chain | undefined = bundle.events; link; link = link.older)
    if (!isDropped(link.event)) kept.push(link.event);
  let events: Chain | undefined;
  for (const event of kept.toReversed()) events = { event, older: events };
  return events && bundleOf(bundle, events, kept.length, kept[kept.length - 1].order, 2 * kept.length + FIRST_SWEEP);
}
