import { type Contests, hasContests, noContests, uniteContests } from "../checks/contests.js";
import { mergeFindings } from "../checks/finding-log.js";
import { type Hints, habitsIn, NO_HINTS } from "../checks/hints.js";
import type { LaunchParameters } from "../code/launch-parameters.js";
import { UNCHECKED_HEAP } from "../services/device-heap.js";
import { Services } from "../services/services.js";
import type { Dispatch } from "../state/dispatch.js";
import { DeviceWord } from "../state/heap-map.js";
import { Attempt } from "./attempt.js";
import type { Shift } from "./core.js";
import type { Device } from "./device.js";
import type { LoadedCode } from "./loaded-code.js";
import type { Controls, Footprints } from "./options.js";
import { errorOf, type Failure, type LaunchOutcome } from "./outcome.js";

/** A racy program may take another path each time. After this many attempts found new blocks, their whole regions are judged. */
const MOST_ATTEMPTS_AT_RACES = 4;

/** One kernel on one grid. It makes as many attempts as its checks need (see `hints.ts`), and only the last one shows. */
export class Launch {
  /** Those of the latest attempt. */
  hints: Hints;
  private attemptsAtRaces = 0;
  private hasMadeRoom = false;

  constructor(
    readonly device: Device,
    readonly code: LoadedCode,
    readonly parameters: LaunchParameters,
  ) {
    this.hints = { ...NO_HINTS, ...code.experienceOf(parameters.dispatch.kernel).habits };
  }

  async run(controls: Controls): Promise<LaunchOutcome> {
    const { code } = this;
    const { undo, touchMaps } = this.device.memory;
    const { deviceHeap } = this.device.runtime;
    const logs = [undo, deviceHeap];
    const start = performance.now();
    for (;;) {
      const { failure, newlyContested, stats, ...outcome } = await new Attempt(this, controls).run();
      const footprints = touchMaps.take();
      const hints =
        this.lessonOf(failure) ??
        (controls.signal?.aborted
          ? undefined
          : (this.lessonOfRaces(newlyContested) ?? this.lessonOfReview(controls, footprints)));
      if (hints) {
        for (const log of logs) log?.rollBack();
        this.hints = { ...this.hints, ...hints };
        continue;
      }
      controls.beforeCommit?.({ ...outcome, footprints });
      const notes = deviceHeap?.isUsedByAttempt ? [UNCHECKED_HEAP] : undefined;
      const isTakenBack = controls.takesBack?.({ ...outcome, footprints });
      for (const log of logs) {
        if (isTakenBack) log?.rollBack();
        else log?.commit();
      }
      code.experienceOf(this.parameters.dispatch.kernel).habits = habitsIn(this.hints);
      if (outcome.findings.length > 0) code.findings = mergeFindings([...code.findings, ...outcome.findings]);
      const error = errorOf(failure);
      return { ...outcome, footprints, notes, stats: { ...stats, seconds: (performance.now() - start) / 1000 }, error };
    }
  }

  /** The same launch, on a twin of its code or with changes to its dispatch. */
  variant(code: LoadedCode, changes: Partial<Dispatch> = {}): Launch {
    const { parameters } = this;
    const launch = new Launch(this.device, code, { ...parameters, dispatch: { ...parameters.dispatch, ...changes } });
    launch.hints = this.hints;
    return launch;
  }

  /** Starts an attempt on the main thread. `run` does so, or a caller that drives the runner itself. */
  begin(threads: number, fetch?: Controls["fetch"]): Shift {
    const { memory, core, board } = this.device;
    memory.heap.words[DeviceWord.stamp]++;
    memory.heap.words[DeviceWord.hasWorkers] = 0;
    board.open(this.parameters.dispatch);
    const services = new Services(this.code.object.metadata, this.device.runtime.deviceHeap);
    const view = {
      ...this.parameters,
      hints: this.hints,
      thread: 0,
      threads,
      newlyContested: noContests(),
      fetch,
      services,
    };
    return core.begin(this.code, view, board.nextGroup);
  }

  private lessonOf(failure: Failure | undefined): Partial<Hints> | undefined {
    if (!failure) return undefined;
    if ("restart" in failure) return failure.restart;
    if (!failure.isOutOfRoom || this.hasMadeRoom) return undefined;
    this.hasMadeRoom = true;
    this.device.memory.dropTags();
    this.device.core.freeSlots(0);
    return { isFrugal: true };
  }

  private lessonOfReview({ review }: Controls, footprints: Footprints): Partial<Hints> | undefined {
    const watches = this.hints.watches.length === 0 ? review?.(footprints) : undefined;
    return watches?.length ? { watches } : undefined;
  }

  private lessonOfRaces(newlyContested: Contests): Partial<Hints> | undefined {
    if (!hasContests(newlyContested)) return undefined;
    const contested = uniteContests([this.hints.contested, newlyContested]);
    if (++this.attemptsAtRaces >= MOST_ATTEMPTS_AT_RACES)
      for (const blocks of contested.blocks.values()) blocks.fill(1);
    return { contested, oneThread: true };
  }
}
