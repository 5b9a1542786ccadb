import { LOAD_COUNTER, loadsIntoLds, Stream, waitFor } from "../../../isa/counters/index.js";
import { clashVerdict } from "../../../isa/rules/in-flight.js";
import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { Space } from "../../state/in-flight.js";
import { isEmpty, listLanes } from "../../state/lanes.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { pendingInLds } from "../lds-log.js";
import type { MemoryView } from "../view.js";

/**
 * The `missing-wait` rule for LDS: a wave touches bytes that its own direct load may still be filling. The log's test
 * brings such an access to the interpreter.
 */
export class DirectLoads implements Check {
  constructor(private readonly view: MemoryView) {}

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    const { logsLds, findings, target, paths } = this.view;
    if (!logsLds || !(accesses.spaces & Space.lds) || loadsIntoLds(site.instruction)) return;
    for (const load of pendingInLds(this.view, wave, Stream.vectorLoad) ?? []) {
      const starts = listLanes(load.lanes).map((lane) => wave.words[(load.hosts >>> 2) + lane] >>> 0);
      const [lowest, end] = [Math.min(...starts), Math.max(...starts) + load.step.bytes];
      const overlaps = ({ space, host }: LaneAccess): boolean =>
        space === Space.lds &&
        host < end &&
        host + step.bytes > lowest &&
        starts.some((start) => host < start + load.step.bytes && host + step.bytes > start);
      const lanes = accesses.lanesWhere(overlaps);
      if (isEmpty(lanes)) continue;
      const wait = waitFor(LOAD_COUNTER, load.younger);
      findings.report(wave, {
        ...clashVerdict({ kind: "direct-load-bytes" }, wait, target),
        address: site.address,
        related: [{ role: "load", address: load.site.address }],
        lanes,
      });
      paths.assumeWait(wave, wait);
      return;
    }
  }
}
