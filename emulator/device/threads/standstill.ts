import { Restart } from "../../checks/hints.js";
import type { Standing } from "../../engines/runner.js";

const PATIENCE_MILLISECONDS = 500;

/** A thread whose waves all wait cannot tell whether another will release them. In the end, one thread must decide. */
export class StandstillTimer {
  private since: number | undefined;

  note(standing: Standing): void {
    if (standing !== "stuck") this.since = undefined;
    else if (this.since === undefined) this.since = performance.now();
    else if (performance.now() - this.since > PATIENCE_MILLISECONDS) throw new Restart({ oneThread: true });
  }
}
