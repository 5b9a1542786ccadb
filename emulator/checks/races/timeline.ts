import { Cache } from "../../../isa/rules/caches.js";
import { groupSharesCache } from "../../code/kernel-code.js";
import type { Site } from "../../code/site.js";
import { pendingCount, Space, spacesCounted, trackOf, VECTOR_TRACKS } from "../../state/in-flight.js";
import { issuedOn, TRACK_COUNT } from "../../state/layout.js";
import { presentRun, presentStep, type Run } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { View } from "../view.js";
import { BarrierTrail } from "./barrier-trail.js";
import { type Clock, clockOf, type Invalidates, join, type Moment, progressIn } from "./clock.js";
import type { Role } from "./roles.js";

/** An operation by its place on a track. A scalar one has no track, and is taken to complete at once. */
interface Counted {
  readonly track: number | undefined;
  readonly number: number;
}

/** One execution of a memory instruction, in one memory. */
export interface MemoryEvent extends Counted {
  readonly timeline: Timeline;
  readonly tick: number;
  /** Rises with each event of the attempt, from 1. */
  readonly order: number;
  readonly role: Role;
  readonly space: Space;
  /** See `Run`. */
  readonly step: number;
}

export const runOf = ({ timeline: { wave }, role, step }: MemoryEvent): Run => ({
  wave,
  address: role.site.address,
  step,
});

/** What the timelines of an attempt share. */
export interface Progression {
  order: number;
}

const NO_INVALIDATES: Invalidates = { outer: undefined };

/** What one wave has done, and what it knows that other waves have done. */
export class Timeline {
  known: Clock;
  invalidates = NO_INVALIDATES;
  scalarCleanTick = 0;
  /** The number of its work-group. */
  readonly group: number;
  readonly barriers = new BarrierTrail();
  /** The `order` at which it started, and at which it last signalled a barrier. */
  readonly startedAt: number;
  phaseStartedAt: number;
  /** The barrier or flag from which it last learnt something. */
  acquiredAt: number | undefined;
  lastWriteBack: { readonly run: Run; readonly tick: number; readonly order: number } | undefined;

  private tick = 0;
  private hasEvents = false;
  /** What its loads of flags and its write-backs will tell it, once a wait covers them. */
  private awaited: (Counted & { readonly clock: Clock; readonly flagAt?: number })[] = [];
  /** What it had issued when it last learnt something, unless a release has covered its group since. */
  private issuedAtAcquire: readonly number[] | undefined;

  constructor(
    private readonly view: View,
    private readonly progression: Progression,
    readonly wave: Wave,
    /** Its entry in clocks. */
    readonly id: number,
    /** The timelines that share its outer cache: those of its cluster, or else of its group. */
    readonly mates: readonly Timeline[],
  ) {
    this.group = wave.group.number;
    this.startedAt = this.phaseStartedAt = progression.order + 1;
  }

  begin(role: Role, space: Space): MemoryEvent {
    this.learnFromCompleted();
    const { track, number } = this.counted(role.site, space);
    const step = this.wave.instructions;
    return { timeline: this, tick: ++this.tick, order: ++this.progression.order, role, space, step, track, number };
  }

  /** From now on other waves have reason to know of this one. */
  noteRecorded(): void {
    this.hasEvents = true;
  }

  /** What a wave learns if it reads what this one writes here. */
  release(address: number): Clock {
    this.coverGroup();
    return this.clockAt(address, false);
  }

  /** An arrival at a barrier in LDS needs no wait: it follows all that came before it on its track. */
  releaseByArrival({ role, track, number }: MemoryEvent): Clock {
    this.noteRecorded();
    const clock = this.release(role.site.address);
    const own = progressIn(clock, this.id);
    const arrived = Array.from({ length: TRACK_COUNT }, (_, each) => (each === track ? number + 1 : 0));
    return join(clock, own && clockOf(this.id, { ...own, arrived }));
  }

  releaseAtBarrier(address: number): Clock {
    this.phaseStartedAt = this.progression.order + 1;
    return this.clockAt(address, true);
  }

  /** The hardware finishes a wave's accesses before it counts the wave as ended. */
  releaseAtEnd(): Clock {
    for (const { clock } of this.awaited.splice(0)) this.known = join(this.known, clock);
    return this.clockAt(this.wave.pc, false, true);
  }

  acquireAfter({ track, number, role }: MemoryEvent, clock: Clock): void {
    if (clock) this.awaited.push({ track, number, clock, flagAt: role.site.address });
  }

  acquire(clock: Clock, address: number | undefined): void {
    const before = this.known;
    this.known = join(before, clock);
    if (this.known === before) return;
    this.acquiredAt = address;
    if (this.view.target.releaseCoversGroup && groupSharesCache(this.view))
      this.issuedAtAcquire = VECTOR_TRACKS.map((track) => this.wave.scalar(issuedOn(track)));
  }

