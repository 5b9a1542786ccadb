import { LDS_COUNTER } from "../../isa/counters/index.js";
import { barrierOrdersPendingGlobals, EPOCH, epochLimits } from "../checks/race-tags.js";
import type { Machine } from "../machine.js";
import { counterOfTrack, memoryTracks } from "../path/in-flight.js";
import { completedOn, Field, issuedOn } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import { type Label, type Local, signature } from "../wasm/code.js";
import { type Callable, ModuleBuilder } from "../wasm/module.js";
import { I32, Op, Type } from "../wasm/opcodes.js";
import { Stop, TRACE_SIGNATURE } from "./translate.js";
import { WAVE, WaveCode } from "./wave-code.js";
import { JitArea } from "./work-area.js";

/** The words at `JitArea.rounds`. */
const Word = { barriers: 0, arrived: 1, firstWave: 2 } as const;
/** The function's first parameter is only room for the wave whose turn it is. */
const WAVE_COUNT: Local = 1;

export interface RoundsOutcome {
  /** The barriers that all waves got past. */
  readonly barriers: number;
  /** How many waves, from the first on, then reached another. */
  readonly arrived: number;
  /** What the dispatcher returned for the wave after those. */
  readonly outcome: number;
}

/**
 * Takes the waves of a group from barrier to barrier without leaving WebAssembly, for as long as each of them arrives
 * with no LDS access pending. It does for those barriers what `RaceTags.releaseBarrier` does.
 */
export class Rounds {
  private readonly area: number;
  private readonly code: WaveCode;
  private readonly built: Callable;

  constructor(
    private readonly machine: Machine,
    dispatcher: Callable,
  ) {
    this.area = machine.workArea + JitArea.rounds;
    this.code = new WaveCode(signature([Type.i32, Type.i32]), machine.waveSize);
    const module = new ModuleBuilder(machine.heap.memory);
    this.emit(module.import(dispatcher, TRACE_SIGNATURE));
    this.built = module.build(this.code, "rounds");
  }

  run(waves: readonly Wave[]): RoundsOutcome {
    const { words } = this.machine.heap;
    const start = this.area >>> 2;
    words[start + Word.barriers] = 0;
    for (let index = 0; index < waves.length; index++) words[start + Word.firstWave + index] = waves[index].base;
    const outcome = this.built(0, waves.length);
    return { barriers: words[start + Word.barriers], arrived: words[start + Word.arrived], outcome };
  }

  private emit(dispatcher: number): void {
    const { code, machine } = this;
    const [index, outcome, ldsPending, globalPending] = [0, 0, 0, 0].map(() => code.local(Type.i32));
    const keepsTags = machine.checksAny("lds-race", "global-race");
    code.block((leave) =>
      code.loop((nextRound) => {
        code.i32(0).set(globalPending);
        this.forEachWave(index, () => {
          code.get(WAVE).call(dispatcher).tee(outcome).i32(Stop.barrier).op(I32.ne).brIf(leave);
          if (keepsTags) this.notePending(ldsPending, globalPending);
        });
        code.get(ldsPending).brIf(leave);
        if (keepsTags) this.forEachWave(index, () => this.advanceTags(globalPending));
        this.countBarrier(index, outcome, nextRound);
      }),
    );
    code
      .i32(this.area)
      .get(index)
      .memory(I32.store, 4 * Word.arrived)
      .get(outcome);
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
      code.increase(index, 1).get(index).get(WAVE_COUNT).op(I32.ltU).brIf(next);
    });
  }

  private notePending(ldsPending: Local, globalPending: Local): void {
    const { code, machine } = this;
    for (const track of memoryTracks(machine.target)) {
      const pending = counterOfTrack(track) === LDS_COUNTER ? ldsPending : globalPending;
      code.scalar(issuedOn(track)).scalar(completedOn(track)).op(I32.xor).get(pending).op(I32.or).set(pending);
    }
    // A pending direct load lowers this limit.
    code.scalar(Field.ldsLimit).i32(machine.slotPlan.ldsBytes).op(I32.xor).get(ldsPending).op(I32.or).set(ldsPending);
  }

  private advanceTags(globalPending: Local): void {
    const { code, machine } = this;
    const limits = epochLimits(machine);
    const advance = (tag: number, pushWhether: () => void): void => {
      code.setScalar(tag, () => {
        code.scalar(tag).i32(EPOCH).i32(0);
        pushWhether();
        code.op(Op.select).op(I32.add);
      });
    };
    advance(Field.ldsTag, () => code.scalar(Field.ldsTag).i32(limits.lds).op(I32.ltU));
    advance(Field.globalTag, () => {
      code.scalar(Field.globalTag).scalar(Field.groupTag).op(I32.sub).i32(limits.global).op(I32.ltU);
      if (!barrierOrdersPendingGlobals(machine)) code.get(globalPending).op(I32.eqz).op(I32.and);
    });
  }

  /** Goes on while the last wave has fuel. */
  private countBarrier(index: Local, outcome: Local, nextRound: Label): void {
    const { code, area } = this;
    const offset = 4 * Word.barriers;
    code.i32(area).i32(area).memory(I32.load, offset).i32(1).op(I32.add).memory(I32.store, offset);
    code.scalar(Field.fuel).i32(0).op(I32.gtS).brIf(nextRound);
    code.i32(0).tee(index).set(outcome);
  }
}
