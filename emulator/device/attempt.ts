import { limitReached } from "../../isa/errors.js";
import { type Contests, uniteContests } from "../checks/contests.js";
import { findingsOfLaunch } from "../checks/finding-log.js";
import { Restart } from "../checks/hints.js";
import { SLICE } from "../engines/runner.js";
import { groupCount } from "../state/dispatch.js";
import { DeviceWord } from "../state/heap-map.js";
import type { Shift } from "./core.js";
import type { Launch } from "./launch.js";
import type { Controls } from "./options.js";
import { type Failure, failureOf, type LaunchOutcome, type Share } from "./outcome.js";
import type { Board } from "./threads/board.js";
import type { Crew } from "./threads/crew.js";
import { Forecast, type Pace, threadsFor } from "./threads/policy.js";
import { StandstillTimer } from "./threads/standstill.js";

export interface AttemptOutcome extends Omit<LaunchOutcome, "error"> {
  readonly failure: Failure | undefined;
  readonly newlyContested: Contests;
}

/** One try at a launch. The main thread starts on it alone, and calls in workers if it turns out to be long. */
export class Attempt {
  private readonly board: Board;
  private readonly threads: number;
  private readonly pace: Pace;
  private crew: Crew | undefined;

  constructor(
    private readonly launch: Launch,
    private readonly controls: Controls,
  ) {
    const { device, code, parameters, hints } = launch;
    this.board = device.board;
    this.threads = threadsFor(parameters.dispatch, code.settings, hints);
    this.pace = code.experienceOf(parameters.dispatch.kernel).pace;
  }

  async run(): Promise<AttemptOutcome> {
    const { board, controls } = this;
    const shift = this.launch.begin(this.threads, controls.fetch);
    const start = performance.now();
    let isFinished = false;
    let failure: Failure | undefined;
    let helpers: Share[] = [];
    try {
      isFinished = await this.drive(shift);
    } catch (thrown) {
      failure = failureOf(thrown);
    } finally {
      if (!isFinished) board.stop();
      if (this.crew) helpers = await this.crew.collect(controls.signal);
    }
    this.pace.note(shift.runner.groupsDone, performance.now() - start);

    const shares = [shift.end(isFinished), ...helpers];
    const total = (figure: "instructions" | "waves"): number => shares.reduce((sum, share) => sum + share[figure], 0);
    const [instructions, waves] = [total("instructions"), total("waves")];
    failure ??= helpers.find((share) => share.failure)?.failure;
    // One thread finds the instruction at which the limit falls.
    if (helpers.length > 0 && instructions > controls.maxInstructions) failure ??= { restart: { oneThread: true } };
    const { services } = shift.machine.launch;
    try {
      services?.printBuffered();
    } catch (thrown) {
      failure ??= failureOf(thrown);
    }
    return {
      printed: services?.printout.printed,
      findings: findingsOfLaunch(shares.flatMap(({ findings }) => findings)),
      stats: { instructions, waves, seconds: 0, cycles: shift.runner.cycles, threads: shares.length },
      recording: shift.runner.recording?.(),
      finished: !board.isStopped && !failure,
      failure,
      newlyContested: uniteContests(shares.map(({ newlyContested }) => newlyContested)),
    };
  }

  /** Tells whether the main thread ran out of work. */
  private async drive(shift: Shift): Promise<boolean> {
    const { board, controls } = this;
    const { runner } = shift;
    const { device, code, parameters } = this.launch;
    const groups = groupCount(parameters.dispatch);
    const [forecast, timer] = [new Forecast(), new StandstillTimer()];
    if (code.settings.threads !== undefined || this.pace.workersWouldGain(groups)) await this.callCrew();
    while (!controls.signal?.aborted && !board.isStopped) {
      const standing = runner.advance(SLICE, controls.maxInstructions);
      if (device.isDueToYield) {
        const groupsDone = runner.groupsDone + board.groupsDone;
        controls.onProgress?.({ groups, groupsDone, instructions: runner.instructions });
        await device.yield();
      }
      if (standing === "finished") return true;
      if (this.crew) timer.note(standing);
      else if (standing === "stuck") return this.endAtStandstill(shift);
      else if (forecast.workersWouldGain(runner.groupsDone, board.groupsLeft)) await this.callCrew();
    }
    return false;
  }

  private async callCrew(): Promise<void> {
    const { device, code, parameters, hints } = this.launch;
    if (this.threads === 1) return;
    this.crew = await device.callCrew(code.settings);
    Atomics.store(device.memory.heap.words, DeviceWord.hasWorkers, 1);
    this.crew.assign(code, { ...parameters, hints, threads: this.threads }, this.controls.maxInstructions);
  }

  private endAtStandstill(shift: Shift): false {
    // One thread has room for more groups, and the waves may be waiting for one of those.
    if (this.threads > 1 && this.board.groupsLeft > 0) throw new Restart({ oneThread: true });
    reportStandstill(shift);
    return false;
  }
}

/** No wave can go on. That is a finding, or an error if its rule is off. */
export function reportStandstill({ machine, runner: { resident } }: Shift): void {
  for (const check of machine.checks.standstill) check.standstill(resident);
  if (machine.rules.has("deadlock")) return;
  const blocked = resident.flatMap(({ waves }) => waves).find(({ status }) => status !== "ended");
  const place = machine.locator.describe(blocked?.blockedAt ?? 0);
  throw limitReached(`${place}: every unfinished wave is blocked, so the run would never end`);
}
