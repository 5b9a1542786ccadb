import { LOAD_COUNTER, loadsIntoLds, Stream, waitFor } from "../../../isa/counters/index.js";
import { clashVerdict } from "../../../isa/rules/in-flight.js";
import type { LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { pendingCount, Space } from "../../state/in-flight.js";
import { Field, issuedOn } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";

interface DirectLoad {
  readonly address: number;
  /** Its number on the track of vector loads. */
  readonly number: number;
  /** The LDS offset at which each lane's bytes start. */
  readonly starts: readonly number[];
  readonly bytes: number;
  readonly lowest: number;
  readonly end: number;
}

/** The `missing-wait` rule for LDS: a wave touches bytes that its own direct load may still be filling. */
export class DirectLoads implements Check {
  private readonly byWave = new WeakMap<Wave, DirectLoad[]>();

  constructor(private readonly view: View) {}

  watches(site: Site): boolean {
    return loadsIntoLds(site.instruction);
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!(accesses.spaces & Space.lds)) return;
    const isDirectLoad = site.watchers.some((watcher) => watcher === this);
    if (!isDirectLoad && !this.byWave.has(wave)) return;
    const issued = wave.scalar(issuedOn(Stream.vectorLoad));
    const firstPending = issued - pendingCount(wave, Stream.vectorLoad, this.view.target);
    const pending = (this.byWave.get(wave) ?? []).filter(({ number }) => number >= firstPending);
    if (isDirectLoad) {
      const starts = accesses.lanes.map(({ offset }) => offset);
      const [lowest, end] = [Math.min(...starts), Math.max(...starts) + step.bytes];
      pending.push({ address: site.address, number: issued, starts, bytes: step.bytes, lowest, end });
    } else {
      this.checkOverlap(wave, site, step, accesses, pending);
    }
    if (pending.length > 0) this.byWave.set(wave, pending);
    else this.byWave.delete(wave);
    wave.setScalar(Field.ldsLimit, pending.length > 0 ? 0 : wave.scalar(Field.ldsBytes));
  }

  private checkOverlap(
    wave: Wave,
    site: Site,
    step: AccessStep,
    accesses: LaneAccesses,
    pending: readonly DirectLoad[],
  ): void {
    const touches = (load: DirectLoad, offset: number): boolean =>
      offset < load.end &&
      offset + step.bytes > load.lowest &&
      load.starts.some((start) => offset < start + load.bytes && offset + step.bytes > start);
    const load = pending.findLast((one) =>
      accesses.lanes.some(({ space, offset }) => space === Space.lds && touches(one, offset)),
    );
    if (!load) return;
    const { findings, target } = this.view;
    const wait = waitFor(LOAD_COUNTER, wave.scalar(issuedOn(Stream.vectorLoad)) - 1 - load.number);
    findings.report(wave, {
      ...clashVerdict({ kind: "direct-load-bytes" }, wait, target),
      address: site.address,
      related: [{ role: "load", address: load.address }],
      lanes: accesses.lanesWhere(({ offset }) => touches(load, offset)),
    });
    this.view.paths.assumeWait(wave, wait);
  }
}
