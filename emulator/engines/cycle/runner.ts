import type { Group } from "../../state/group.js";
import type { Wave } from "../../state/wave.js";
import type { Launcher } from "../groups/launcher.js";
import { Interpreter } from "../interpreter/interpreter.js";
import type { Machine } from "../machine.js";
import { type Completion, instructionLimitReached, PATIENCE, type Runner, type Standing } from "../runner.js";
import { PollWatch } from "../turns/poll-watch.js";
import { CompletionPolicy } from "./completion.js";
import { Dispatcher } from "./dispatcher.js";
import { type Estimate, Extrapolation } from "./extrapolation.js";
import { parametersOf } from "./family-settings.js";
import { MemoryIssue } from "./memory-issue.js";
import type { Parameters } from "./parameters.js";
import { Recorder } from "./recorder.js";
import type { Recording, RecordingRequest } from "./recording.js";
import type { TimedWave } from "./residents.js";
import { Sequencer } from "./sequencer.js";
import type { Simd } from "./simd.js";
import { StandstillDetector } from "./standstill.js";
import { planDevice } from "./units.js";

/** SIMDs take turns to run this many cycles, so none is further ahead of another. */
const WINDOW = 32;
/** A poll may be a wait for a group that has not started, so it uses up patience as fast as this many instructions. */
const POLL_WEIGHT = 1 << 12;

export interface CycleOptions {
  readonly seed: number;
  readonly completion: Completion;
  /** Replaces parameters of the model. */
  readonly timing?: Partial<Parameters>;
  readonly record?: RecordingRequest;
}

/** Each launch starts with empty caches, at cycle 0. */
export function cycleEngine(machine: Machine, launcher: Launcher, options: CycleOptions): () => CycleRunner {
  const polls = new PollWatch(machine);
  let stopObserving: (() => void) | undefined;
  return () => {
    const runner = new CycleRunner(machine, launcher, polls, options);
    stopObserving?.();
    stopObserving = machine.observe(runner.observer);
    return runner;
  };
}

/** The cycle engine: the interpreter under a clock. It deals out the work-groups itself, and runs on one thread. */
class CycleRunner implements Runner {
  instructions = 0;
  readonly observer: MemoryIssue;
  private readonly dispatcher: Dispatcher;
  private readonly sequencer: Sequencer;
  private readonly standstill: StandstillDetector;
  private readonly recorder: Recorder | undefined;
  private readonly extrapolation: Extrapolation | undefined;
  private lastCycle = 0;
  /** The end of the present window. */
  private horizon = 0;
  /** The instructions since a group last came or went. */
  private patienceUsed = 0;

  constructor(
    private readonly machine: Machine,
    launcher: Launcher,
    polls: PollWatch,
    { seed, completion, timing, record }: CycleOptions,
  ) {
    const parameters = parametersOf(machine.target.family, timing);
    const { dispatch } = machine.launch;
    const plan = planDevice(machine.target, dispatch, parameters);
    const interpreter = new Interpreter(machine);
    const policy = new CompletionPolicy(completion, seed, parameters.jitterPercent);
    const memory = new MemoryIssue(machine, interpreter, parameters, policy);
    this.observer = memory;
    this.recorder = record && new Recorder(machine, parameters, plan, record);
    this.sequencer = new Sequencer(machine, parameters, memory);
    this.dispatcher = new Dispatcher(machine, launcher, parameters, plan, this.recorder, (wave) =>
      this.sequencer.approach(wave),
    );
    this.standstill = new StandstillDetector(polls, memory);
    const sample = dispatch.largeGrid?.sample;
    this.extrapolation = sample && new Extrapolation(dispatch, sample, plan, parameters.launchLatency);
  }

  /** Of the whole grid. */
  get cycles(): number {
    return this.estimate().cycles;
  }

  get resident(): Group[] {
    return this.dispatcher.resident.map(({ group }) => group);
  }

  get waves(): number {
    return this.dispatcher.waves;
  }

  get groupsDone(): number {
    return this.dispatcher.groupsDone;
  }

