import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import type { Group } from "../../state/group.js";
import { lowBytes } from "../../state/heap.js";
import { STAGING } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";
import { type Clock, join } from "./clock.js";
import { isContested } from "./contested.js";
import { GlobalRace } from "./global-race.js";
import { GroupOrder } from "./group-order.js";
import { guessesForAtomic } from "./guessing.js";
import { LdsRace } from "./lds-race.js";
import { type Race, RaceReporter } from "./race-reporter.js";
import type { RaceRule } from "./race-rule.js";
import { type Role, roleOf } from "./roles.js";
import type { MemoryEvent } from "./timeline.js";
import type { Touch } from "./word-history.js";

// The exact judge of the blocks that `race-tags.ts` found contested. An access happens before another wave's if it was
// complete at a release (a barrier signal, a store or an atomic) that the other wave has acquired, directly or through
// others. Two accesses to one byte race if one writes and neither happens before the other.

/** A race of a plain load with an atomic is none if the load turns out to seed a compare-and-swap. */
interface Doubt {
  readonly load: MemoryEvent;
  readonly race: Race;
}

export class RaceDetector implements Check {
  private readonly roles = new Map<AccessStep, Role>();
  private readonly guesses = new Map<Site, boolean>();
  // The rest is for one attempt.
  private lds = new LdsRace();
  private rules: readonly RaceRule[] = [];
  private reporter: RaceReporter;
  private readonly orders = new Map<Group, GroupOrder>();
  private doubts: Doubt[] = [];
  private wavesStarted = 0;

  constructor(private readonly view: View) {
    this.reporter = new RaceReporter(view);
  }

  startLaunch(): void {
    this.lds = new LdsRace();
    this.rules = [this.lds, new GlobalRace()];
    this.reporter = new RaceReporter(this.view);
    this.orders.clear();
    this.doubts = [];
    this.wavesStarted = 0;
  }

  /** With one rule off, no tag tells which stores of its memory are flags for the other. */
  watches(site: Site): boolean {
    const seesFlags = this.rules.every(({ rule }) => this.view.rules.has(rule));
    return site.steps.accesses.some(
      (step) => this.roleOf(site, step).scope !== "none" || (step.kind === "store" && !seesFlags),
    );
  }

  startGroup(group: Group): void {
    this.orders.set(group, new GroupOrder(this.view, group, this.wavesStarted));
    this.wavesStarted += group.waves.length;
  }

  signalBarrier(wave: Wave, site: Site): void {
    this.orderOf(wave.group).signal(wave, site);
  }

  releaseBarrier(group: Group): void {
    this.orderOf(group).release();
  }

  passBarrier(wave: Wave): void {
    this.orderOf(wave.group).pass(wave);
  }

  endWave(wave: Wave): void {
    this.orderOf(wave.group).end(wave);
    this.settleDoubts((loader) => loader === wave || loader.status === "ended");
  }

  endGroup(group: Group): void {
    this.orders.delete(group);
    this.lds.forget(group);
  }

  standstill(): void {
    this.settleDoubts(() => true);
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    for (const rule of this.rules) {
      if (!(accesses.spaces & rule.space)) continue;
      const role = this.roleOf(site, step);
      const isChecked = this.view.rules.has(rule.rule);
      const lanes = accesses.lanes.filter(({ space, bytesInside }) => space === rule.space && bytesInside > 0);
      const contested = isChecked ? lanes.filter((access) => this.touchesContested(access)) : [];
      const mayBeFlags = role.scope !== "none" || !isChecked ? lanes : contested;
      if (mayBeFlags.length === 0) continue;
      const event = this.orderOf(wave.group).timelineOf(wave).begin(site, role, rule.space);
      if (contested.length > 0) this.judge(rule, event, step, contested);
      this.synchronise(rule, event, mayBeFlags);
    }
  }

  private touchesContested(access: LaneAccess): boolean {
    const { launch } = this.view;
    return isContested(launch, access, 0) || isContested(launch, access, access.bytesInside - 1);
  }

