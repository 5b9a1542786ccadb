import { ASYNC_COUNTER, hasCounter, Stream, waitFor } from "../../../isa/counters/index.js";
import { clashVerdict, isStrict, roleOfPending } from "../../../isa/rules/in-flight.js";
import { type LdsUse, ldsClash } from "../../../isa/rules/lds-copies.js";
import { BARRIER_BYTES } from "../../../isa/semantics/memory/lds-barriers.js";
import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { counterOfTrack, Space } from "../../state/in-flight.js";
import { isEmpty, type Lanes } from "../../state/lanes.js";
import { pendingRun } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { arrivalTrackOf, type LoggedAccess, ldsEventOf, pendingInLds, tracksMetBy } from "../lds-log.js";
import { codeFrom, decidesBranch } from "../races/nearby-code.js";
import type { MemoryView } from "../view.js";
import { Arrivals } from "./arrivals.js";

const LONGEST_WAY_TO_BRANCH = 32;

/**
 * The `missing-wait` rule for LDS: a wave touches bytes that one of its own copies may still be filling or reading, or
 * starts a copy that can overtake its access to them. The log's test brings such an access to the interpreter.
 */
export class DirectLoads implements Check {
  readonly testsRounds = true;
  private readonly arrivals = new Arrivals();

  constructor(private readonly view: MemoryView) {}

  startLaunch(): void {
    this.arrivals.clear();
  }

  watches(site: Site): boolean {
    return site.steps.accesses.some((step) => arrivalTrackOf(site, step) !== undefined) || this.mayAwaitArrival(site);
  }

  /** Translated code does not show what it finds at a barrier. */
  private mayAwaitArrival({ address, instruction, steps }: Site): boolean {
    const { view } = this;
    const readsBarrier = ({ kind, space, bytes }: AccessStep): boolean =>
      kind !== "store" && (space === "lds" || space === "flat") && bytes <= BARRIER_BYTES;
    if (!view.logsLds || !hasCounter(ASYNC_COUNTER, view.target) || !steps.accesses.some(readsBarrier)) return false;
    const following = [...codeFrom(view, address, LONGEST_WAY_TO_BRANCH)].slice(1).map((one) => one.instruction);
    return decidesBranch(instruction, following, view);
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!this.view.logsLds || !(accesses.spaces & Space.lds)) return;
    const arrivalTrack = arrivalTrackOf(site, step);
    if (arrivalTrack !== undefined) {
      this.arrivals.note(wave, arrivalTrack, accesses);
      return;
    }
    if (step.kind !== "store" && site.writes.length > 0) this.arrivals.read(wave, accesses);
    const use = { event: ldsEventOf(site), writes: step.kind !== "load" };
    for (const track of tracksMetBy(this.view, use)) this.judge(wave, site, use, accesses, track);
  }

  private judge(wave: Wave, site: Site, use: LdsUse, accesses: LaneAccesses, track: number): void {
    const { findings, target, paths, strict } = this.view;
    for (const pending of pendingInLds(this.view, wave, track)) {
      const clash = ldsClash({ event: ldsEventOf(pending.site), writes: pending.writes }, use);
      if (!clash || (isStrict(clash) && !strict)) continue;
      const lanes = lanesOver(pending, accesses);
      if (isEmpty(lanes)) continue;
      if (track !== Stream.lds && this.arrivals.completes(wave, track, pending.younger)) return;
      const wait = waitFor(counterOfTrack(track), pending.younger);
      findings.report(wave, {
        ...clashVerdict(clash, wait, target),
        address: site.address,
        related: [{ role: roleOfPending(clash), ...pendingRun(wave, pending.site.address, track, pending.younger) }],
        lanes: site.instruction.format === "tensor" ? undefined : lanes,
      });
      if (!isStrict(clash)) paths.assumeWait(wave, wait);
      return;
    }
  }
}

function lanesOver(pending: LoggedAccess, accesses: LaneAccesses): Lanes {
  return accesses.lanesWhere(({ space, host, bytesInside }: LaneAccess): boolean => {
    const meets = ([start, end]: readonly number[]): boolean => host < end && host + bytesInside > start;
    return space === Space.lds && bytesInside > 0 && meets(pending.hull) && pending.stretches().some(meets);
  });
}
