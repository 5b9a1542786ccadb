import { type CacheMode, mayBeVolatile } from "../../../isa/rules/caches.js";
import { Space } from "../../state/in-flight.js";
import { type Conflict, conflictOf, isOrdered } from "./conflicts.js";
import type { Role, Scope } from "./roles.js";
import { type Staleness, Visibility } from "./stale-cache.js";
import type { MemoryEvent } from "./timeline.js";
import {
  type Bundle,
  copyOf,
  findIn,
  hasByte,
  isSameManner,
  lastChange,
  type Manner,
  observedAt,
  type WordHistory,
  withEvent,
  without,
} from "./word-history.js";

/** What judging an access finds. `mask` has the bytes of the word that are at fault. */
export interface Verdicts {
  /** With a role, see `Conflict`. */
  race(earlier: MemoryEvent, mask: number, unless: Role | undefined): void;
  /** `ifFlag`: only if the access turns out to look at a flag. */
  stale(write: MemoryEvent, mask: number, staleness: Staleness, ifFlag: boolean): void;
}

const BYTES = [0, 1, 2, 3];

/** One access to one word. Two accesses to a byte race if one writes and neither happens before the other. */
export class WordJudge {
  private readonly manner: Manner;
  /** The next history. Until the end of `judge`, it differs from the last only in the bytes that this access changes. */
  private readonly history: ReturnType<typeof copyOf>;

  constructor(
    private readonly mode: CacheMode,
    private readonly verdicts: Verdicts,
    private readonly event: MemoryEvent,
    private readonly before: WordHistory,
    private readonly mask: number,
    changed: number,
  ) {
    const { role, order } = event;
    this.history = copyOf(before);
    if (changed !== 0)
      this.history.changedAt = before.changedAt.map((at, byte) => (hasByte(changed, byte) ? order : at));
    const hasValue = role.kind === "store" || (role.kind === "load" && this.readsOwnStore());
    this.manner = { role, mask, scope: role.kind === "store" ? this.scopeOfStore() : role.scope, hasValue };
  }

  /** Gives the history with this access in it. */
  judge(): WordHistory {
    const { event, history, manner } = this;
    const { role } = event;
    if (role.exchanges) this.noteGuess();
    for (const bundle of history.writes) this.findRace(bundle);
    if (role.kind !== "load") for (const bundle of history.loads) this.findRace(bundle);
    if (event.space === Space.global) this.findStale();

    if (role.acquires) {
      history.observedBefore = observedAt(history);
      history.observer = event;
    }
    if (role.kind === "load") {
      const older = history.refreshers;
      const refreshes = role.isMarkedLoad && history.writes.length > 0 && older?.event.timeline !== event.timeline;
      if (refreshes) history.refreshers = { event, older };
      history.loads = withEvent(this.pruned(history.loads), manner, event);
    } else {
      history.writes = withEvent(this.pruned(history.writes), manner, event);
      history.refreshers = undefined;
    }
    return history;
  }

  private isOrdered(earlier: MemoryEvent): boolean {
    return isOrdered(this.before, earlier, this.event);
  }

  private isOwn({ timeline }: MemoryEvent): boolean {
    return timeline === this.event.timeline;
  }

  /** Whether the wave has stored the present value since its last barrier. */
  private readsOwnStore(): boolean {
    const { before, mask, event } = this;
    const since = Math.max(event.timeline.phaseStartedAt, lastChange(before, mask));
    return before.writes.some(
      (bundle) =>
        bundle.hasValue && (mask & ~bundle.mask) === 0 && findIn(bundle.events, (one) => this.isOwn(one), since),
    );
  }

  /** A store with no sure mark is atomic if it opens a lock, or raises a flag that some wave looks at. */
  private scopeOfStore(): Scope {
    const { before, event } = this;
    const { scope, site } = event.role;
    const isMarked = scope !== "none";
    if (isMarked && !mayBeVolatile(site.instruction)) return scope;
    const isHeld = (exchange: MemoryEvent): boolean =>
      exchange.timeline.group === event.timeline.group || this.isOrdered(exchange);
    if (before.writes.some(({ role, events }) => role.exchanges && findIn(events, isHeld))) return "device";
    const flag = before.loads.find(({ role }) => role.isFlag);
    if (!flag) return isMarked ? "volatile" : "none";
    return isMarked || flag.scope === "device" ? "device" : "group";
  }

