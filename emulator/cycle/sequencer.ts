import { type CounterEvent, countersOf, EMPTY_WAIT, NO_WAIT, type Wait } from "../../isa/counters/index.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import type { AccessStep } from "../program/steps.js";
import type { Count } from "./counters.js";
import { timingOf } from "./instruction-timing.js";
import { registerKeys } from "./late-registers.js";
import type { MemoryIssue } from "./memory-issue.js";
import type { Parameters } from "./parameters.js";
import type { StallCause } from "./recording.js";
import type { TimedGroup, TimedSite, TimedWave } from "./residents.js";

const WAIT_FOR_ALL: Wait = EMPTY_WAIT.map(() => 0);

const CAUSE_OF_MEMORY: Readonly<Record<CounterEvent["memory"], StallCause>> = {
  vector: "vector-memory",
  lds: "lds",
  scalar: "scalar-memory",
  none: "export",
};

/** Takes a wave from one instruction to the next: through its waits, its issue and its barriers. */
export class Sequencer {
  /** By `Site.id`. */
  private readonly sites: (TimedSite | undefined)[] = [];
  /** By counter: the highest level at which it has room for one more operation. */
  private readonly roomLevels: readonly number[];

  constructor(
    private readonly machine: Machine,
    private readonly parameters: Parameters,
    private readonly memory: MemoryIssue,
  ) {
    this.roomLevels = countersOf(machine.target).map(({ maximum }) => maximum - 1);
  }

  /** Stalls a wave until its next instruction lacks only an issue port. */
  approach(timed: TimedWave): void {
    const { clock, counters } = timed;
    const site = this.machine.program.siteFor(timed.wave);
    const next = this.sites[site.id] ?? this.timeSite(site);
    timed.next = next;
    clock.approach(site.address, next.timing);
    if (next.wait) this.stallForWait(timed, next.wait);
    for (const { counter } of site.events) {
      const last = counters.lastToFall(counter, this.roomLevels[counter]);
      if (last) clock.stallUntil(last.end, "counter-full", last.operation.site.address);
    }
  }

  /** Issues the instruction of the wave that its SIMD has just picked. */
  issue(timed: TimedWave, next: TimedSite): void {
    const { wave, clock, counters } = timed;
    const { site, timing, wait } = next;
    timed.simd.grant(clock, timing);
    if (wait) for (let counter = 0; counter < wait.length; counter++) counters.cover(counter, wait[counter]);
    for (const { counter } of site.events) counters.cover(counter, this.roomLevels[counter]);
    this.memory.run(timed, next);
    clock.issue(timing, wave.pc !== site.next);
    if (site.events.length > 0) clock.stallUntil(this.memory.traffic.acceptedAt, "memory-busy");

    const { control } = site.operation;
    if (control?.kind === "end") this.arrive(timed.group, clock.readyAt);
    else if (control?.kind === "barrier") this.meetBarrier(timed, control.signals, control.waits);
    else this.approach(timed);
  }

  private timeSite(site: Site): TimedSite {
    const loadsRegisters = site.events.some(({ guards }) => guards === "destination");
    const isShared = ({ space, kind, coherent }: AccessStep): boolean =>
      space !== "lds" && (coherent || kind === "atomic");
    const timed = {
      site,
      timing: timingOf(site.instruction, this.machine, this.parameters),
      registerKeys: registerKeys(site),
      wait: site.operation.control?.kind === "end" ? WAIT_FOR_ALL : site.wait,
      loadsRegisters,
      mayPoll: loadsRegisters && site.steps.accesses.some(isShared),
    };
    this.sites[site.id] = timed;
    return timed;
  }

  /** The whole stall is blamed on the operation that completes last. */
  private stallForWait({ clock, counters }: TimedWave, wait: Wait): void {
    let latest: Count | undefined;
    for (let counter = 0; counter < wait.length; counter++) {
      const last = wait[counter] === NO_WAIT ? undefined : counters.lastToFall(counter, wait[counter]);
      if (last && last.end > (latest?.end ?? 0)) latest = last;
    }
    if (latest) clock.stallUntil(latest.end, CAUSE_OF_MEMORY[latest.event.memory], latest.operation.site.address);
  }

  private meetBarrier(timed: TimedWave, signals: boolean, waits: boolean): void {
    if (signals) this.arrive(timed.group, timed.clock.readyAt);
    if (timed.wave.status === "at-barrier") timed.clock.isBlocked = true;
    else if (waits) this.passBarrier(timed);
    else this.approach(timed);
  }

  private arrive(timed: TimedGroup, cycle: number): void {
    timed.lastArrival = Math.max(timed.lastArrival, cycle);
    if (timed.barriersReleased === timed.group.barriersReleased || timed.waves.length === 1) return;
    timed.barriersReleased = timed.group.barriersReleased;
    timed.releasedAt = timed.lastArrival + this.parameters.barrierLatency;
    for (const member of timed.waves)
      if (member.clock.isBlocked && member.wave.status === "ready") this.passBarrier(member);
  }

  private passBarrier(timed: TimedWave): void {
    timed.clock.isBlocked = false;
    timed.clock.stallUntil(timed.group.releasedAt, "barrier");
    this.approach(timed);
  }
}
