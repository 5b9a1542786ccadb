import { setImmediate as nextTick } from "node:timers/promises";
import { limitReached, WavesanError } from "../isa/errors.js";
import { Restart } from "./hints.js";
import type { Job, RunOptions } from "./job.js";
import type { Machine } from "./machine.js";
import type { RunnerFactory } from "./runners.js";
import { type Runner, SLICE } from "./scheduler.js";
import { Board } from "./threads/board.js";
import type { Crew } from "./threads/crew.js";
import { type Share, shareOf, type WorkerReport } from "./threads/messages.js";
import { Forecast } from "./threads/policy.js";
import { StandstillTimer } from "./threads/standstill.js";

/** How often the event loop gets a turn, for progress and Ctrl-C. */
const YIELD_MILLISECONDS = 100;

/** One dispatch. The main thread starts on it alone, and calls in workers if it turns out to be long. */
export class DispatchRun {
  readonly runner: Runner;
  private readonly board: Board;
  private crew: Crew | undefined;
  private reports: WorkerReport[] = [];

  constructor(
    private readonly machine: Machine,
    private readonly job: Job,
    /** Its limit on instructions is what is left for this dispatch. */
    private readonly options: RunOptions,
    createRunner: RunnerFactory,
  ) {
    this.board = Board.create(machine.dispatch, machine.plan.threads);
    this.runner = createRunner(machine, this.board.nextGroup, options);
  }

  /** What each thread did, however the run ended. */
  get shares(): Share[] {
    return [shareOf(this.machine, this.runner), ...this.reports];
  }

  /** Tells whether every wave ended. */
  async run(onProgress: (groupsDone: number, instructions: number) => void): Promise<boolean> {
    let finished = false;
    try {
      finished = await this.drive(onProgress);
    } finally {
      if (!finished) this.board.stop();
      this.reports = await this.dismissCrew();
    }
    for (const { restart, error } of this.reports) {
      if (restart) throw new Restart(restart);
      if (error) throw new WavesanError(error.kind, error.message);
    }
    // One thread finds the instruction at which the limit falls.
    const instructions = this.reports.reduce((total, report) => total + report.instructions, this.runner.instructions);
    if (instructions > this.options.maxInstructions) throw new Restart({ oneThread: true });
    return finished && !this.board.isStopped;
  }

  private async dismissCrew(): Promise<WorkerReport[]> {
    const stop = (): void => this.board.stop();
    this.options.signal?.addEventListener("abort", stop);
    const reports = (await this.crew?.dismiss()) ?? [];
    this.options.signal?.removeEventListener("abort", stop);
    return reports;
  }

  private async drive(onProgress: (groupsDone: number, instructions: number) => void): Promise<boolean> {
    const { runner, board, options } = this;
    const [forecast, timer] = [new Forecast(), new StandstillTimer()];
    if (options.threads !== undefined) await this.callCrew();
    let lastYield = performance.now();
    while (!options.signal?.aborted && !board.isStopped) {
      const standing = runner.advance(SLICE, options.maxInstructions);
      if (standing === "finished") return true;
      if (this.crew) timer.note(standing);
      else if (standing === "stuck") return this.reportStandstill();
      else if (forecast.workersWouldGain(runner.groupsDone, board.groupsLeft)) await this.callCrew();
      if (performance.now() - lastYield < YIELD_MILLISECONDS) continue;
      onProgress(runner.groupsDone + board.groupsDone, runner.instructions);
      await nextTick();
      lastYield = performance.now();
    }
    return false;
  }

  private async callCrew(): Promise<void> {
    const { machine, job, board, options } = this;
    if (machine.plan.threads === 1) return;
    const { Crew } = await import("./threads/crew.js");
    this.crew = new Crew(machine, job, board, options);
  }

  private reportStandstill(): false {
    const { checks, rules, locator, plan } = this.machine;
    const { resident } = this.runner;
    // One thread has room for more groups, and the waves may be waiting for one of those.
    if (plan.threads > 1 && this.board.groupsLeft > 0) throw new Restart({ oneThread: true });
    for (const check of checks.standstill) check.standstill(resident);
    if (rules.has("deadlock")) return false;
    const blocked = resident.flatMap(({ waves }) => waves).find(({ status }) => status !== "ended");
    throw limitReached(
      `${locator.describe(blocked?.blockedAt ?? 0)}: every unfinished wave is blocked, so the run would never end`,
    );
  }
}