  /** It needs no wait, but covers only what the wave knows by now. */
  invalidate(caches: number, address: number): void {
    const known = this.clockAt(address, false);
    if (!known) return;
    this.hasEvents = true;
    const { near, scalar, outer: outerBefore } = this.invalidates;
    const outer = caches & Cache.outer ? known : outerBefore;
    this.invalidates = {
      outer,
      near: caches & Cache.near ? { known, outer } : near,
      scalar: caches & Cache.scalar ? { known, outer } : scalar,
    };
  }

  writeBack(caches: number, site: Site): void {
    if (caches & Cache.scalar) this.scalarCleanTick = this.tick;
    if (!(caches & Cache.outer)) return;
    const clock = this.cleanedIn(this.clockAt(site.address, false));
    if (!clock) return;
    this.hasEvents = true;
    this.lastWriteBack = { run: presentRun(this.wave, site.address), tick: this.tick, order: this.progression.order };
    this.awaited.push({ ...this.counted(site, Space.global), clock });
  }

  /** The latest moment of an event's wave that this one knows of, if the event had been issued by then. */
  momentAfter(event: MemoryEvent): Moment | undefined {
    const latest = progressIn(this.known, event.timeline.id)?.latest;
    return latest && latest.tick >= event.tick ? latest : undefined;
  }

  /** Whether an event is sure to have taken effect before anything that this wave does next. */
  follows(event: MemoryEvent): boolean {
    if (event.timeline === this || this.isCompleteIn(this.known, event)) return true;
    const sharesCache =
      event.space === Space.global && event.timeline.group === this.group && groupSharesCache(this.view);
    return sharesCache && this.momentAfter(event) !== undefined;
  }

  /** Where a group's accesses go through one ordered cache, a write-back completes those before it. */
  isCompleteIn(clock: Clock, event: MemoryEvent): boolean {
    const progress = progressIn(clock, event.timeline.id);
    if (!progress || progress.latest.tick < event.tick) return false;
    if (event.track === undefined || progress.latest.completed[event.track] > event.number) return true;
    if (progress.arrived && progress.arrived[event.track] > event.number) return true;
    return event.space === Space.global && progress.cleanTick >= event.tick && groupSharesCache(this.view);
  }

  private counted({ events }: Site, space: Space): Counted {
    const event = events.find((one) => spacesCounted(one) & space);
    const track = event && trackOf(event);
    return { track, number: track === undefined ? 0 : this.wave.scalar(issuedOn(track)) };
  }

  private completedOn(track: number): number {
    return this.wave.scalar(issuedOn(track)) - pendingCount(this.wave, track, this.view.target);
  }

  /** The clock that says that all of the group's accesses in another have been written back. */
  private cleanedIn(clock: Clock): Clock {
    let cleaned: Clock;
    for (const { id } of this.mates) {
      const progress = progressIn(clock, id);
      if (progress && progress.cleanTick < progress.latest.tick)
        cleaned = join(cleaned, clockOf(id, { latest: progress.latest, cleanTick: progress.latest.tick }));
    }
    return cleaned;
  }

  /** See `releaseCoversGroup`. LLVM drops that wait where the wave has nothing pending, so that is all that can be asked. */
  private coverGroup(): void {
    this.learnFromCompleted();
    if (!this.issuedAtAcquire?.every((issued, index) => this.completedOn(VECTOR_TRACKS[index]) >= issued)) return;
    this.issuedAtAcquire = undefined;
    this.known = join(this.known, this.cleanedIn(this.known));
  }

  private clockAt(address: number, isBarrier: boolean, hasEnded = false): Clock {
    this.learnFromCompleted();
    if (!this.hasEvents) return this.known;
    const completed: number[] = [];
    for (let track = 0; track < TRACK_COUNT; track++)
      completed.push(hasEnded ? this.wave.scalar(issuedOn(track)) : this.completedOn(track));
    const { invalidates, scalarCleanTick } = this;
    const step = presentStep(this.wave, address);
    const latest = { tick: ++this.tick, completed, address, step, isBarrier, invalidates, scalarCleanTick };
    return join(this.known, clockOf(this.id, { latest, cleanTick: 0 }));
  }

  private learnFromCompleted(): void {
    if (this.awaited.length === 0) return;
    this.awaited = this.awaited.filter(({ track, number, clock, flagAt }) => {
      const isPending = track !== undefined && this.completedOn(track) <= number;
      if (!isPending) this.acquire(clock, flagAt ?? this.acquiredAt);
      return isPending;
    });
  }
}
