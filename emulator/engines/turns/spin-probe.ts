import { limitReached } from "../../../isa/errors.js";
import type { Group } from "../../state/group.js";
import type { Wave } from "../../state/wave.js";
import type { Interpreter } from "../interpreter/interpreter.js";
import type { Machine } from "../machine.js";
import { LONGEST_SPIN_LOOP, SpinWatch } from "./spin-watch.js";

/** How many barriers a group gets through before it is suspected: at first, and once some group has been seen to spin. */
const MANY_BARRIERS = 1 << 12;
const FEW_BARRIERS = 16;

/**
 * Runs waves round their loop and tells whether they came back unchanged, with memory unchanged too. Such waves can
 * sleep until another stores something.
 */
export class SpinProbe {
  private readonly sleeping = new WeakSet<Group>();
  private suspectBarriers = MANY_BARRIERS;

  constructor(
    private readonly machine: Machine,
    private readonly interpreter: Interpreter,
  ) {}

  /** Waves whose loop holds a barrier can only go round it together. */
  suspects(group: Group): boolean {
    return group.barriersReleased >= this.suspectBarriers || this.sleeping.has(group);
  }

  findsGroupSpin(group: Group): boolean {
    const spins = this.findsSpin(group.waves.filter(({ status }) => status !== "ended"));
    if (spins) this.sleeping.add(group);
    else this.sleeping.delete(group);
    this.suspectBarriers = spins ? FEW_BARRIERS : Math.max(this.suspectBarriers, 2 * group.barriersReleased);
    return spins;
  }

  /** Wakes the waves, and puts them back to sleep if they all spin. */
  findsSpin(waves: readonly Wave[]): boolean {
    for (const wave of waves) if (wave.status === "spinning") wave.status = "ready";
    if (!this.runTwoTrips(waves)) return false;
    for (const wave of waves) if (wave.status === "ready") wave.status = "spinning";
    return true;
  }

  private runTwoTrips(waves: readonly Wave[]): boolean {
    const { machine, interpreter } = this;
    const { changes } = interpreter.transfer;
    const watch = new SpinWatch(waves);
    // At worst, barriers let only one wave run in each round.
    for (let round = 0; round < 2 * LONGEST_SPIN_LOOP * waves.length; round++) {
      for (const wave of waves) {
        if (wave.status !== "ready") continue;
        const site = machine.sites.siteFor(wave);
        interpreter.step(wave, site);
        const verdict = changes === interpreter.transfer.changes ? watch.saw(wave, site) : "progressing";
        if (verdict === "endless") throw endlessLoop(machine, wave);
        if (verdict) return verdict === "waiting";
      }
    }
    return false;
  }
}

export function endlessLoop({ locator }: Machine, { spinsAt }: Wave): Error {
  return limitReached(
    `${locator.describe(spinsAt)} (${locator.textAt(spinsAt)}): the wave is in a loop that never ends, so it would pass any limit on instructions`,
  );
}
