import { availableParallelism } from "node:os";
import type { Hints } from "../hints.js";
import type { Job, RunOptions } from "../job.js";
import { groupCount } from "../launch/memory-plan.js";

/** A worker takes about this long to start and to translate the code for itself. */
const WORKER_WARM_UP_MILLISECONDS = 250;
/** The pace of a run is not known until its hot code is translated. */
const FIRST_LOOK_MILLISECONDS = 80;
const MOST_THREADS = 64;

/** How many threads an attempt may use. A shader's launch state is made by functions, which cannot be sent to a worker. */
export function threadsFor({ dispatches }: Job, { engine, threads }: RunOptions, hints: Hints): number {
  if (hints.oneThread || engine === "cycle" || dispatches.some(({ shader }) => shader)) return 1;
  return Math.min(threads ?? availableParallelism(), Math.max(...dispatches.map(groupCount)), MOST_THREADS);
}

/** Tells when workers would gain, from the pace of the main thread. */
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