  private noteGuess(): void {
    const { startedAt } = this.event.timeline;
    let guess: MemoryEvent | undefined;
    for (const { events } of this.before.loads)
      guess = findIn(events, (one) => this.isOwn(one), guess?.order ?? startedAt) ?? guess;
    guess?.role.noteSeeding(this.event.role);
  }

  private findRace(bundle: Bundle): void {
    const { manner, event } = this;
    const mask = bundle.mask & manner.mask;
    const conflict: Conflict = mask === 0 ? "none" : conflictOf(bundle, manner);
    if (conflict === "none") return;
    // Stores of one value do not race.
    const sameSince = bundle.hasValue && manner.hasValue ? lastChange(this.history, mask) : Number.POSITIVE_INFINITY;
    if (bundle.oldest >= sameSince) return;
    const races = (earlier: MemoryEvent): boolean =>
      earlier.order < sameSince &&
      !(conflict === "in-group" && earlier.timeline.group === event.timeline.group) &&
      !this.isOrdered(earlier);
    const earlier = findIn(bundle.events, races);
    if (earlier) this.verdicts.race(earlier, mask, typeof conflict === "string" ? undefined : conflict);
  }

  private findStale(): void {
    let judged: Bundle | undefined;
    for (const byte of BYTES) {
      const last = hasByte(this.mask, byte) ? this.lastWriteTo(byte) : undefined;
      if (last && last !== judged) this.judgeVisibility(last, byte);
      judged = last;
    }
  }

  private lastWriteTo(byte: number): Bundle | undefined {
    let last: Bundle | undefined;
    for (const bundle of this.before.writes)
      if (hasByte(bundle.mask, byte) && (!last || bundle.events.event.order > last.events.event.order)) last = bundle;
    return last;
  }

  private judgeVisibility(last: Bundle, byte: number): void {
    const { mode, before, event, manner, verdicts } = this;
    const write = last.events.event;
    if (write.role.holds === 0 && event.role.hits === 0) return;
    const mask = last.mask & manner.mask;
    const visibilityOf = (one: MemoryEvent): Visibility => new Visibility(mode, before, one, event);
    if (!this.isOrdered(write)) {
      const conflict = conflictOf(last, manner);
      const mayBeFlag = event.role.kind === "atomic" ? conflict !== "race" : event.role.isFlag !== false;
      const staleness = mayBeFlag ? visibilityOf(write).ofFlag() : undefined;
      if (staleness) verdicts.stale(write, mask, staleness, conflict !== "none" && event.role.isFlag === undefined);
      return;
    }
    const staleness = visibilityOf(write).ofOrdered();
    if (!staleness) return;
    // Any store of the same value will do, unless this one could overwrite the access later.
    const isSeen = (other: MemoryEvent): boolean =>
      other !== write && this.isOrdered(other) && !visibilityOf(other).ofOrdered();
    const hasTwin = ({ mask, events }: Bundle): boolean =>
      hasByte(mask, byte) && findIn(events, isSeen, before.changedAt[byte]) !== undefined;
    if (event.role.kind !== "load" || !before.writes.some(hasTwin)) verdicts.stale(write, mask, staleness, false);
  }

  /** Drops the accesses of which it is true that whatever races with them races with this one too. */
  private pruned(bundles: readonly Bundle[]): Bundle[] {
    const { manner, event, history } = this;
    const { role } = manner;
    const isPlain =
      role.kind === "store"
        ? manner.scope === "none"
        : role.kind === "load" && !manner.hasValue && role.isFlag === false && !role.isGuess;
    // Another wave's store of the new value would race with the value before it alone, so one such store stays.
    const changedAt = role.kind === "store" ? lastChange(history, manner.mask) : 0;
    let keepsOverwritten = false;
    const isSuperseded = (earlier: MemoryEvent): boolean => {
      const isOverwritten =
        this.isOwn(earlier) && earlier.order < changedAt && earlier.order >= event.timeline.phaseStartedAt;
      if (!isOverwritten || keepsOverwritten) return this.isOrdered(earlier);
      keepsOverwritten = true;
      return false;
    };
    const kept: Bundle[] = [];
    for (const bundle of bundles) {
      const isCovered = isSameManner(bundle, manner) || (isPlain && (bundle.mask & ~manner.mask) === 0);
      const rest = isCovered ? without(bundle, isSuperseded) : bundle;
      if (rest) kept.push(rest);
    }
    return kept;
  }
}
