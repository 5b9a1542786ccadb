import { setImmediate as nextTick } from "node:timers/promises";
import type { InstructionSet } from "../isa/encoding/instruction-set.js";
import { limitReached, WavesanError } from "../isa/errors.js";
import { resetGlobalTags } from "./checks/race-tags.js";
import type { Recording } from "./cycle/recording.js";
import type { LoggedFinding } from "./finding-log.js";
import type { ContestedBlocks, Hints } from "./hints.js";
import type { Dispatch, Job, RunOptions } from "./job.js";
import { loadGuestMemory } from "./launch/guest-memory.js";
import { groupCount, type MemoryPlan, planMemory } from "./launch/memory-plan.js";
import { Machine } from "./machine.js";
import type { RunnerFactory } from "./runners.js";
import type { GroupQueue, Runner } from "./scheduler.js";
import { Heap } from "./state/heap.js";

/** How many instructions run between looks at the clock. */
const SLICE = 1 << 17;
/** How often the event loop gets a turn, for progress and Ctrl-C. */
const YIELD_MILLISECONDS = 100;

function queueOf(dispatch: Dispatch): GroupQueue {
  let taken = 0;
  return () => (taken < groupCount(dispatch) ? (dispatch.onlyGroups?.[taken++] ?? taken++) : undefined);
}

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
  cycles: number | undefined;
  finished = false;
  error: WavesanError | undefined;
  private groupsDone = 0;

  constructor(
    private readonly job: Job,
    private readonly options: RunOptions,
    private readonly hints: Hints,
    private readonly instructionSet: InstructionSet,
    private readonly createRunner: RunnerFactory,
  ) {
    this.plan = planMemory(job, { threads: 1, tagsGlobalMemory: options.checks.has("global-race") });
    this.heap = Heap.ofSize(this.plan.heapBytes);
    loadGuestMemory(job, this.plan, this.heap);
  }

  /** Throws `Restart` if a check needs other hints. */
  async run(): Promise<void> {
    try {
      for (const index of this.job.dispatches.keys()) if (!(await this.runDispatch(index))) return;
      this.finished = true;
    } catch (error) {
      if (!(error instanceof WavesanError)) throw error;
      this.error = error;
    }
  }

  private async runDispatch(dispatchIndex: number): Promise<boolean> {
    const { job, options, hints, instructionSet, heap, plan } = this;
    const dispatch = job.dispatches[dispatchIndex];
    const setup = { code: job.code, instructionSet, heap, plan, dispatch, dispatchIndex, rules: options.checks, hints };
    const machine = new Machine({ ...setup, thread: 0 });
    resetGlobalTags(machine);
    const runner = this.createRunner(machine, queueOf(dispatch), options);
    try {
      const finished = await this.drive(machine, runner);
      if (dispatchIndex + 1 < job.dispatches.length) runner.clearSlots();
      return finished;
    } finally {
      this.collect(machine, runner);
    }
  }

  private async drive(machine: Machine, runner: Runner): Promise<boolean> {
    const { maxInstructions, signal, onProgress } = this.options;
    const groups = this.job.dispatches.reduce((total, dispatch) => total + groupCount(dispatch), 0);
    let lastYield = performance.now();
    while (!signal?.aborted) {
      const standing = runner.advance(SLICE, maxInstructions - this.instructions);
      if (standing === "finished") return true;
      if (standing === "stuck") return reportStandstill(machine, runner);
      if (performance.now() - lastYield < YIELD_MILLISECONDS) continue;
      onProgress?.({
        groups,
        groupsDone: this.groupsDone + runner.groupsDone,
        instructions: this.instructions + runner.instructions,
      });
      await nextTick();
      lastYield = performance.now();
    }
    return false;
  }

  private collect(machine: Machine, runner: Runner): void {
    this.findings.push(...machine.findings.logged);
    for (const address of machine.program.addresses) this.executed.add(address);
    this.newlyContested[machine.dispatchIndex] = machine.newlyContested;
    this.instructions += runner.instructions;
    this.waves += runner.waves;
    this.groupsDone += runner.groupsDone;
    if (runner.cycles !== undefined) this.cycles = (this.cycles ?? 0) + runner.cycles;
    const recording = runner.recording?.();
    if (recording) this.recordings.push(recording);
  }
}

function reportStandstill(machine: Machine, { resident }: Runner): false {
  for (const check of machine.checks.standstill) check.standstill(resident);
  if (machine.rules.has("deadlock")) return false;
  const blocked = resident.flatMap(({ waves }) => waves).find(({ status }) => status !== "ended");
  throw limitReached(
    `${machine.locator.describe(blocked?.blockedAt ?? 0)}: every unfinished wave is blocked, so the run would never end`,
  );
}
