import { groupSharesCache } from "../../code/kernel-code.js";
import type { Site } from "../../code/site.js";
import { pendingCount, Space, spacesCounted, trackOf } from "../../state/in-flight.js";
import { issuedOn, TRACK_COUNT } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { View } from "../view.js";
import { type Clock, clockOf, join, type Moment, progressIn } from "./clock.js";
import type { Role } from "./roles.js";

/** One execution of a memory instruction, in one memory. */
export interface MemoryEvent {
  readonly timeline: Timeline;
  readonly tick: number;
  readonly site: Site;
  readonly role: Role;
  readonly space: Space;
  /** Where it is counted. A scalar access has no track, and is taken to complete at once. */
  readonly track: number | undefined;
  readonly number: number;
  /** How many barriers its wave had signalled. */
  readonly phase: number;
  /** Set on a plain load once it turns out to have made the first guess for a compare-and-swap. */
  seedsExchange?: boolean;
}

/** What one wave has done, and what it knows that other waves have done. */
export class Timeline {
  private known: Clock;
  private tick = 0;
  private hasEvents = false;
  /** What its loads of flags will tell it, once a wait covers them. */
  private awaited: { readonly load: MemoryEvent; readonly clock: Clock }[] = [];

  /** The addresses of the barriers that it has signalled, and of the last one. */
  private readonly barriers = new Set<number>();
  private lastBarrier: number | undefined;
  /** The number of its work-group. */
  readonly group: number;

  constructor(
    private readonly view: View,
    readonly wave: Wave,
    /** Its entry in clocks. The waves of a group have consecutive ones. */
    private readonly id: number,
  ) {
    this.group = wave.group.number;
  }

  begin(site: Site, role: Role, space: Space): MemoryEvent {
    this.learnFromCompletedLoads();
    const counted = site.events.find((event) => spacesCounted(event) & space);
    const track = counted && trackOf(counted);
    const number = track === undefined ? 0 : this.wave.scalar(issuedOn(track));
    return { timeline: this, tick: ++this.tick, site, role, space, track, number, phase: this.wave.barriersSignalled };
  }

  /** From now on other waves have reason to know of this one. */
  noteRecorded(): void {
    this.hasEvents = true;
  }

  /** What a wave learns if it synchronises with this one here. */
  release(address: number, isBarrier: boolean): Clock {
    if (isBarrier) {
      this.barriers.add(address);
      this.lastBarrier = address;
    }
    return this.clockAt(address, isBarrier, (track) => this.completedOn(track));
  }

  /** The hardware finishes a wave's accesses before it counts the wave as ended. */
  releaseAtEnd(): Clock {
    return this.clockAt(this.wave.pc, false, (track) => this.wave.scalar(issuedOn(track)));
  }

  acquireAfter(load: MemoryEvent, clock: Clock): void {
    if (clock) this.awaited.push({ load, clock });
  }

  acquire(clock: Clock): void {
    const before = this.known;
    this.known = join(before, clock);
    if (this.known === before || !groupSharesCache(this.view)) return;
    const firstOfGroup = this.id - this.wave.index;
    for (let id = firstOfGroup; id < firstOfGroup + this.wave.group.waves.length; id++) {
      const progress = progressIn(this.known, id);
      if (!progress || progress.cachedTick === progress.latest.tick) continue;
      this.known = join(this.known, clockOf(id, { latest: progress.latest, cachedTick: progress.latest.tick }));
    }
  }

  /** The latest moment of an event's wave that this one knows of, if the event had been issued by then. */
  momentAfter(event: MemoryEvent): Moment | undefined {
    const latest = progressIn(this.known, event.timeline.id)?.latest;
    return latest && latest.tick >= event.tick ? latest : undefined;
  }

  /** Whether an event is sure to have taken effect before anything that this wave does next. */
  follows(event: MemoryEvent): boolean {
    if (event.timeline === this) return true;
    const progress = progressIn(this.known, event.timeline.id);
    if (!progress || progress.latest.tick < event.tick) return false;
    if (event.track === undefined || progress.latest.completed[event.track] > event.number) return true;
    return event.space === Space.global && progress.cachedTick >= event.tick;
  }

  /** Whether another wave met this one at a barrier instruction that this one has already left behind. */
  runsAheadOf({ address, isBarrier }: Moment): boolean {
    return isBarrier && address !== this.lastBarrier && this.barriers.has(address);
  }

  private completedOn(track: number): number {
    return this.wave.scalar(issuedOn(track)) - pendingCount(this.wave, track, this.view.target);
  }

  private clockAt(address: number, isBarrier: boolean, completedOn: (track: number) => number): Clock {
    this.learnFromCompletedLoads();
    if (!this.hasEvents) return this.known;
    const completed = Array.from({ length: TRACK_COUNT }, (_, track) => completedOn(track));
    const latest = { tick: ++this.tick, completed, address, isBarrier };
    return join(this.known, clockOf(this.id, { latest, cachedTick: 0 }));
  }

  private learnFromCompletedLoads(): void {
    if (this.awaited.length === 0) return;
    this.awaited = this.awaited.filter(({ load, clock }) => {
      const isPending = load.track !== undefined && this.completedOn(load.track) <= load.number;
      if (!isPending) this.acquire(clock);
      return isPending;
    });
  }
}
