import { groupCount, wavesPerGroup } from "../../state/dispatch.js";
import type { Group } from "../../state/group.js";
import type { Wave } from "../../state/wave.js";
import type { Engine } from "../engine.js";
import type { Launcher } from "../groups/launcher.js";
import type { Interpreter } from "../interpreter/interpreter.js";
import type { Machine } from "../machine.js";
import { type GroupQueue, instructionLimitReached, PATIENCE, type Runner, SLICE, type Standing } from "../runner.js";
import { SpinProbe } from "./spin-probe.js";

/** How many instructions a wave runs before the next has its turn. */
const TURN = 1 << 14;
/** The same in a batch, whose group leaves it if a wave needs another turn. */
const BATCH_TURN = 1 << 17;
/** Until some wave has been seen to spin, only one that has run this long is suspected of it. */
const LONG_RUNNING = 4 * TURN;
const MOST_SLICES_RESERVED = 16;
const LONGEST_PROBE_INTERVAL = 4096;

/** Runs one work-group at a time, and more only when they wait for each other. Every wave gets its turn. */
export class Scheduler implements Runner {
  resident: Group[] = [];
  instructions = 0;
  waves = 0;
  groupsDone = 0;
  private readonly probe: SpinProbe;
  /** Groups that this thread has reserved and not started: from the first number up to the second. */
  private nextReserved = 0;
  private endOfReserved = 0;
  private lastAdmission = 0;
  /** Probes that find no spin grow rarer, so that ordinary long loops do not pay for them. */
  private probeInterval = 1;
  private turnsToProbe = 0;

  constructor(
    private readonly machine: Machine,
    private readonly launcher: Launcher,
    private readonly engine: Engine,
    interpreter: Interpreter,
    private readonly nextGroup: GroupQueue,
    private readonly seed: number,
  ) {
    engine.startLaunch?.();
    this.probe = new SpinProbe(machine, interpreter);
  }

  advance(instructions: number, limit: number): Standing {
    const end = this.instructions + instructions;
    while (this.instructions < end) {
      if (this.resident.length === 0 && this.runBatch(limit) && this.resident.length === 0) continue;
      const isOverdue = this.instructions - this.lastAdmission > PATIENCE * this.resident.length;
      if ((this.resident.length === 0 || isOverdue) && !this.admit() && this.resident.length === 0) return "finished";
      let progressed = false;
      for (const group of this.resident) progressed = this.runGroup(group, limit) || progressed;
      this.retireFinished();
      if (!progressed && !this.admit()) return "stuck";
    }
    return "running";
  }

  private admit(): boolean {
    this.lastAdmission = this.instructions;
    if (!this.launcher.slots.hasRoom || !this.reserve(1)) return false;
    this.makeResident(this.launcher.start(this.nextReserved++));
    return true;
  }

  /** Tells whether any group is reserved now. */
  private reserve(count: number): boolean {
    if (this.nextReserved < this.endOfReserved) return true;
    const first = this.nextGroup(count);
    if (first === undefined) return false;
    this.nextReserved = first;
    this.endOfReserved = count === 1 ? first + 1 : Math.min(first + count, groupCount(this.machine.launch.dispatch));
    return true;
  }

  /** Long stretches of groups keep threads off each other's pages, and short ones near the end let them finish together. */
  private batchSize(): number {
    const { dispatch, threads } = this.machine.launch;
    const inSlice = Math.ceil((SLICE * this.groupsDone) / this.instructions);
    const fairShare = (groupCount(dispatch) - this.endOfReserved) / threads;
    return Math.max(inSlice, Math.floor(Math.min(MOST_SLICES_RESERVED * inSlice, fairShare / 4)));
  }

  private makeResident(group: Group): void {
    this.resident.push(group);
    this.waves += group.waves.length;
  }

