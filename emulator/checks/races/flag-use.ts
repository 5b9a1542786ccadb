import { EXEC } from "../../../isa/registers.js";
import type { Use } from "../../../isa/semantics/footprint.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { Space } from "../../state/in-flight.js";
import type { Wave } from "../../state/wave.js";
import type { Role } from "./roles.js";

// Tells a load of a flag from a load of data, by following a few of its values through registers and memory. A marked load
// is a flag if its value steers a branch or feeds a compare-and-swap. One with no mark must steer its own loop, and stay at
// one address.

const LONGEST_TRAIL = 2048;
/** How many values of a load are followed: at first, and in all if some race depends on the answer. */
const FIRST_TRAILS = 4;
const MOST_TRAILS = 64;

/** A register, or one lane of a VGPR, as SGPRs are spilled. */
const keyOf = ({ file, register }: Use): number => (file === "scalar" ? -1 - register : register);
const LANE_KEYS = 1 << 16;
const keyOfLane = (use: Use, lane: number): number => LANE_KEYS * (1 + lane) + use.register;

/** Where one loaded value has gone. */
class Trail {
  private readonly registers = new Set<number>();
  /** By their index in the heap. */
  private readonly words = new Set<number>();
  /** Whether the present instruction reads it. */
  private isRead = false;
  steers = false;
  reachesResults = false;
  length = 0;

  constructor(
    readonly role: Role,
    readonly host: number,
  ) {
    this.write(role.site, true);
  }

  get isOver(): boolean {
    return this.length > LONGEST_TRAIL || this.registers.size + this.words.size === 0;
  }

  instruction(site: Site): void {
    this.length++;
    this.isRead = site.reads.some((use) => this.holds(use));
    if (this.isRead && this.isSteeredBy(site)) this.steers = true;
    this.write(site, this.isRead);
  }

  access(site: Site, { kind, bytes }: AccessStep, accesses: LaneAccesses): void {
    if (kind !== "load" && this.isRead && accesses.spaces !== Space.scratch) this.reachesResults = true;
    for (const access of accesses.lanes) {
      for (let byte = 0; byte < bytes; byte += 4) {
        const word = accesses.hostOf(access, byte) >>> 2;
        if (kind !== "store" && this.words.has(word)) this.write(site, true);
        if (kind !== "load" && this.isRead) this.words.add(word);
        else if (kind === "store") this.words.delete(word);
      }
    }
  }

  private isSteeredBy({ control, writes, instruction, address }: Site): boolean {
    const branches = control?.kind === "branch";
    if (!this.role.isMarkedLoad) return branches && this.role.loop.has(address);
    const setsExec = writes.some(({ file, register }) => file === "scalar" && register === EXEC);
    return branches || setsExec || traitsOf(instruction).comparesAndSwaps;
  }

  private holds(use: Use): boolean {
    return (
      this.registers.has(keyOf(use)) || (typeof use.lanes === "number" && this.registers.has(keyOfLane(use, use.lanes)))
    );
  }

  private write({ writes }: Site, isDerived: boolean): void {
    for (const use of writes) {
      const key = typeof use.lanes === "number" ? keyOfLane(use, use.lanes) : keyOf(use);
      if (isDerived) this.registers.add(key);
      else if (use.bits === -1) this.registers.delete(key);
    }
  }
}

export class FlagUse {
  private readonly trails = new Map<Wave, Trail[]>();
  private readonly started = new Map<Role, number>();

  constructor(
    private readonly isInDoubt: (role: Role) => boolean,
    /** Hears when `Role.seenAs` is set. */
    private readonly onVerdict: (role: Role) => void,
  ) {}

  /** Whether the next value of a load should be followed, for which the interpreter must run it. */
  wants(role: Role): boolean {
    if (role.isFlag !== undefined) return false;
    return (this.started.get(role) ?? 0) < (this.isInDoubt(role) ? MOST_TRAILS : FIRST_TRAILS);
  }

  start(wave: Wave, role: Role, [{ host }]: readonly LaneAccess[]): void {
    this.started.set(role, (this.started.get(role) ?? 0) + 1);
    if (!this.trails.has(wave)) wave.watchers++;
    this.trails.set(wave, [...(this.trails.get(wave) ?? []), new Trail(role, host)]);
  }

  instruction(wave: Wave, site: Site): void {
    const trails = this.trails.get(wave);
    if (!trails) return;
    // A value that is gone has no further effect, but its loop may still come round.
    const isOver = (trail: Trail): boolean =>
      trail.isOver && (trail.length > LONGEST_TRAIL || trail.role.isMarkedLoad || !trail.role.loop.has(site.address));
    for (const trail of trails) {
      trail.instruction(site);
      if (trail.steers && trail.role.isMarkedLoad) this.decide(trail.role, "flag");
    }
    this.finish(wave, (trail) => trail.role.seenAs !== undefined || isOver(trail));
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    for (const trail of this.trails.get(wave) ?? []) {
      const { role, steers, host } = trail;
      const hasComeRound = step === role.step && !role.isMarkedLoad && accesses.lanes.length > 0;
      if (hasComeRound)
        this.decide(role, steers && accesses.lanes.some((lane) => lane.host === host) ? "flag" : "data");
      else trail.access(site, step, accesses);
    }
  }

  /** Ends a wave's trails, or some of them. */
  finish(wave: Wave, isOver: (trail: Trail) => boolean = () => true): void {
    const trails = this.trails.get(wave);
    if (!trails?.some(isOver)) return;
    const rest = trails.filter((trail) => !isOver(trail));
    for (const { role, steers, reachesResults, length } of trails.filter((trail) => !rest.includes(trail))) {
      if (steers) this.decide(role, "flag");
      else if (reachesResults || length > LONGEST_TRAIL || !role.isMarkedLoad) this.decide(role, "data");
    }
    if (rest.length > 0) this.trails.set(wave, rest);
    else {
      this.trails.delete(wave);
      wave.watchers--;
    }
  }

  private decide(role: Role, seenAs: "flag" | "data"): void {
    if (role.seenAs) return;
    role.seenAs = seenAs;
    this.onVerdict(role);
  }
}
