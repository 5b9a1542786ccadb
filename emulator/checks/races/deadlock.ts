import type { Group } from "../../state/group.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";

/** Every unfinished wave waits at a barrier, or spins on memory that no wave will change. */
export class Deadlock implements Check {
  constructor(private readonly view: View) {}

  standstill(groups: readonly Group[]): void {
    const blocked = groups.flatMap(({ waves }) => waves).filter(({ status }) => status !== "ended");
    // A spinning wave is what keeps the others at their barrier.
    const culprit = blocked.find(({ status }) => status === "spinning") ?? blocked[0];
    const elsewhere = new Set(
      blocked.map(({ blockedAt }) => blockedAt).filter((address) => address !== culprit.blockedAt),
    );
    const signalled = culprit.barriersSignalled > culprit.barriersPassed;
    const barrier = signalled ? "another wave never signals" : "it has not signalled";
    for (const wave of blocked.filter(({ blockedAt }) => blockedAt === culprit.blockedAt)) {
      this.view.findings.report(wave, {
        rule: "deadlock",
        kind: wave.status === "spinning" ? "endless-spin" : "blocked-at-barrier",
        address: wave.blockedAt,
        message:
          wave.status === "spinning"
            ? "the wave spins on a value that no unfinished wave can change"
            : `the wave waits at a barrier that ${barrier}`,
        related: [...elsewhere].map((address) => ({ role: "also blocked", address })),
      });
    }
  }
}
