import { needsRaceDetector } from "../checks/races/race-detector.js";
import type { Engine } from "../engine.js";
import type { Interpreter } from "../interpreter/interpreter.js";
import type { RunOptions } from "../job.js";
import { groupCount } from "../launch/memory-plan.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import { Field } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import { enableRelaxedSimd } from "../wasm/fma.js";
import type { Callable } from "../wasm/module.js";
import { Dispatcher } from "./dispatcher.js";
import { AccessFunctions } from "./memory/access-functions.js";
import { PathTable } from "./path-table.js";
import { Rounds } from "./rounds.js";
import { TableSpace } from "./table-space.js";
import { isTranslatable, profileOf, selectTrace, type Trace } from "./trace.js";
import { POSITION_SHIFT, Stop, translate } from "./translate.js";
import { writeConstants } from "./work-area.js";

/** How many visits make an address hot. Translating costs as much as interpreting about this many times. */
const HOT = 24;
/** With this many waves to come, whatever one of them runs will be hot. */
const MANY_WAVES = 128;
const HOT_WITH_MANY_WAVES = 3;
const LONGEST_TRACE = 4096;
/** With no profile, guards fail often, and each failure translates the rest again. */
const LONGEST_EAGER_TRACE = 96;
const LONG_TRACE = 512;
/** At most one instruction in this many touches memory. Code with more is often spilling unset registers. */
const FEW_ACCESSES = 16;
const STOP_MASK = (1 << POSITION_SHIFT) - 1;

interface Translation {
  readonly trace: Trace;
  readonly run: Callable;
  readonly pathTable: PathTable | undefined;
  readonly profile: number;
  /** How many more stops pass before the profile is looked at again, and how many did last time. */
  stopsToReview: number;
  reviewInterval: number;
}

/** An address at which a trace starts, or may. */
interface Head {
  visits: number;
  /** How many translations it has had. Each waits longer than the last. */
  generation: number;
  translation: Translation | undefined;
}

/** Runs hot traces as WebAssembly, and everything else, with whatever looks wrong, in the interpreter. */
export class Jit implements Engine {
  /** How many instructions ran as WebAssembly. */
  translatedInstructions = 0;
  private readonly heads = new Map<number, Head>();
  private readonly functions: AccessFunctions;
  private readonly threshold: number;
  private dispatcher: Dispatcher | undefined;
  private rounds: Rounds | undefined;
  /** By the id of their first site. */
  private readonly barriers = new Map<number, readonly Site[]>();
  private readonly tables: TableSpace;

  constructor(
    private readonly machine: Machine,
    private readonly interpreter: Interpreter,
    private readonly mode: RunOptions["jitMode"],
  ) {
    const hasManyWaves = groupCount(machine.dispatch) * machine.slotPlan.waves >= MANY_WAVES;
    this.threshold = mode ? 0 : hasManyWaves ? HOT_WITH_MANY_WAVES : HOT;
    this.functions = new AccessFunctions(machine);
    this.tables = new TableSpace(machine);
    writeConstants(machine.heap);
  }

  run(wave: Wave, instructions: number): void {
    const { program } = this.machine;
    const end = wave.instructions + instructions;
    let mayBeHead = true;
    let stop = 0;
    while (wave.status === "ready" && wave.instructions < end) {
      // Between the halves of a split barrier, accesses have no epoch.
      const mayEnter = stop === 0 && !wave.isWatched && wave.barriersSignalled <= wave.barriersPassed;
      const translation = mayEnter ? this.translationAt(wave, mayBeHead) : undefined;
      if (translation) {
        stop = this.enter(wave, translation, end - wave.instructions);
        mayBeHead = true;
        continue;
      }
      const site = program.siteFor(wave);
      this.interpreter.step(wave, site);
      mayBeHead = stop === Stop.instruction || site.operation.control !== undefined || !isTranslatable(site);
      stop = 0;
    }
  }

  runTogether(waves: readonly Wave[], instructions: number): void {
    if (!this.dispatcher || this.barriers.size === 0 || needsRaceDetector(this.machine)) return;
    for (const wave of waves) if (wave.isWatched || wave.barriersSignalled !== wave.barriersPassed) return;
    this.rounds ??= new Rounds(this.machine, this.dispatcher.run);
    for (const wave of waves) wave.setScalar(Field.fuel, instructions);
    const { barriers, arrived, outcome } = this.rounds.run(waves);
    waves[0].group.barriersReleased += barriers;
    for (const wave of waves) {
      this.count(wave, instructions - wave.scalar(Field.fuel));
      wave.barriersSignalled = wave.barriersPassed = wave.group.barriersReleased;
    }
    for (let index = 0; index < arrived; index++) this.arrive(waves[index]);
    if (arrived === waves.length || outcome === 0) return;
    const stopped = waves[arrived];
    if (this.takeOver(stopped, outcome) !== 0) this.interpreter.step(stopped, this.machine.program.siteFor(stopped));
  }

