import { isOwedAtReturn, pendingAtReturn } from "../../../isa/rules/call-abi.js";
import type { Pending } from "../../code/scoreboard.js";
import type { Site } from "../../code/site.js";
import { isEmpty } from "../../state/lanes.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { StandIns } from "../stand-ins.js";
import type { View } from "../view.js";
import { lanesInFlight } from "./lanes-in-flight.js";

/** A function returns while a counter other than the store counter may not be zero. */
export class ReturnInFlight implements Check {
  readonly standIns: StandIns = {
    call: { mayReturnIn: ({ scoreboard }) => !scoreboard.some(({ event }) => isOwedAtReturn(event)) },
  };

  constructor(private readonly view: View) {}

  return(wave: Wave, site: Site): void {
    const { paths, target, findings } = this.view;
    const state = paths.stateOf(wave);
    if (state.scoreboard.length === 0) return;
    const owed = state.scoreboard.filter((pending) => isOwed(wave, pending));
    if (owed.length === 0) return;
    const { wait, ...found } = pendingAtReturn(
      owed.map(({ event }) => event),
      target,
    );
    const youngestByCounter = new Map(owed.map((pending) => [pending.event.counter, pending.site.address]));
    const related = [...youngestByCounter.values()].map((address) => ({ role: "pending", address }));
    findings.report(wave, { ...found, address: site.address, related });
    // The caller relies on the ABI, so what it reads next is not a further fault.
    paths.assumeWait(wave, wait);
  }
}

export function isOwed(wave: Wave, pending: Pending): boolean {
  if (!isOwedAtReturn(pending.event)) return false;
  return pending.site.instruction.format !== "flat" || !isEmpty(lanesInFlight(wave, pending));
}
