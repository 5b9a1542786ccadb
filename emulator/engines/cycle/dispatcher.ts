import { groupAtOrdinal, groupsAtOnce } from "../../state/clusters.js";
import { groupCount, wavesPerGroup } from "../../state/dispatch.js";
import type { Group } from "../../state/group.js";
import type { Launcher } from "../groups/launcher.js";
import type { Machine } from "../machine.js";
import { Counters } from "./counters.js";
import { LateRegisters } from "./late-registers.js";
import type { Parameters } from "./parameters.js";
import type { Recorder } from "./recorder.js";
import type { TimedGroup, TimedWave, Unit } from "./residents.js";
import { Simd } from "./simd.js";
import { DeviceMemory, UnitMemory } from "./unit-memory.js";
import type { DevicePlan } from "./units.js";
import { WaveClock } from "./wave-clock.js";

// Work-groups are dealt to the units in turn. The waves of a whole device would not fit in memory, so units are
// simulated a batch at a time, each batch from cycle 0. If the groups of a batch wait for others, those start early.
// A cluster goes to a *team* of neighbouring units, and starts when all of them have room.

const WAVES_IN_BATCH = 64;
/** Its multiples, less their whole parts, lie evenly between 0 and 1. */
const SHIFT = (Math.sqrt(5) - 1) / 2;

export class Dispatcher {
  resident: TimedGroup[] = [];
  /** The SIMDs of the units that hold a group. */
  simds: Simd<TimedWave>[] = [];
  waves = 0;
  groupsDone = 0;
  private readonly groups: number;
  private readonly teamSize: number;
  /** If the slots cannot hold every group, half of them are kept for groups that others wait for. */
  private readonly mostInBatch: number;
  private readonly units = new Map<number, Unit>();
  private readonly memory: DeviceMemory;
  private readonly spareRows: Int32Array[][] = [];
  private nextUnit = 0;
  private batch: Unit[] = [];
  /** Every group before this place in the dispatch has started. */
  private firstUnstarted = 0;

  constructor(
    private readonly machine: Machine,
    private readonly launcher: Launcher,
    private readonly parameters: Parameters,
    private readonly plan: DevicePlan,
    private readonly recorder: Recorder | undefined,
    /** Gives a new wave its first instruction. */
    private readonly begin: (wave: TimedWave) => void,
  ) {
    this.groups = groupCount(machine.launch.dispatch);
    this.teamSize = groupsAtOnce(machine.launch.dispatch);
    const slots = launcher.slots.most;
    this.mostInBatch = slots >= this.groups ? slots : Math.max(Math.ceil(slots / 2), this.teamSize);
    this.memory = new DeviceMemory(parameters, plan.busyUnits, machine.launch.dispatch.largeGrid);
  }

  /** Called when no group is resident. Tells whether there were any left. */
  startBatch(): boolean {
    const { timedUnits, groupsPerUnit } = this.plan;
    const groupsOfUnit = Math.min(groupsPerUnit, Math.ceil(this.groups / timedUnits));
    const wavesOfTeam = this.teamSize * groupsOfUnit * wavesPerGroup(this.machine.launch.dispatch);
    const size = this.teamSize * Math.max(1, Math.floor(WAVES_IN_BATCH / wavesOfTeam));
    for (const unit of this.batch) this.fill(unit);
    while (this.resident.length === 0 && this.nextUnit < timedUnits) {
      const length = Math.min(size, timedUnits - this.nextUnit);
      this.batch = Array.from({ length }, () => this.unitAt(this.nextUnit++));
      for (const unit of this.batch) this.fill(unit);
    }
    return this.resident.length > 0;
  }

  /** Starts the first groups that have not started, even on units that are full. Tells whether there was one. */
  admitWaitedFor(cycle: number): boolean {
    const before = this.resident.length;
    for (; this.firstUnstarted < this.groups && this.launcher.slots.hasRoom; this.firstUnstarted++) {
      if (this.resident.length >= 2 * before) break;
      const unit = this.unitAt(this.firstUnstarted % this.plan.timedUnits);
      if (unit.nextGroup > this.firstUnstarted) continue;
      if (unit.residentGroups > 0) unit.startsAt = Math.max(unit.startsAt, cycle);
      this.startOn(this.teamOf(unit));
    }
    return this.resident.length > before;
  }

