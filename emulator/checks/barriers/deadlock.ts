import { BarrierId } from "../../../isa/rules/barriers.js";
import { type Verdict, verdict } from "../../../isa/rules/kinds.js";
import type { Phase } from "../../state/counted-barrier.js";
import { COOPERATIVE_FIX } from "../../state/grid-sync.js";
import type { Group } from "../../state/group.js";
import { latestRun } from "../../state/runs.js";
import type { SyncResource } from "../../state/sync-resource.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";

function verdictAt({ barrier: { id, expected }, arrivals }: Phase): Verdict {
  const barrier = id === BarrierId.cluster ? "its cluster's barrier" : `named barrier ${id}`;
  const state = expected === 0 ? "has no count" : `has had ${arrivals.length} of its ${expected} signals`;
  return verdict("blocked-at-barrier", `the wave waits at ${barrier}, which ${state}`);
}

/** Every unfinished wave waits at a barrier or a semaphore, or spins on memory that no wave will change. */
export class Deadlock implements Check {
  constructor(private readonly view: View) {}

  standstill(groups: readonly Group[]): void {
    const blocked = groups.flatMap(({ waves }) => waves).filter(({ status }) => status !== "ended");
    // A wave that spins, or waits somewhere else, is what keeps the rest of its group at their own barrier.
    const culprit =
      blocked.find(({ status }) => status === "spinning") ??
      blocked.find(({ queuedAt, heldBy }) => queuedAt ?? heldBy) ??
      blocked[0];
    const witnesses = blocked.map((wave) => ({ role: "also blocked", ...latestRun(wave, wave.blockedAt) }));
    const places = [...new Set(witnesses.map(({ address }) => address))];
    const related = places
      .filter((place) => place !== culprit.blockedAt)
      .flatMap((place) => witnesses.find(({ address }) => address === place) ?? []);
    for (const run of witnesses.filter(({ address }) => address === culprit.blockedAt))
      this.view.findings.report(run.wave, {
        ...this.verdictOf(culprit),
        address: run.address,
        run,
        related,
        witnesses,
      });
  }

  private verdictOf(wave: Wave): Verdict {
    if (wave.status === "spinning")
      return verdict("endless-spin", "the wave spins on a value that no unfinished wave can change");
    if (wave.queuedAt) return this.verdictInGrid(wave.queuedAt);
    if (wave.heldBy) return verdictAt(wave.heldBy);
    const signalled = wave.barriersSignalled > wave.barriersPassed;
    const barrier = signalled ? "another wave never signals" : "it has not signalled";
    return verdict("blocked-at-barrier", `the wave waits at a barrier that ${barrier}`);
  }

  private verdictInGrid({ id, counter, queue }: SyncResource): Verdict {
    const waits = `the wave waits at a grid barrier or semaphore (GWS resource ${id})`;
    if (counter !== undefined)
      return verdict("blocked-in-grid", `${waits} with ${queue.length - 1} others, and no further wave comes to it`);
    const fix = id === 0 && !this.view.launch.dispatch.cooperation ? COOPERATIVE_FIX : "run ds_gws_init first";
    return verdict("not-cooperative", `${waits} that nothing has set up`, fix);
  }
}
