import { combineWaits, EMPTY_WAIT, type Wait, waitFor } from "../../../isa/counters/index.js";
import { withKindsOf } from "../../../isa/finding.js";
import {
  clashVerdict,
  countFor,
  inheritedClash,
  isStrict,
  mainClash,
  roleOfPending,
} from "../../../isa/rules/in-flight.js";
import type { PathStep } from "../../code/paths.js";
import type { Conflict } from "../../code/scoreboard.js";
import type { Site } from "../../code/site.js";
import { trackOf } from "../../state/in-flight.js";
import { intersect, isEmpty, type Lanes, unite } from "../../state/lanes.js";
import { pendingRun, type Run } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";
import { lanesInConflict } from "./lanes-in-flight.js";

type RealConflict = Conflict & { readonly lanes: Lanes };

/** `missing-wait` and `overwrite-in-flight` for registers. `direct-loads.ts` does the same for LDS. */
export class InFlight implements Check {
  constructor(private readonly view: View) {}

  suspectStep(wave: Wave, site: Site, { conflicts }: PathStep): Wait | undefined {
    const real = conflicts
      .map((conflict) => ({ ...this.attributed(wave, site, conflict), lanes: lanesInConflict(wave, site, conflict) }))
      .filter(({ lanes }) => !isEmpty(lanes));
    if (real.length === 0) return undefined;
    this.report(wave, site, real);
    // A wait that only `--strict` asks for is not taken as made, since it could hide a graver fault.
    const grave = real.filter((conflict) => !isStrict(conflict));
    return grave.length > 0 ? this.weakestWait(grave) : undefined;
  }

  private attributed(wave: Wave, site: Site, conflict: Conflict): Conflict {
    const { code } = this.view;
    const isFromCaller =
      code.functionAt(conflict.pending.site.address)?.address !== code.functionAt(site.address)?.address;
    return wave.calls.length > 0 && isFromCaller ? inheritedClash(conflict) : conflict;
  }

  private readonly countOf = (conflict: Conflict): number =>
    countFor(conflict, conflict.pending.event, conflict.pending.younger, this.view.target);

  private weakestWait(conflicts: readonly Conflict[]): Wait {
    const waits = conflicts.map((conflict) => waitFor(conflict.pending.event.counter, this.countOf(conflict)));
    return waits.reduce(combineWaits, EMPTY_WAIT);
  }

  private report(wave: Wave, site: Site, conflicts: readonly RealConflict[]): void {
    const main = mainClash(conflicts, this.countOf);
    const alike = conflicts.filter(({ kind }) => kind === main.kind).reverse();
    const runs = new Map<number, Run>();
    for (const { site, event, younger } of [main, ...alike].map(({ pending }) => pending))
      if (!runs.has(site.address)) runs.set(site.address, pendingRun(wave, site.address, trackOf(event), younger));
    const lanes = alike.map((conflict) => conflict.lanes).reduce(unite);
    this.view.findings.report(wave, {
      ...withKindsOf(clashVerdict(main, this.weakestWait(conflicts), this.view.target), conflicts),
      address: site.address,
      related: [...runs.values()].map((run) => ({ role: roleOfPending(main), ...run })),
      lanes: main.use?.file === "vector" ? intersect(lanes, wave.allLanes) : undefined,
    });
  }
}