  private translationAt(wave: Wave, mayBeHead: boolean): Translation | undefined {
    let head = this.heads.get(wave.pc);
    if (head?.translation || (!head && !mayBeHead)) return head?.translation;
    if (!head) {
      head = { visits: 0, generation: 0, translation: undefined };
      this.heads.set(wave.pc, head);
    }
    const isHot = head.visits++ >= this.threshold * 2 ** head.generation + head.generation;
    const trace = isHot ? this.traceAt(wave, this.mode !== undefined) : this.longFreshTrace(wave, head);
    if (!trace) return undefined;
    head.translation = this.translationOf(trace);
    head.visits = 0;
    head.generation++;
    return head.translation;
  }

  /** Long straight code that many waves will run is not worth interpreting even once, if it needs no profile. */
  private longFreshTrace(wave: Wave, { visits, generation }: Head): Trace | undefined {
    if (visits > 1 || generation > 0 || this.threshold !== HOT_WITH_MANY_WAVES || wave.calls.length > 0)
      return undefined;
    const trace = this.traceAt(wave, true);
    const accesses = trace.sites.filter(({ steps }) => steps.accesses.length > 0).length;
    return trace.sites.length >= LONG_TRACE && accesses * FEW_ACCESSES < trace.sites.length ? trace : undefined;
  }

  private traceAt(wave: Wave, looksAhead: boolean): Trace {
    const traceFrom = (address: number): Trace | undefined => this.heads.get(address)?.translation?.trace;
    return selectTrace(this.machine, wave, {
      traceFrom,
      looksAhead,
      longest: this.mode ? LONGEST_EAGER_TRACE : LONGEST_TRACE,
    });
  }

  private translationOf(trace: Trace): Translation | undefined {
    const { machine, functions, tables } = this;
    for (const { barrier } of trace.exits) if (barrier) this.barriers.set(barrier[0].id, barrier);
    if (trace.sites.length === 0 || !tables.hasRoomForTrace) return undefined;
    const pathTable = machine.paths.isActive ? new PathTable(machine, trace, tables) : undefined;
    enableRelaxedSimd();
    const run = translate(machine, trace, { functions, tables, pathTable, handsOverMemory: this.mode === "hand-over" });
    return { trace, run, pathTable, profile: profileOf(machine, trace), stopsToReview: 1, reviewInterval: 1 };
  }

  /** Gives the `Stop`, if the interpreter must run the next instruction. */
  private enter(wave: Wave, { run }: Translation, fuel: number): number {
    this.dispatcher ??= new Dispatcher(this.machine);
    if (!this.dispatcher.holds(wave.pc)) this.dispatcher.install(wave.pc, run);
    wave.setScalar(Field.fuel, fuel);
    const outcome = this.dispatcher.run(wave.base);
    this.count(wave, fuel - wave.scalar(Field.fuel));
    return outcome === 0 ? 0 : this.takeOver(wave, outcome);
  }

  private arrive(wave: Wave): void {
    for (const site of this.barriers.get(wave.scalar(Field.barrier)) ?? []) this.runControl(wave, site);
  }

  private runControl(wave: Wave, site: Site): void {
    if (site.operation.control) this.interpreter.control.run(wave, site, site.operation.control);
  }

  private takeOver(wave: Wave, outcome: number): number {
    const [stop, position] = [outcome & STOP_MASK, outcome >>> POSITION_SHIFT];
    if (stop === Stop.barrier) {
      this.arrive(wave);
      return 0;
    }
    const head = this.heads.get(wave.pc);
    if (!head?.translation) throw new Error("a trace that was dropped has run");
    const { trace, pathTable } = head.translation;
    const state = this.machine.paths.stateOf(wave);
    if (stop === Stop.unknownPath) return pathTable?.admit(state) ? 0 : stop;
    this.review(head, head.translation);
    if (pathTable) wave.setScalar(Field.pathState, pathTable.stateAt(state, position).id);
    wave.pc = trace.sites[position].address;
    const [signal] = trace.exits[trace.exits.length - 1].barrier ?? [];
    if (signal && trace.sites.lastIndexOf(signal) < position) this.runControl(wave, signal);
    this.count(wave, position);
    return stop;
  }

  /** Drops a translation that keeps stopping, if a new one would know better. */
  private review(head: Head, translation: Translation): void {
    if (translation.stopsToReview-- > 0) return;
    translation.reviewInterval *= 2;
    translation.stopsToReview = translation.reviewInterval;
    if (profileOf(this.machine, translation.trace) === translation.profile) return;
    head.translation = undefined;
    this.dispatcher?.install(translation.trace.sites[0].address, undefined);
  }

  private count(wave: Wave, instructions: number): void {
    wave.instructions += instructions;
    this.translatedInstructions += instructions;
  }
}
