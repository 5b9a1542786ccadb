import type { Control } from "../../../isa/semantics/operation.js";
import { forEachExported } from "../../code/exports.js";
import type { LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import type { Region } from "../../memory/address-space.js";
import type { Group } from "../../state/group.js";
import { Space, trackOf } from "../../state/in-flight.js";
import { completedOn, issuedOn } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { MemoryView } from "../view.js";

// When only some work-groups run, this finds the bytes whose final value those groups alone decide. In code with no
// race, a group deals with others only through atomics and accesses that bypass the caches. So a plain store is final,
// unless the group has heard from others before it, or may go on to hand it over to them.

/** The marks in the `decided` shadow. Once shared, a byte stays so. */
export const Decided = { unwritten: 0, stored: 1, shared: 2 } as const;

/** Heap addresses in the shadow. */
interface Stretch {
  readonly start: number;
  end: number;
}

interface Store {
  readonly wave: Wave;
  /** Its place among the wave's operations, and how many barriers had been released before it. */
  readonly track: number;
  readonly number: number;
  readonly barriers: number;
  readonly stretches: readonly Stretch[];
}

interface Dealings {
  hasHeard: boolean;
  /** The plain stores that have not been handed over. */
  stores: Store[];
}

const reachesGlobal = ({ space }: AccessStep): boolean => space !== "lds" && space !== "scratch";
const meetsOthers = ({ kind, coherent }: AccessStep): boolean => kind === "atomic" || coherent;

/** A release waits for the wave's own stores, and a barrier brings in those of the other waves. */
function isHandedOver({ wave, track, number, barriers }: Store, releaser: Wave): boolean {
  if (barriers < releaser.group.barriersReleased) return true;
  return wave === releaser && wave.scalar(completedOn(track)) > number;
}

export class DecidedBytes implements Check {
  private readonly dealings = new WeakMap<Group, Dealings>();

  constructor(private readonly view: MemoryView) {}

  watches({ steps }: Site): boolean {
    return steps.accesses.some((step) => reachesGlobal(step) && (step.kind !== "load" || meetsOthers(step)));
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!(accesses.spaces & Space.global) || (step.kind === "load" && !step.coherent)) return;
    const dealings = this.dealingsOf(wave);
    if (step.kind !== "load") {
      const stretches = this.stretchesOf(accesses);
      this.mark(stretches, meetsOthers(step) || dealings.hasHeard ? Decided.shared : Decided.stored);
      if (meetsOthers(step)) this.handOver(dealings, wave);
      else if (!dealings.hasHeard) dealings.stores.push(storeOf(wave, site, stretches));
    }
    dealings.hasHeard ||= meetsOthers(step) && step.kind !== "store" && site.writes.length > 0;
  }

  control(wave: Wave, _site: Site, control: Control): void {
    if (control.kind !== "export") return;
    const mark = this.dealingsOf(wave).hasHeard ? Decided.shared : Decided.stored;
    forEachExported(this.view.launch, wave, control, (region, offset) =>
      this.mark([this.stretchAt(region, region.host + offset, 4)], mark),
    );
  }

  private dealingsOf({ group }: Wave): Dealings {
    const dealings = this.dealings.get(group) ?? { hasHeard: false, stores: [] };
    this.dealings.set(group, dealings);
    return dealings;
  }

  private handOver(dealings: Dealings, releaser: Wave): void {
    const kept: Store[] = [];
    for (const store of dealings.stores) {
      if (isHandedOver(store, releaser)) this.mark(store.stretches, Decided.shared);
      else kept.push(store);
    }
    dealings.stores = kept;
  }

  private stretchAt(region: Region, host: number, bytes: number): Stretch {
    const start = host + this.view.shadows.need(region, "decided");
    return { start, end: start + bytes };
  }

  private stretchesOf({ lanes }: LaneAccesses): Stretch[] {
    const stretches: Stretch[] = [];
    for (const { space, region, host, bytesInside } of lanes) {
      if (space !== Space.global || !region || bytesInside === 0) continue;
      const [last, next] = [stretches.at(-1), this.stretchAt(region, host, bytesInside)];
      if (last?.end === next.start) last.end = next.end;
      else stretches.push(next);
    }
    return stretches;
  }

  private mark(stretches: readonly Stretch[], mark: number): void {
    const { bytes } = this.view.heap;
    for (const { start, end } of stretches) {
      for (let at = start; at < end; at++) if (bytes[at] < mark) bytes[at] = mark;
    }
  }
}

function storeOf(wave: Wave, { events }: Site, stretches: readonly Stretch[]): Store {
  const event = events.find(({ memory }) => memory === "vector");
  const track = (event && trackOf(event)) ?? 0;
  // A scalar store has no track, so it counts as complete at once.
  const number = event ? wave.scalar(issuedOn(track)) : -1;
  return { wave, track, number, barriers: wave.group.barriersReleased, stretches };
}