  retire(timed: TimedGroup): void {
    const { group, unit, lastArrival } = timed;
    this.launcher.retire(group);
    this.resident = this.resident.filter((other) => other !== timed);
    this.groupsDone++;
    unit.startsAt = Math.max(unit.startsAt, lastArrival);
    if (--unit.residentGroups === 0) this.simds = this.simds.filter((simd) => !unit.simds.includes(simd));
    if (this.batch.includes(unit)) this.fill(unit);
  }

  private unitAt(index: number): Unit {
    const { parameters, plan } = this;
    const unit = this.units.get(index) ?? {
      index,
      simds: Array.from({ length: plan.simdsPerUnit }, () => new Simd<TimedWave>(parameters)),
      memory: new UnitMemory(parameters, this.memory, plan.width),
      residentGroups: 0,
      nextGroup: index,
      startsAt: parameters.launchLatency,
    };
    this.units.set(index, unit);
    return unit;
  }

  private teamOf({ index }: Unit): Unit[] {
    const first = index - (index % this.teamSize);
    return Array.from({ length: this.teamSize }, (_, rank) => this.unitAt(first + rank));
  }

  private fill(unit: Unit): void {
    const team = this.teamOf(unit);
    const hasRoom = ({ residentGroups }: Unit): boolean => residentGroups < this.plan.groupsPerUnit;
    while (unit.nextGroup < this.groups && team.every(hasRoom)) {
      if (this.resident.length + team.length > this.mostInBatch) return;
      this.startOn(team);
    }
  }

  private startOn(team: readonly Unit[]): void {
    const start = Math.max(...team.map(({ startsAt }) => startsAt));
    const groups = this.launcher.start(groupAtOrdinal(this.machine.launch.dispatch, this.shifted(team[0].nextGroup)));
    for (const [rank, group] of groups.entries()) this.place(group, team[rank], start);
  }

  /**
   * Hardware gives a waiting group to any unit with room, which evens out their work. Here a unit might get the longest
   * group in every round, so each whole round of a large grid that does not fit the device starts at another unit.
   */
  private shifted(ordinal: number): number {
    const { timedUnits, groupsPerUnit } = this.plan;
    if (!this.machine.launch.dispatch.largeGrid || this.groups <= timedUnits * groupsPerUnit) return ordinal;
    const round = Math.floor(ordinal / timedUnits);
    if ((round + 1) * timedUnits > this.groups) return ordinal;
    const shift = this.teamSize * Math.floor((((round * SHIFT) % 1) * timedUnits) / this.teamSize);
    return round * timedUnits + ((ordinal + shift) % timedUnits);
  }

  private place(group: Group, unit: Unit, start: number): void {
    const { parameters } = this;
    const timed: TimedGroup = { group, unit, waves: [], lastArrival: start, barriersReleased: 0, releasedAt: 0 };
    unit.nextGroup += this.plan.timedUnits;
    unit.startsAt = start + parameters.groupInterval;
    if (unit.residentGroups++ === 0) this.simds = [...this.simds, ...unit.simds];
    this.resident.push(timed);
    this.waves += group.waves.length;
    for (const wave of group.waves) {
      const simd = unit.simds.reduce((best, other) => (other.waves.length < best.waves.length ? other : best));
      const recorder = this.recorder?.startWave(wave, unit.index, unit.simds.indexOf(simd), start);
      const clock = new WaveClock(this.machine.target, parameters, start, recorder);
      const registers = new LateRegisters(this.machine.target, this.spareRows);
      const member = {
        wave,
        group: timed,
        simd,
        clock,
        counters: new Counters(),
        registers,
        recorder,
        next: undefined,
      };
      timed.waves.push(member);
      simd.waves.push(member);
      this.begin(member);
    }
  }
}
