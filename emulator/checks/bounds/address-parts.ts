import type { LaneAccesses } from "../../code/lane-accesses.js";
import { QuickTest } from "../../code/quick-test.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { hasLane, isEmpty } from "../../state/lanes.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";

/** An address is split into parts in a way that the target does not add up. The access then goes where it was meant to. */
export class AddressParts implements Check {
  /** In the order of `Site.addressFaults`. */
  private readonly tests = new Map<Site, QuickTest[]>();

  constructor(private readonly view: View) {}

  quickTestsOf(site: Site): QuickTest[] {
    const tests = site.addressFaults.map(({ when }) => new QuickTest(when));
    if (tests.length > 0) this.tests.set(site, tests);
    return tests;
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    for (const [index, test] of this.tests.get(site)?.entries() ?? []) {
      const astray = test.lanesIn(wave);
      const lanes = accesses.lanesWhere(({ lane }) => hasLane(astray, lane));
      if (isEmpty(lanes)) continue;
      accesses.isExplained = true;
      if (step !== site.steps.accesses[0]) return;
      this.view.findings.report(wave, {
        ...site.addressFaults[index].verdict,
        address: site.address,
        lanes: step.file === "vector" ? lanes : undefined,
      });
      return;
    }
  }
}