  /** Lets the engine run about a slice of groups by itself. Tells whether it did. */
  private runBatch(limit: number): boolean {
    const { engine, machine, launcher } = this;
    const waves = wavesPerGroup(machine.launch.dispatch);
    const isNearLimit = limit - this.instructions < 4 * SLICE + 2 * BATCH_TURN * waves;
    const place = engine.runBatch && !isNearLimit ? launcher.placeForBatch : undefined;
    if (!place || !this.reserve(this.batchSize())) return false;
    const fuel = this.probeInterval === 0 ? TURN : BATCH_TURN;
    const batch = { ...place, first: this.nextReserved, end: this.endOfReserved, firstTurn: this.seed, fuel };
    const outcome = engine.runBatch?.(batch);
    if (!outcome) return false;
    this.nextReserved += outcome.groups;
    this.groupsDone += outcome.groups;
    this.waves += outcome.groups * waves;
    this.instructions += outcome.instructions;
    this.lastAdmission = this.instructions;
    if (!outcome.isInGroup) return true;

    const group = launcher.adopt(this.nextReserved++);
    this.makeResident(group);
    engine.takeOverGroup?.(this.inTurns(group), fuel);
    this.instructions += instructionsOf(group.waves);
    this.retireFinished();
    return true;
  }

  /** The waves that have not ended, from the one that the seed picks. */
  private inTurns({ waves }: Group): Wave[] {
    const live: Wave[] = [];
    for (let turn = 0; turn < waves.length; turn++) {
      const wave = waves[(turn + this.seed) % waves.length];
      if (wave.status !== "ended") live.push(wave);
    }
    return live;
  }

  private retireFinished(): void {
    if (this.resident.every(({ liveWaves }) => liveWaves > 0)) return;
    for (const group of this.resident.filter(({ liveWaves }) => liveWaves === 0)) {
      this.launcher.retire(group);
      this.groupsDone++;
    }
    this.resident = this.resident.filter(({ liveWaves }) => liveWaves > 0);
    this.lastAdmission = this.instructions;
  }

  /** Gives each wave one turn, starting at one that the seed picks. Tells whether any got further. */
  private runGroup(group: Group, limit: number): boolean {
    const { waves } = group;
    if (this.probe.suspects(group) && this.spinsTogether(group)) return false;
    let progressed = this.runTogether(group, limit);
    for (let turn = 0; turn < waves.length; turn++) {
      const wave = waves[(turn + this.seed) % waves.length];
      if (wave.status !== "ready" && wave.status !== "spinning") continue;
      const before = wave.instructions;
      try {
        progressed = this.runTurn(wave, Math.min(TURN, limit - this.instructions + 1)) || progressed;
      } finally {
        this.instructions += wave.instructions - before;
      }
      if (this.instructions > limit) throw instructionLimitReached(this.machine, wave, limit);
    }
    return progressed;
  }

  private spinsTogether(group: Group): boolean {
    const before = instructionsOf(group.waves);
    const spins = this.probe.findsGroupSpin(group);
    this.instructions += instructionsOf(group.waves) - before;
    return spins;
  }

  private runTogether(group: Group, limit: number): boolean {
    if (!this.engine.runTogether || limit - this.instructions < 2 * TURN * group.waves.length) return false;
    const live = this.inTurns(group);
    for (const wave of live)
      if (wave.status !== "ready" || wave.barriersSignalled !== group.barriersReleased) return false;
    const before = instructionsOf(live);
    this.engine.runTogether(live, TURN);
    const ran = instructionsOf(live) - before;
    this.instructions += ran;
    return ran > 0;
  }

  private runTurn(wave: Wave, instructions: number): boolean {
    if (wave.status === "spinning") return !this.probe.findsSpin([wave]);
    this.engine.run(wave, instructions);
    const mayBeSpinning = wave.status === "ready" && (this.probeInterval === 0 || wave.instructions >= LONG_RUNNING);
    if (mayBeSpinning && this.turnsToProbe-- <= 0) {
      this.probeInterval = this.probe.findsSpin([wave])
        ? 0
        : Math.min(2 * this.probeInterval + 1, LONGEST_PROBE_INTERVAL);
      this.turnsToProbe = this.probeInterval;
    }
    return true;
  }
}

function instructionsOf(waves: readonly Wave[]): number {
  let total = 0;
  for (const wave of waves) total += wave.instructions;
  return total;
}
