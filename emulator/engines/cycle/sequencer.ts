import {
  type CounterEvent,
  countersOf,
  EMPTY_WAIT,
  isTranslation,
  levelAfter,
  maximumOf,
  NO_WAIT,
  waitForAll,
} from "../../../isa/counters/index.js";
import { cacheModeOf } from "../../../isa/rules/caches.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import type { StallCause } from "../../profile/causes.js";
import type { Machine } from "../machine.js";
import { cacheUseOf } from "./cache-path.js";
import type { Count } from "./counters.js";
import { timingOf } from "./instruction-timing.js";
import { registerKeys } from "./late-registers.js";
import type { MemoryIssue } from "./memory-issue.js";
import type { Parameters } from "./parameters.js";
import type { CounterWait, TimedGroup, TimedSite, TimedWave } from "./residents.js";

const CAUSE_OF_MEMORY: Readonly<Record<CounterEvent["memory"], StallCause>> = {
  vector: "vector-memory",
  lds: "lds",
  scalar: "scalar-memory",
  none: "export",
};

const causeOf = ({ event, operation }: Count): StallCause =>
  CAUSE_OF_MEMORY[(isTranslation(event) ? operation.site.events[0] : event).memory];

/** Takes a wave from one instruction to the next: through its waits, its issue and its barriers. */
export class Sequencer {
  /** By `Site.id`. */
  private readonly sites: (TimedSite | undefined)[] = [];
  /** The waves that wait at a counted barrier, or at a resource of global wave sync. */
  private queued: TimedWave[] = [];

  constructor(
    private readonly machine: Machine,
    private readonly parameters: Parameters,
    private readonly memory: MemoryIssue,
  ) {}

  /** Stalls a wave until its next instruction lacks only an issue port. */
  approach(timed: TimedWave): void {
    const { wave } = timed;
    const likely = timed.next?.follower;
    const next = likely?.site.address === wave.pc && likely.site.suits(wave) ? likely : this.findNext(timed);
    timed.next = next;
    timed.recorder?.approach(wave, next);
    timed.clock.approach(next.site.address, next.timing);
    if (!next.isPlain) this.stallForCounters(timed, next.waits);
  }

  /** Issues the instruction of the wave that its SIMD has just picked. */
  issue(timed: TimedWave, next: TimedSite): void {
    if (next.isPlain) this.issuePlain(timed, next);
    else this.issueOther(timed, next);
  }

  issuePlain(timed: TimedWave, next: TimedSite): void {
    const { wave, clock } = timed;
    timed.simd.grant(clock, next.timing);
    this.memory.runWithoutEvents(timed, next);
    clock.issue(next.timing, wave.pc !== next.site.next);
    this.approach(timed);
  }

  private issueOther(timed: TimedWave, next: TimedSite): void {
    const { wave, clock, counters } = timed;
    const { site, timing } = next;
    timed.simd.grant(clock, timing);
    const endsGroup = site.control?.kind === "end" && wave.group.liveWaves === 1;
    if (endsGroup) this.memory.staleLines?.writeBacks.outlive(wave);
    for (const { counter, level } of next.waits) counters.cover(counter, level);
    if (site.events.length > 0) this.memory.run(timed, next);
    else this.memory.runWithoutEvents(timed, next);
    if (next.caches.invalidates) this.memory.staleLines?.invalidate(timed, next.caches.invalidates);
    clock.issue(timing, wave.pc !== site.next);
    if (site.events.length > 0) clock.stallUntil(this.memory.traffic.acceptedAt, "memory-busy");

    if (next.meetsGroup) this.meetGroup(timed, site);
    else if (site.control?.kind === "wave-sync") this.meetGrid(timed);
    else if (site.control?.kind === "counted-barrier") this.meetOthers(timed);
    else this.approach(timed);
  }

  private findNext({ wave, next: last }: TimedWave): TimedSite {
    const site = this.machine.sites.siteFor(wave);
    const next = this.sites[site.id] ?? this.timeSite(site);
    if (last) last.follower = next;
    return next;
  }

