import { limitReached } from "../isa/errors.js";
import type { Recording } from "./cycle/recording.js";
import type { Engine } from "./engine.js";
import type { Interpreter } from "./interpreter/interpreter.js";
import { Launcher } from "./launch/launcher.js";
import type { Machine } from "./machine.js";
import { probeForSpin } from "./spin-probe.js";
import type { Group } from "./state/group.js";
import type { Wave } from "./state/wave.js";

/** How many instructions run between looks at the clock. */
export const SLICE = 1 << 17;
/** How many instructions a wave runs before the next has its turn. */
const TURN = 1 << 14;
/** A further group is let in when the resident ones have run this long without one finishing, in case they wait for it. */
export const PATIENCE = 1 << 22;
/** Until some wave has been seen to spin, only one that has run this long is suspected of it. */
const LONG_RUNNING = 4 * TURN;
const LONGEST_PROBE_INTERVAL = 4096;

/** Hands out the work-groups of a dispatch. */
export type GroupQueue = () => number | undefined;

/** `stuck`: no wave can go on, unless another thread changes memory. */
export type Standing = "running" | "finished" | "stuck";

/** Runs a dispatch in slices, so that its caller can report progress and be interrupted. */
export interface Runner {
  /** `limit` is how many instructions the dispatch may take in all. */
  advance(instructions: number, limit: number): Standing;
  readonly resident: readonly Group[];
  readonly instructions: number;
  readonly waves: number;
  readonly groupsDone: number;
  readonly cycles?: number;
  recording?(): Recording | undefined;
  /** Leaves the thread's slots ready for another dispatch. */
  clearSlots(): void;
}

/** Runs one work-group at a time, and more only when they wait for each other. Every wave gets its turn. */
export class Scheduler implements Runner {
  resident: Group[] = [];
  instructions = 0;
  waves = 0;
  groupsDone = 0;
  private readonly launcher: Launcher;
  private lastAdmission = 0;
  /** Probes that find no spin grow rarer, so that ordinary long loops do not pay for them. */
  private probeInterval = 1;
  private turnsToProbe = 0;

  constructor(
    private readonly machine: Machine,
    private readonly engine: Engine,
    private readonly interpreter: Interpreter,
    private readonly nextGroup: GroupQueue,
    private readonly seed: number,
  ) {
    this.launcher = new Launcher(machine);
  }

  advance(instructions: number, limit: number): Standing {
    const end = this.instructions + instructions;
    while (this.instructions < end) {
      const isOverdue = this.instructions - this.lastAdmission > PATIENCE * this.resident.length;
      if ((this.resident.length === 0 || isOverdue) && !this.admit() && this.resident.length === 0) return "finished";
      let progressed = false;
      for (const group of this.resident) progressed = this.runGroup(group, limit) || progressed;
      if (this.resident.some(({ liveWaves }) => liveWaves === 0)) this.retireFinished();
      if (!progressed && !this.admit()) return "stuck";
    }
    return "running";
  }

  clearSlots(): void {
    this.launcher.clearSlots();
  }

  private admit(): boolean {
    this.lastAdmission = this.instructions;
    const number = this.launcher.hasRoom ? this.nextGroup() : undefined;
    if (number === undefined) return false;
    const group = this.launcher.start(number);
    this.resident.push(group);
    this.waves += group.waves.length;
    return true;
  }

  private retireFinished(): void {
    for (const group of this.resident.filter(({ liveWaves }) => liveWaves === 0)) {
      for (const check of this.machine.checks.endGroup) check.endGroup(group);
      this.launcher.retire(group);
      this.groupsDone++;
    }
    this.resident = this.resident.filter(({ liveWaves }) => liveWaves > 0);
    this.lastAdmission = this.instructions;
  }

  /** Gives each wave one turn, starting at one that the seed picks. Tells whether any got further. */
  private runGroup(group: Group, limit: number): boolean {
    const { waves } = group;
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

  private runTogether({ waves, barriersReleased }: Group, limit: number): boolean {
    if (!this.engine.runTogether || limit - this.instructions < 2 * TURN * waves.length) return false;
    const live: Wave[] = [];
    let before = 0;
    for (let turn = 0; turn < waves.length; turn++) {
      const wave = waves[(turn + this.seed) % waves.length];
      if (wave.status === "ended") continue;
      if (wave.status !== "ready" || wave.barriersSignalled !== barriersReleased) return false;
      live.push(wave);
      before += wave.instructions;
    }
    this.engine.runTogether(live, TURN);
    const ran = live.reduce((total, { instructions }) => total + instructions, 0) - before;
    this.instructions += ran;
    return ran > 0;
  }

  private runTurn(wave: Wave, instructions: number): boolean {
    if (wave.status === "spinning") {
      wave.status = "ready";
      return !this.findsSpin(wave);
    }
    this.engine.run(wave, instructions);
    const mayBeSpinning = wave.status === "ready" && (this.probeInterval === 0 || wave.instructions >= LONG_RUNNING);
    if (mayBeSpinning && this.turnsToProbe-- <= 0) {
      this.probeInterval = this.findsSpin(wave) ? 0 : Math.min(2 * this.probeInterval + 1, LONGEST_PROBE_INTERVAL);
      this.turnsToProbe = this.probeInterval;
    }
    return true;
  }

  private findsSpin(wave: Wave): boolean {
    const verdict = probeForSpin(this.machine, this.interpreter, wave);
    if (verdict === "endless") throw endlessLoop(this.machine, wave);
    if (verdict === "waiting") wave.status = "spinning";
    return verdict === "waiting";
  }
}

export function instructionLimitReached({ locator }: Machine, wave: Wave, limit: number): Error {
  const place = `${locator.describe(wave.pc)} (${locator.textAt(wave.pc)})`;
  return limitReached(`${place}: the run did not finish in ${limit} instructions; --max-instructions sets the limit`);
}

export function endlessLoop({ locator }: Machine, { blockedAt }: Wave): Error {
  return limitReached(
    `${locator.describe(blockedAt)} (${locator.textAt(blockedAt)}): the wave is in a loop that never ends, so it would pass any limit on instructions`,
  );
}
