import { type BarrierStandIn, type Gathered, WAVE_SIGNATURE } from "../../checks/stand-ins.js";
import { MOST_WAVES_IN_GROUP } from "../../state/group.js";
import { Field } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import { WAVE, WaveCode } from "../../state/wave-code.js";
import { type Local, signature } from "../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, Op, Type } from "../../wasm/opcodes.js";
import type { LastingMachine } from "../machine.js";
import { Stop, TRACE_SIGNATURE } from "./translate.js";
import { UniformCode } from "./uniform-code.js";

/** Its words in the heap. The addresses of the waves come last. */
const Word = { barriers: 0, arrived: 1, outcome: 2, firstWave: 3 } as const;
/** Takes the number of waves, and gives how many of them ended. */
export const ROUNDS_SIGNATURE = signature([Type.i32]);

export interface RoundsOutcome {
  /** The barriers that all waves got past. */
  readonly barriers: number;
  /** How many waves, from the first on, then reached another, or their end. */
  readonly arrived: number;
  /** What the dispatcher returned for the wave after those. */
  readonly outcome: number;
}

/**
 * Takes the waves of a group from barrier to barrier without leaving WebAssembly, for as long as each of them arrives
 * as the checks' stand-ins expect, and none ends.
 */
export class Rounds {
  private readonly area: number;
  private readonly code: WaveCode;
  private readonly module: ModuleBuilder;
  private readonly uniform: UniformCode;
  private readonly waveCount: Local;
  readonly built: Callable;

  constructor(
    private readonly machine: LastingMachine,
    private readonly standIns: readonly BarrierStandIn[],
    dispatcher: Callable,
  ) {
    this.area = machine.memory.allocator.allocate(4 * (Word.firstWave + MOST_WAVES_IN_GROUP), "translated code");
    this.code = new WaveCode(ROUNDS_SIGNATURE, machine.waveSize);
    // The parameter then becomes the wave whose turn it is.
    this.waveCount = this.code.get(WAVE).keep(Type.i32);
    this.module = new ModuleBuilder(machine.heap.memory);
    this.uniform = new UniformCode(this.code, this.module);
    this.emit(this.module.import(dispatcher, TRACE_SIGNATURE));
    this.built = this.module.build(this.code, "rounds");
  }

  run(waves: readonly Wave[]): void {
    for (let turn = 0; turn < waves.length; turn++) this.setWave(turn, waves[turn].base);
    this.built(waves.length);
  }

  setWave(turn: number, base: number): void {
    this.machine.heap.words[(this.area >>> 2) + Word.firstWave + turn] = base;
  }

  get lastOutcome(): RoundsOutcome {
    const { words } = this.machine.heap;
    const start = this.area >>> 2;
    return {
      barriers: words[start + Word.barriers],
      arrived: words[start + Word.arrived],
      outcome: words[start + Word.outcome],
    };
  }

  private emit(dispatcher: number): void {
    const { code, standIns } = this;
    const [index, outcome, barriers, ended, isLastRound] = [0, 0, 0, 0, 0].map(() => code.local(Type.i32));
    const gathers = standIns.flatMap((standIn) => standIn.gathers ?? []);
    const gathered = gathers.map(() => code.local(Type.i32));
    const arrive = (): void => {
      for (const { suspect } of standIns) this.uniform.push(suspect).get(isLastRound).op(I32.or).set(isLastRound);
      for (const [number, one] of gathers.entries()) this.gather(one, gathered[number]);
    };
    const release = (): void => {
      for (const [number, { register }] of gathers.entries())
        code.setScalar(register, () => code.get(gathered[number]));
      for (const { atRelease, afterRelease } of standIns) {
        this.uniform.write(atRelease);
        if (afterRelease) this.call(afterRelease()).op(Op.drop);
      }
    };
    code.block((leave) =>
      code.loop((nextRound) => {
        for (const local of gathered) code.i32(0).set(local);
        this.forEachWave(index, () => {
          code.get(WAVE).call(dispatcher).tee(outcome).i32(Stop.barrier).op(I32.ne);
          code.if(() => code.get(outcome).i32(Stop.end).op(I32.ne).brIf(leave).increase(ended, 1), arrive);
        });
        code.get(isLastRound).get(ended).op(I32.or).brIf(leave);
        if (standIns.length > 0) this.forEachWave(index, release);
        // It goes on while the last wave has fuel.
        code.increase(barriers, 1).scalar(Field.fuel).i32(0).op(I32.gtS).brIf(nextRound);
        code.i32(0).tee(index).set(outcome);
      }),
    );
    const save = (word: number, local: Local): WaveCode =>
      code
        .i32(this.area)
        .get(local)
        .memory(I32.store, 4 * word);
    save(Word.barriers, barriers);
    save(Word.arrived, index);
    save(Word.outcome, outcome).get(ended);
  }

  private gather({ value, by }: Gathered, all: Local): void {
    const { code } = this;
    const brought = (typeof value === "function" ? this.call(value()) : this.uniform.push(value)).keep(Type.i32);
    code.get(brought).get(all);
    if (by === "union") code.op(I32.or);
    else code.get(brought).get(all).op(I32.gtU).op(Op.select);
    code.set(all).release(brought);
  }

  private call(callee: Callable): WaveCode {
    return this.code.get(WAVE).call(this.module.import(callee, WAVE_SIGNATURE));
  }

  private forEachWave(index: Local, body: () => void): void {
    const { code } = this;
    code.i32(0).set(index);
    code.loop((next) => {
      code
        .get(index)
        .i32(2)
        .op(I32.shl)
        .memory(I32.load, this.area + 4 * Word.firstWave)
        .set(WAVE);
      body();
      code.increase(index, 1).get(index).get(this.waveCount).op(I32.ltU).brIf(next);
    });
  }
}
