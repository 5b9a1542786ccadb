import { Stream } from "../../../isa/counters/index.js";
import type { MemoryEvent } from "./timeline.js";

/** What an event did to one word. */
export interface Touch {
  readonly event: MemoryEvent;
  /** The bits of the bytes that it touched. */
  readonly mask: number;
  /** What a store wrote, or what a load's own wave had stored there. Absent if that is not one known value. */
  value: number | undefined;
  scope: MemoryEvent["role"]["scope"];
  /** A write whose value an acquiring load has seen, so that it needs no wait to be complete. */
  wasObserved: boolean;
}

/** More than a group has waves. Beyond it, the oldest touch of a word is forgotten. */
const MOST_TOUCHES = 40;

const isLoad = ({ event }: Touch): boolean => event.role.kind === "load";
const covers = (a: Touch, b: Touch): boolean => (b.mask & ~a.mask) === 0;

function isAtomicWith({ scope, event }: Touch, other: Touch): boolean {
  return scope === "device" || (scope === "group" && event.timeline.group === other.event.timeline.group);
}

function areCompatible(a: Touch, b: Touch): boolean {
  const shared = a.mask & b.mask;
  if (shared === 0) return true;
  if (a.value !== undefined && b.value !== undefined && ((a.value ^ b.value) & shared) === 0) return true;
  const [aIsAtomic, bIsAtomic] = [isAtomicWith(a, b), isAtomicWith(b, a)];
  // An atomic store may have no mark, so whatever store a marked load meets is taken to be one.
  return (aIsAtomic && (bIsAtomic || a.event.role.observes)) || (bIsAtomic && b.event.role.observes);
}

function isOrdered(earlier: Touch, { event }: Touch): boolean {
  const { timeline } = event;
  if (timeline.follows(earlier.event)) return true;
  const moment = timeline.momentAfter(earlier.event);
  if (!moment) return false;
  // Ping-pong schedules stagger the waves by a barrier and leave LDS reads pending across it on purpose: the write that
  // follows joins the same queue.
  const sharesQueue = isLoad(earlier) && earlier.event.track === Stream.lds && event.track === Stream.lds;
  return earlier.wasObserved || (sharesQueue && timeline.runsAheadOf(moment));
}

/** The accesses to one word that a later access could still race with. */
export class WordHistory {
  private loads: Touch[] = [];
  private writes: Touch[] = [];
  /** The groups that have made an exchange here. Those of rivals for a lock push the holder's out of `writes`. */
  private lockers: Set<number> | undefined;

  /** Records an access, and tells `onRace` of each earlier one that it races with. */
  add(touch: Touch, onRace: (earlier: Touch) => void): void {
    this.infer(touch);
    for (const rivals of isLoad(touch) ? [this.writes] : [this.writes, this.loads]) {
      for (const earlier of rivals) if (!isOrdered(earlier, touch) && !areCompatible(earlier, touch)) onRace(earlier);
    }
    if (touch.event.role.acquires) for (const write of this.writes) write.wasObserved = true;
    if (isLoad(touch)) this.loads = withTouch(this.loads, touch);
    else this.writes = withTouch(this.writes, touch);
  }

  /** Fills in what the word's past says of an access, and what the access says of the past. */
  private infer(touch: Touch): void {
    const { role, timeline } = touch.event;
    const isOwn = ({ event }: Touch): boolean => event.timeline === timeline;
    if (role.kind === "load") {
      const stored = this.writes.findLast(isOwn);
      if (stored && covers(stored, touch) && stored.event.phase === touch.event.phase) touch.value = stored.value;
    } else if (role.exchanges) {
      const guess = this.loads.findLast(isOwn);
      if (guess) guess.event.seedsExchange = true;
      this.lockers = (this.lockers ?? new Set<number>()).add(timeline.group);
    } else if (role.kind === "store" && touch.scope === "none") {
      const unlocks =
        this.lockers?.has(timeline.group) ||
        this.writes.some((write) => write.event.role.exchanges && isOrdered(write, touch));
      const flagLoad = this.loads.find(({ event }) => event.role.observes);
      touch.scope = unlocks ? "device" : (flagLoad?.scope ?? "none");
    }
  }
}

/** Whether whatever races with the earlier touch must race with the later one too. */
function supersedes(later: Touch, earlier: Touch): boolean {
  const isAlike = earlier.scope === later.scope && earlier.event.role.kind === later.event.role.kind;
  return (later.scope === "none" || isAlike) && covers(later, earlier) && isOrdered(earlier, later);
}

/** A store of the later value by another wave would race with the earlier store alone. */
function changesOwnStore(later: Touch, earlier: Touch): boolean {
  const { timeline, phase } = later.event;
  return earlier.event.timeline === timeline && earlier.event.phase === phase && earlier.value !== later.value;
}

function withTouch(touches: readonly Touch[], touch: Touch): Touch[] {
  const overwritten = touches.findLast((earlier) => changesOwnStore(touch, earlier));
  const kept = touches.filter((earlier) => earlier === overwritten || !supersedes(touch, earlier));
  if (kept.length >= MOST_TOUCHES) kept.shift();
  return kept.concat(touch);
}