  advance(instructions: number, limit: number): Standing {
    const { dispatcher } = this;
    const end = this.instructions + instructions;
    while (this.instructions < end) {
      if (dispatcher.resident.length === 0) {
        if (!dispatcher.startBatch()) return "finished";
        this.horizon = 0;
      }
      const canGoOn = this.runWindow(limit) && !this.standstill.finds(this);
      for (let doublings = this.standstill.takeDoublings(); doublings > 0; doublings--) this.admit();
      const isOverdue = this.patienceUsed > PATIENCE * dispatcher.resident.length;
      if (dispatcher.resident.length === 0 || (canGoOn && !isOverdue) || this.admit() || canGoOn) continue;
      for (const wave of this.residentWaves()) if (wave.status === "ready") wave.status = "spinning";
      return "stuck";
    }
    return "running";
  }

  recording(): Recording | undefined {
    const stranded = this.dispatcher.simds.flatMap(({ waves }) => waves);
    return this.recorder?.finish(this.estimate(), stranded);
  }

  private estimate(): Estimate {
    return this.extrapolation?.estimate(this.lastCycle, this.instructions) ?? { cycles: this.lastCycle };
  }

  private residentWaves(): Wave[] {
    return this.resident.flatMap(({ waves }) => waves);
  }

  private admit(): boolean {
    this.patienceUsed = 0;
    if (!this.dispatcher.admitWaitedFor(this.horizon)) return false;
    this.standstill.noteProgress(this.instructions);
    this.horizon = 0;
    return true;
  }

  /** Tells whether some wave may yet get further. */
  private runWindow(limit: number): boolean {
    const before = this.instructions;
    let soonest = Infinity;
    for (const simd of this.dispatcher.simds) {
      if (simd.waves.length > 0 && this.runSimd(simd, limit) && simd.pickedAt < soonest) soonest = simd.pickedAt;
    }
    // An instruction can wake a wave on a SIMD that has had its turn, so only an idle window shows what comes next.
    if (this.instructions > before) this.horizon += WINDOW;
    else if (soonest < Infinity) this.horizon = soonest + WINDOW;
    else return false;
    return true;
  }

  /** Tells whether it has a wave left that can issue after the window. */
  private runSimd(simd: Simd<TimedWave>, limit: number): boolean {
    for (let timed = this.runPlain(simd, limit); timed?.next; timed = this.runPlain(simd, limit)) {
      if (simd.pickedAt >= this.horizon) return true;
      const { wave, next } = timed;
      this.instructions++;
      this.patienceUsed += next.mayPoll ? POLL_WEIGHT : 1;
      this.sequencer.issue(timed, next);
      this.lastCycle = Math.max(this.lastCycle, timed.clock.readyAt);
      if (this.instructions > limit) throw instructionLimitReached(this.machine, wave, limit);
      if (wave.status === "ended") this.endWave(timed);
    }
    return false;
  }

  /**
   * Runs plain instructions, and gives the first wave picked that needs more. Most time is spent here, and V8 would
   * compile this loop again for each rare event that it held.
   */
  private runPlain(simd: Simd<TimedWave>, limit: number): TimedWave | undefined {
    for (;;) {
      const timed = simd.pick();
      if (!timed?.next?.isPlain || simd.pickedAt >= this.horizon) return timed;
      if (this.instructions >= limit) return timed;
      this.instructions++;
      this.patienceUsed++;
      this.sequencer.issuePlain(timed, timed.next);
      this.lastCycle = Math.max(this.lastCycle, timed.clock.readyAt);
    }
  }

  private endWave(timed: TimedWave): void {
    const { simd, group, registers } = timed;
    simd.waves.splice(simd.waves.indexOf(timed), 1);
    registers.landAll();
    if (group.group.liveWaves > 0) return;
    this.patienceUsed = 0;
    this.standstill.noteProgress(this.instructions);
    this.dispatcher.retire(group);
    this.extrapolation?.note(this.dispatcher.resident.length, group.lastArrival, this.instructions);
  }
}
