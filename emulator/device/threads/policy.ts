import { availableParallelism } from "node:os";
import type { Hints } from "../../checks/hints.js";
import { type Dispatch, groupCount } from "../../state/dispatch.js";
import type { Settings } from "../options.js";
import { MOST_THREADS } from "./board.js";

/** A worker takes about this long to start and to translate the code for itself. */
const WORKER_WARM_UP_MILLISECONDS = 250;
/** The pace of a run is not known until its hot code is translated. */
const FIRST_LOOK_MILLISECONDS = 80;
/** A launch that is shorter gains nothing even from workers that are warm. */
const SHORTEST_SHARED_MILLISECONDS = 4;

/** How many threads an attempt may use. A shader's launch state is made by functions, which cannot be sent to a worker. */
export function threadsFor(dispatch: Dispatch, { engine, threads }: Settings, hints: Hints): number {
  if (hints.oneThread || engine === "cycle" || dispatch.shader || dispatch.cooperation) return 1;
  return Math.min(threads ?? availableParallelism(), groupCount(dispatch), MOST_THREADS);
}

/** Tells when workers would gain from the start, from the earlier launches of a kernel. */
export class Pace {
  private milliseconds = 0;
  private millisecondsPerGroup = 0;

  /** Takes what the main thread did. */
  note(groups: number, milliseconds: number): void {
    this.milliseconds += milliseconds;
    if (groups > 0) this.millisecondsPerGroup = milliseconds / groups;
  }

  workersWouldGain(groups: number): boolean {
    const isWorthWarmingUp = this.milliseconds > 2 * WORKER_WARM_UP_MILLISECONDS;
    return isWorthWarmingUp && groups * this.millisecondsPerGroup > SHORTEST_SHARED_MILLISECONDS;
  }
}

/** Tells the same during a launch, from how fast the main thread gets on. */
export class Forecast {
  private since = performance.now();
  private groupsBefore = 0;

  workersWouldGain(groupsDone: number, groupsLeft: number): boolean {
    if (groupsDone === 0 || groupsLeft === 0) return false;

    const elapsed = performance.now() - this.since;
    if (elapsed < FIRST_LOOK_MILLISECONDS || groupsDone === this.groupsBefore) return false;
    const isWarm = this.groupsBefore > 0;
    const expected = (elapsed / (groupsDone - this.groupsBefore)) * groupsLeft;
    this.since += elapsed;
    this.groupsBefore = groupsDone;
    return isWarm && expected > 2 * WORKER_WARM_UP_MILLISECONDS;
  }
}
