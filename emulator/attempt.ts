import type { InstructionSet } from "../isa/encoding/instruction-set.js";
import { WavesanError } from "../isa/errors.js";
import { resetGlobalTags } from "./checks/race-tags.js";
import type { Recording } from "./cycle/recording.js";
import { DispatchRun } from "./dispatch-run.js";
import { comparedUnsetStores, comparesUnsetBits } from "./final-state.js";
import type { LoggedFinding } from "./finding-log.js";
import { type ContestedBlocks, type Hints, Restart } from "./hints.js";
import type { Job, RunOptions } from "./job.js";
import { loadGuestMemory } from "./launch/guest-memory.js";
import { groupCount, type MemoryPlan, planMemory } from "./launch/memory-plan.js";
import { Machine } from "./machine.js";
import type { RunnerFactory } from "./runners.js";
import { Heap } from "./state/heap.js";
import { threadsFor } from "./threads/policy.js";

/** One run of a job from its first state, under one set of hints. */
export class Attempt {
  readonly plan: MemoryPlan;
  readonly heap: Heap;
  readonly findings: LoggedFinding[] = [];
  readonly executed = new Set<number>();
  readonly recordings: Recording[] = [];
  /** By dispatch: the blocks that the hints did not cover. */
  readonly newlyContested: ContestedBlocks[] = [];
  instructions = 0;
  waves = 0;
  /** The most threads that worked on one dispatch. */
  threads = 1;
  cycles: number | undefined;
  finished = false;
  error: WavesanError | undefined;
  /** That of the latest dispatch. */
  machine: Machine | undefined;
  private groupsDone = 0;

  constructor(
    private readonly job: Job,
    private readonly options: RunOptions,
    private readonly hints: Hints,
    private readonly instructionSet: InstructionSet,
    private readonly createRunner: RunnerFactory,
  ) {
    this.plan = planMemory(job, {
      threads: threadsFor(job, options, hints),
      checks: options.checks,
    });
    this.heap = Heap.ofSize(this.plan.heapBytes);
    loadGuestMemory(job, this.plan, this.heap, options.checks);
  }

  /** Throws `Restart` if a check needs other hints. */
  async run(): Promise<void> {
    try {
      for (const index of this.job.dispatches.keys()) if (!(await this.runDispatch(index))) return;
      this.restartForComparedUnset();
      this.finished = true;
    } catch (error) {
      if (!(error instanceof WavesanError)) throw error;
      this.error = error;
    }
  }

  private async runDispatch(dispatchIndex: number): Promise<boolean> {
    const { job, options, hints, instructionSet, heap, plan } = this;
    const dispatch = job.dispatches[dispatchIndex];
    const setup = {
      code: job.code,
      instructionSet,
      heap,
      plan,
      dispatch,
      dispatchIndex,
      rules: options.checks,
      strict: options.strict ?? false,
      hints,
    };
    const machine = new Machine({ ...setup, thread: 0 });
    this.machine = machine;
    resetGlobalTags(machine);
    const maxInstructions = options.maxInstructions - this.instructions;
    const run = new DispatchRun(machine, job, { ...options, maxInstructions }, this.createRunner);
    const groups = job.dispatches.reduce((total, one) => total + groupCount(one), 0);
    try {
      const finished = await run.run((groupsDone, instructions) =>
        options.onProgress?.({
          groups,
          groupsDone: this.groupsDone + groupsDone,
          instructions: this.instructions + instructions,
        }),
      );
      if (dispatchIndex + 1 < job.dispatches.length) run.runner.clearSlots();
      this.groupsDone += groupCount(dispatch);
      return finished;
    } finally {
      this.collect(dispatchIndex, run);
    }
  }

  /** Only the end shows which unset bits are compared, and only the interpreter notes who stored them. */
  private restartForComparedUnset(): void {
    const { machine, job, options, hints } = this;
    if (!machine || !options.checks.has("uninitialized") || !comparesUnsetBits(machine, job)) return;
    if (!hints.tracesValues) throw new Restart({ tracesValues: true });
    const comparedStores = new Set([...hints.comparedStores, ...comparedUnsetStores(machine, job)]);
    if (comparedStores.size > hints.comparedStores.size) throw new Restart({ comparedStores });
  }

  private collect(dispatchIndex: number, { shares, runner }: DispatchRun): void {
    for (const { findings, executed, instructions, waves } of shares) {
      this.findings.push(...findings);
      for (const address of executed) this.executed.add(address);
      this.instructions += instructions;
      this.waves += waves;
    }
    const united = (memory: keyof ContestedBlocks) =>
      new Set(shares.flatMap(({ newlyContested }) => [...newlyContested[memory]]));
    this.newlyContested[dispatchIndex] = { lds: united("lds"), global: united("global") };
    this.threads = Math.max(this.threads, shares.length);
    if (runner.cycles !== undefined) this.cycles = (this.cycles ?? 0) + runner.cycles;
    const recording = runner.recording?.();
    if (recording) this.recordings.push(recording);
  }
}