  private timeSite(site: Site): TimedSite {
    const loadsRegisters = site.events.some(({ guards }) => guards === "destination");
    const isShared = ({ space, kind, coherent }: AccessStep): boolean =>
      space !== "lds" && (coherent || kind === "atomic");
    const waits = this.waitsOf(site);
    const control = site.operation.control?.kind;
    const meetsGroup = control === "barrier" || control === "end";
    const caches = cacheUseOf(site.instruction, cacheModeOf(this.machine.target, this.machine.kernel));
    const timed = {
      site,
      timing: timingOf(site.instruction, this.machine, this.parameters),
      registerKeys: registerKeys(site),
      waits,
      meetsGroup,
      caches,
      isPlain: waits.length === 0 && !meetsGroup && control !== "counted-barrier" && caches.invalidates === 0,
      loadsRegisters,
      mayPoll: loadsRegisters && site.steps.accesses.some(isShared),
      follower: undefined,
    };
    this.sites[site.id] = timed;
    return timed;
  }

  /** The end of a wave waits for every counter, and an operation for room in its own. */
  private waitsOf({ operation, wait, events }: Site): CounterWait[] {
    const { target } = this.machine;
    const levels = operation.control?.kind === "end" ? waitForAll(target) : (wait ?? EMPTY_WAIT);
    const asked = countersOf(target).map(({ id }) => ({
      counter: id,
      level: levelAfter(levels, id),
      isForRoom: false,
    }));
    const room = events.map(({ counter }) => ({ counter, level: maximumOf(counter, target) - 1, isForRoom: true }));
    return [...asked.filter(({ level }) => level !== NO_WAIT), ...room];
  }

  /** The operation that completes last gives the stall its cause. */
  private stallForCounters({ clock, counters, recorder }: TimedWave, waits: readonly CounterWait[]): void {
    let latest: Count | undefined;
    let cause: StallCause = "counter-full";
    for (const { counter, level, isForRoom } of waits) {
      const last = counters.lastToFall(counter, level);
      if (!last || last.end <= (latest?.end ?? 0)) continue;
      latest = last;
      cause = isForRoom ? "counter-full" : causeOf(last);
    }
    if (!latest) return;
    recorder?.wait(counters, waits, clock.readyAt);
    clock.stallUntil(latest.end, cause, latest.operation.site.address);
  }

  private meetGroup(timed: TimedWave, { operation: { control } }: Site): void {
    const isBarrier = control?.kind === "barrier";
    if (!isBarrier || control.signals) this.arrive(timed.group, timed.clock.readyAt);
    if (!isBarrier) {
      // The end of a group may complete its cluster's barrier.
      if (timed.wave.group.cluster) this.releaseQueued(timed.clock.readyAt);
      return;
    }
    if (timed.wave.status === "at-barrier") timed.clock.isBlocked = true;
    else if (control.waits) this.passBarrier(timed);
    else this.approach(timed);
  }

  private meetGrid(timed: TimedWave): void {
    timed.clock.isBlocked = true;
    this.queued.push(timed);
    this.releaseQueued(0);
  }

  private meetOthers(timed: TimedWave): void {
    this.releaseQueued(timed.clock.readyAt);
    timed.clock.isBlocked = timed.wave.status === "at-barrier";
    if (timed.clock.isBlocked) this.queued.push(timed);
    else this.approach(timed);
  }

  /** The model has no latency of its own for this, and takes that of a group's barrier. */
  private releaseQueued(signalledAt: number): void {
    const released = this.queued.filter(({ wave }) => wave.status === "ready");
    this.queued = this.queued.filter(({ wave }) => wave.status !== "ready");
    const lastArrival = released.reduce((last, { clock }) => Math.max(last, clock.readyAt), signalledAt);
    for (const member of released) this.passBarrier(member, lastArrival + this.parameters.barrierLatency);
  }

  private arrive(timed: TimedGroup, cycle: number): void {
    timed.lastArrival = Math.max(timed.lastArrival, cycle);
    if (timed.barriersReleased === timed.group.barriersReleased || timed.waves.length === 1) return;
    timed.barriersReleased = timed.group.barriersReleased;
    timed.releasedAt = timed.lastArrival + this.parameters.barrierLatency;
    for (const member of timed.waves)
      if (member.clock.isBlocked && member.wave.status === "ready") this.passBarrier(member);
  }

  private passBarrier(timed: TimedWave, cycle = timed.group.releasedAt): void {
    timed.clock.isBlocked = false;
    timed.clock.stallUntil(cycle, "barrier");
    this.approach(timed);
  }
}