  private judge(rule: RaceRule, event: MemoryEvent, step: AccessStep, lanes: readonly LaneAccess[]): void {
    const { timeline } = event;
    const shadow = rule.shadowFor(timeline.wave.group);
    const reported = new Set<Site>();
    timeline.noteRecorded();
    for (const access of lanes) {
      for (let byte = -(access.host & 3); byte < access.bytesInside; byte += 4) {
        const touch = touchOf(event, step, access, byte);
        shadow.historyOf((access.host + byte) >>> 2).add(touch, (earlier) => {
          const load = doubtfulLoad(earlier.event, event);
          if (reported.has(earlier.event.site) || (load && this.isGuess(load))) return;
          reported.add(earlier.event.site);
          const place = rule.describe(access, byte + firstByteOf(earlier.mask & touch.mask));
          const unawaitedAt = timeline.momentAfter(earlier.event);
          const race = { rule: rule.rule, earlier: earlier.event, later: event, place, unawaitedAt };
          if (load) this.doubts.push({ load, race });
          else this.reporter.report(race);
        });
      }
    }
  }

  /** A store starts a release sequence, and an atomic adds to it. */
  private synchronise(rule: RaceRule, event: MemoryEvent, lanes: readonly LaneAccess[]): void {
    const { timeline, role, site } = event;
    if (role.kind === "load" && !role.acquires) return;
    const shadow = rule.shadowFor(timeline.wave.group);
    const released = role.kind === "load" ? undefined : timeline.release(site.address, false);
    let acquired: Clock;
    for (const { host, bytesInside } of lanes) {
      for (let word = host >>> 2; word <= (host + bytesInside - 1) >>> 2; word++) {
        const found = shadow.releasedAt(word);
        if (role.acquires) acquired = join(acquired, found);
        if (role.kind === "store") shadow.setReleased(word, released);
        else if (released) shadow.setReleased(word, join(found, released));
      }
    }
    timeline.acquireAfter(event, acquired);
  }

  private isGuess({ site, seedsExchange }: MemoryEvent): boolean {
    const guesses = this.guesses.get(site) ?? guessesForAtomic(this.view, site);
    this.guesses.set(site, guesses);
    return seedsExchange || guesses;
  }

  private settleDoubts(isOver: (loader: Wave) => boolean): void {
    const open = this.doubts.filter(({ load }) => !load.seedsExchange);
    this.doubts = [];
    for (const doubt of open) {
      if (isOver(doubt.load.timeline.wave)) this.reporter.report(doubt.race);
      else this.doubts.push(doubt);
    }
  }

  private roleOf(site: Site, step: AccessStep): Role {
    const role = this.roles.get(step) ?? roleOf(this.view, site, step);
    this.roles.set(step, role);
    return role;
  }

  private orderOf(group: Group): GroupOrder {
    return this.orders.get(group) as GroupOrder;
  }
}

const firstByteOf = (mask: number): number => (31 - Math.clz32(mask & -mask)) >> 3;

function doubtfulLoad(a: MemoryEvent, b: MemoryEvent): MemoryEvent | undefined {
  const [load, other] = a.role.kind === "load" ? [a, b] : [b, a];
  return load.role.kind === "load" && other.role.kind === "atomic" ? load : undefined;
}

/** The part of a lane's access in the word that starts at `byte`, which is negative if the access is not aligned. */
function touchOf(event: MemoryEvent, { kind, file }: AccessStep, access: LaneAccess, byte: number): Touch {
  const mask = lowBytes(access.bytesInside - byte) & ~lowBytes(Math.max(-byte, 0));
  const dataAt = (dword: number): number => event.timeline.wave.read(file, STAGING[file].data + dword, access.lane);
  const shift = 8 * (byte & 3);
  let value: number | undefined;
  if (kind === "store") value = (dataAt(byte >> 2) >>> shift) | (shift && dataAt((byte >> 2) + 1) << (32 - shift));
  return { event, mask, value, scope: event.role.scope, wasObserved: false };
}
