import type { Runner } from "../runner.js";
import { Lookout } from "../turns/lookout.js";
import type { PollWatch } from "../turns/poll-watch.js";
import type { MemoryIssue } from "./memory-issue.js";

/** Short waits are usual among the groups of a batch. To step in for them would only blur the timing. */
const WAITS_IGNORED = 3;
const DOUBLINGS_PER_WAIT = 3;

/** Finds out when waves wait for a group that has not started, or can never end. Under a clock they go on polling. */
export class StandstillDetector {
  private readonly lookout: Lookout;
  private hasLongWait = false;
  private doublings = 0;

  constructor(
    polls: PollWatch,
    private readonly memory: Pick<MemoryIssue, "stores" | "staleLines">,
  ) {
    this.lookout = new Lookout(polls);
    polls.onWait = (_wave, { isBeyondGroup }, times) => {
      this.hasLongWait ||= times > WAITS_IGNORED;
      if (isBeyondGroup) this.doublings = Math.max(this.doublings, DOUBLINGS_PER_WAIT * (times - WAITS_IGNORED));
    };
  }

  /** When a group comes or goes. */
  noteProgress(instructions: number): void {
    this.lookout.noteProgress(instructions);
  }

  /** How often the resident groups should be doubled now, so that no wait runs out for want of a group. */
  takeDoublings(): number {
    const { doublings } = this;
    this.doublings = 0;
    return doublings;
  }

  /** Between instructions. Tells whether no resident wave can end. */
  finds(runner: Pick<Runner, "resident" | "instructions">): boolean {
    const isDue = this.lookout.isDue(runner.instructions);
    const { stores, staleLines } = this.memory;
    // A wave may be waiting for a store that is held back.
    if (isDue || this.hasLongWait) {
      stores.landAll();
      staleLines?.evictAll();
    }
    this.hasLongWait = false;
    if (!isDue) return false;
    staleLines?.showStuckWords(runner.resident.flatMap(({ waves }) => waves));
    const isStuck = this.lookout.look(runner.resident, runner.instructions) !== undefined;
    staleLines?.showFinal();
    return isStuck;
  }
}
