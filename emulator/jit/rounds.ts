import { LDS_COUNTER } from "../../isa/counters/index.js";
import { barrierOrdersPendingGlobals, EPOCH, epochLimits } from "../checks/race-tags.js";
import type { Machine } from "../machine.js";
import { counterOfTrack, memoryTracks } from "../path/in-flight.js";
import { completedOn, Field, issuedOn } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import { WorkArea } from "../state/work-area.js";
import { type Local, signature } from "../wasm/code.js";
import { type Callable, ModuleBuilder } from "../wasm/module.js";
import { I32, Op, Type } from "../wasm/opcodes.js";
import { WAVE, WaveCode } from "../wasm/wave-code.js";
import { Stop, TRACE_SIGNATURE } from "./translate.js";

/** The words at `WorkArea.rounds`. */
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
 * with no LDS access pending and none ends. It does for those barriers what `RaceTags.releaseBarrier` does.
 */
export class Rounds {
  private readonly area: number;
  private readonly code: WaveCode;
  private readonly waveCount: Local;
  readonly built: Callable;

  constructor(
    private readonly machine: Machine,
    dispatcher: Callable,
  ) {
    this.area = machine.workArea + WorkArea.rounds;
    this.code = new WaveCode(ROUNDS_SIGNATURE, machine.waveSize);
    // The parameter then becomes the wave whose turn it is.
    this.waveCount = this.code.get(WAVE).keep(Type.i32);
    const module = new ModuleBuilder(machine.heap.memory);
    this.emit(module.import(dispatcher, TRACE_SIGNATURE));
    this.built = module.build(this.code, "rounds");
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
    const { code, machine } = this;
    const [index, outcome, barriers, ended, isLastRound, globalPending] = [0, 0, 0, 0, 0, 0].map(() =>
      code.local(Type.i32),
    );
    const keepsTags = machine.checksAny("lds-race", "global-race");
    code.block((leave) =>
      code.loop((nextRound) => {
        code.i32(0).set(globalPending);
        this.forEachWave(index, () => {
          code.get(WAVE).call(dispatcher).tee(outcome).i32(Stop.barrier).op(I32.ne);
          code.if(() => code.get(outcome).i32(Stop.end).op(I32.ne).brIf(leave).increase(ended, 1));
          if (keepsTags) this.notePending(isLastRound, globalPending);
        });
        code.get(isLastRound).get(ended).op(I32.or).brIf(leave);
        if (keepsTags) this.forEachWave(index, () => this.advanceTags(globalPending));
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

  private notePending(isLastRound: Local, globalPending: Local): void {
    const { code, machine } = this;
    for (const track of memoryTracks(machine.target)) {
      const pending = counterOfTrack(track) === LDS_COUNTER ? isLastRound : globalPending;
      code.scalar(issuedOn(track)).scalar(completedOn(track)).op(I32.xor).get(pending).op(I32.or).set(pending);
    }
    // A pending direct load lowers this limit.
    code.scalar(Field.ldsLimit).i32(machine.slotPlan.ldsBytes).op(I32.xor).get(isLastRound).op(I32.or).set(isLastRound);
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
}
