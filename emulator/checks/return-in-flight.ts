import { combineWaits, countersOf, STORE_COUNTER, waitFor } from "../../isa/counters/index.js";
import type { Machine } from "../machine.js";
import { applyWait } from "../path/in-flight.js";
import type { Pending } from "../path/scoreboard.js";
import type { Site } from "../program/site.js";
import { isEmpty } from "../state/lanes.js";
import { Field } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";
import { fixFor, lanesInFlight } from "./in-flight-conflicts.js";

/** A function returns while a counter other than the store counter may not be zero. */
export class ReturnInFlight implements Check {
  constructor(private readonly machine: Machine) {}

  return(wave: Wave, site: Site): void {
    const { paths, target, findings } = this.machine;
    const state = paths.stateOf(wave);
    if (state.scoreboard.length === 0) return;
    const owed = state.scoreboard.filter((pending) => isOwed(wave, pending));
    if (owed.length === 0) return;
    const counters = [...new Set(owed.map(({ event }) => event.counter))];
    const names = counters.map((counter) => countersOf(target)[counter].name).join(" and ");
    const wait = counters.map((counter) => waitFor(counter, 0)).reduce(combineWaits);
    const youngest = counters.flatMap((counter) => owed.findLast(({ event }) => event.counter === counter) ?? []);
    findings.report(wave, {
      rule: "return-in-flight",
      address: site.address,
      message: `the function returns while ${names} may not be zero`,
      related: youngest.map((pending) => ({ role: "pending", address: pending.site.address })),
      fix: fixFor(wait, target),
    });
    // The caller relies on the ABI, so what it reads next is not a further fault.
    applyWait(wave, wait);
    wave.setScalar(Field.pathState, paths.afterWait(state, wait).id);
  }
}

/** Whether a function must wait for an operation before it returns, if any of its lanes is in flight. */
export function mayBeOwed({ event, site }: Pending): boolean {
  if (event.counter === STORE_COUNTER || event.cache === "invalidate") return false;
  // That message is `dealloc-in-callee`, and a wait would not mend it.
  return site.operation.control?.kind !== "release-vgprs";
}

export function isOwed(wave: Wave, pending: Pending): boolean {
  return mayBeOwed(pending) && (pending.site.instruction.format !== "flat" || !isEmpty(lanesInFlight(wave, pending)));
}
