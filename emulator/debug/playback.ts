import { setImmediate as nextTick } from "node:timers/promises";
import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import { limitReached, WavesanError } from "../../isa/errors.js";
import { type Finding, findingKey, type Rule } from "../../isa/finding.js";
import { resetGlobalTags } from "../checks/race-tags.js";
import { type LoggedFinding, mergeFindings } from "../finding-log.js";
import type { Hints } from "../hints.js";
import { Interpreter } from "../interpreter/interpreter.js";
import type { Job, RunOptions } from "../job.js";
import { loadGuestMemory } from "../launch/guest-memory.js";
import { type MemoryPlan, planMemory } from "../launch/memory-plan.js";
import { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import { Scheduler } from "../scheduler.js";
import { Heap } from "../state/heap.js";
import type { Wave } from "../state/wave.js";
import { SHADOW_BYTES_USED, WORK_AREA_BYTES } from "../state/work-area.js";
import { Board } from "../threads/board.js";

/** How many instructions run between the event loop's turns, which Ctrl-C needs. */
const SLICE = 1 << 14;

export interface PlaybackSetup {
  readonly job: Job;
  readonly options: RunOptions;
  readonly hints: Hints;
  readonly instructionSet: InstructionSet;
}

/** A wave of the current launch: its work-group's number, and its place in the group. */
export interface WaveId {
  readonly group: number;
  readonly index: number;
}

export const idOf = (wave: Wave): WaveId => ({ group: wave.group.number, index: wave.index });

/** Sees each wave that is about to run an instruction, and tells whether to pause before it. */
export type Pauser = (wave: Wave) => boolean;

/** The first time that an instruction broke a rule. */
export interface Sighting {
  readonly key: string;
  readonly rule: Rule;
  /** When the instruction that showed it was about to run. A deadlock has no such instruction. */
  readonly time: number | undefined;
}

export type Ending = { readonly kind: "finished" | "deadlock" } | { readonly kind: "failed"; error: WavesanError };

/** Thrown through the scheduler, which is in order between any two instructions. */
const PAUSE = Symbol("pause");

class ObservedInterpreter extends Interpreter {
  constructor(
    machine: Machine,
    private readonly beforeStep: (wave: Wave) => void,
  ) {
    super(machine);
  }

  override step(wave: Wave, site: Site): void {
    this.beforeStep(wave);
    super.step(wave, site);
  }
}

interface Launch {
  readonly machine: Machine;
  readonly interpreter: Interpreter;
  readonly scheduler: Scheduler;
}

/** One pass over a job that can pause before any instruction. The same calls always lead to the same state. */
export class Playback {
  /** How many instructions have run, in all waves. */
  time = 0;
  /** The wave that last ran, or that was about to. */
  latestWave: Wave | undefined;
  ending: Ending | undefined;
  readonly sightings: Sighting[] = [];
  private readonly sighted = new Set<string>();
  private readonly plan: MemoryPlan;
  private readonly heap: Heap;
  private readonly earlier = { findings: [] as LoggedFinding[], waves: 0, instructions: 0 };
  private launch: Launch;
  private pauses: Pauser = () => true;

  /** It takes over the heap of `spent`, since shared memories are freed too late to make one for each step back. */
  constructor(
    private readonly setup: PlaybackSetup,
    spent?: Playback,
  ) {
    this.plan = planMemory(setup.job, { threads: 1, checks: setup.options.checks });
    this.heap = spent?.clearedHeap() ?? Heap.ofSize(this.plan.heapBytes);
    loadGuestMemory(setup.job, this.plan, this.heap, setup.options.checks);
    this.launch = this.startLaunch(0);
  }

  get machine(): Machine {
    return this.launch.machine;
  }

  get residentWaves(): Wave[] {
    return this.launch.scheduler.resident.flatMap(({ waves }) => waves);
  }

  get wavesStarted(): number {
    return this.earlier.waves + this.launch.scheduler.waves;
  }

  get findings(): Finding[] {
    return mergeFindings([...this.earlier.findings, ...this.machine.findings.logged]);
  }

  /** Whether a work-group of the current launch has started, and perhaps finished. */
  hasStarted(group: number): boolean {
    const { groupsDone, resident } = this.launch.scheduler;
    return (this.machine.dispatch.onlyGroups?.indexOf(group) ?? group) < groupsDone + resident.length;
  }

  findWave({ group, index }: WaveId): Wave | undefined {
    return this.launch.scheduler.resident.find(({ number }) => number === group)?.waves[index];
  }

  /** Runs one wave while the others stand still, until it blocks or has had a slice. */
  runAlone(id: WaveId, pauses: Pauser): void {
    const wave = this.findWave(id);
    if (!wave) return;
    if (wave.status === "spinning") wave.status = "ready";
    this.guard(pauses, () => this.launch.interpreter.run(wave, SLICE));
  }

  /** Runs all waves in the scheduler's order, until a pause or the end. */
  async runAll(pauses: Pauser): Promise<void> {
    while (this.guard(pauses, () => this.advance()) && !this.ending) await nextTick();
  }

  /** Tells whether the work came to its own end. */
  private guard(pauses: Pauser, work: () => void): boolean {
    this.pauses = pauses;
    try {
      work();
      return true;
    } catch (thrown) {
      if (thrown instanceof WavesanError) this.ending = { kind: "failed", error: thrown };
      else if (thrown !== PAUSE) throw thrown;
      return false;
    }
  }

  private advance(): void {
    const { machine, scheduler } = this.launch;
    const standing = scheduler.advance(SLICE, this.setup.options.maxInstructions - this.earlier.instructions);
    if (standing === "running") return;
    // A group whose last wave ended alone leaves the scheduler "stuck" with nothing resident.
    if (scheduler.resident.length > 0) this.reportDeadlock();
    else if (machine.dispatchIndex + 1 === this.setup.job.dispatches.length) this.ending = { kind: "finished" };
    else this.startNextLaunch();
  }

  private reportDeadlock(): void {
    const { machine, scheduler } = this.launch;
    if (!machine.rules.has("deadlock")) throw limitReached("every unfinished wave is blocked");
    this.ending = { kind: "deadlock" };
    for (const check of machine.checks.standstill) check.standstill(scheduler.resident);
  }

  private startNextLaunch(): void {
    const { machine, scheduler } = this.launch;
    this.earlier.findings.push(...machine.findings.logged);
    this.earlier.waves += scheduler.waves;
    this.earlier.instructions = this.time;
    scheduler.clearSlots();
    this.launch = this.startLaunch(machine.dispatchIndex + 1);
  }

  private startLaunch(dispatchIndex: number): Launch {
    const { job, options, hints, instructionSet } = this.setup;
    const { heap, plan } = this;
    const dispatch = job.dispatches[dispatchIndex];
    const shared = {
      code: job.code,
      instructionSet,
      heap,
      plan,
      rules: options.checks,
      strict: options.strict ?? false,
      hints,
    };
    const machine = new Machine({ ...shared, dispatch, dispatchIndex, thread: 0 });
    resetGlobalTags(machine);
    machine.findings.onFault = (_, { rule, address }) => this.sight(rule, address);

    const { nextGroup } = Board.create(dispatch, 1);
    const interpreter = new ObservedInterpreter(machine, (wave) => this.beforeStep(wave));
    const scheduler = new Scheduler(machine, interpreter, interpreter, nextGroup, options.seed);
    return { machine, interpreter, scheduler };
  }

  private beforeStep(wave: Wave): void {
    this.latestWave = wave;
    if (this.pauses(wave)) throw PAUSE;
    this.time++;
  }

  private sight(rule: Rule, address: number): void {
    const key = findingKey(rule, address);
    if (this.sighted.has(key)) return;
    this.sighted.add(key);
    this.sightings.push({ key, rule, time: this.ending ? undefined : this.time - 1 });
  }

  private clearedHeap(): Heap {
    const { heap, plan } = this;
    this.launch.scheduler.clearSlots();
    heap.bytes.fill(0, plan.regions[0].host, plan.firstShadow + (heap.words[SHADOW_BYTES_USED / 4] >>> 0));
    heap.bytes.fill(0, 0, plan.firstThread + WORK_AREA_BYTES);
    return heap;
  }
}
