import { EPOCH, epochsPerGroup } from "../checks/race-tags.js";
import type { Batch, BatchOutcome } from "../engine.js";
import { groupIdRegisters } from "../launch/initial-registers.js";
import { ldsBytesToClear } from "../launch/launcher.js";
import { RESTORE_SIGNATURE } from "../launch/wave-images.js";
import type { Machine } from "../machine.js";
import { Field, waveBytes } from "../state/layout.js";
import { WorkArea } from "../state/work-area.js";
import { type Label, type Local, signature } from "../wasm/code.js";
import { type Callable, ModuleBuilder } from "../wasm/module.js";
import { I32, Op, Type } from "../wasm/opcodes.js";
import { WAVE, WaveCode } from "../wasm/wave-code.js";
import { ROUNDS_SIGNATURE, type Rounds } from "./rounds.js";

/** After room for a wave: the slot, the number of the first group and that after the last, and the fuel of a wave. */
const [SLOT, NUMBER, END, FUEL] = [1, 2, 3, 4];
const SIGNATURE = signature([Type.i32, Type.i32, Type.i32, Type.i32, Type.i32]);
/** The words at `WorkArea.groupLoop`. */
const Word = { nextGroup: 0, instructions: 1 } as const;
/** It starts no further group after this many instructions, however many the batch has left. */
export const MOST_BATCH_INSTRUCTIONS = 1 << 18;

/**
 * Starts, runs and ends one work-group after another without leaving WebAssembly. It does for them what
 * `Launcher.start` and `RaceTags.startGroup` do. It stops at a group whose waves do not all end in the same round, or
 * that has stored to scratch, and leaves that group as `Rounds` did.
 */
export class GroupLoop {
  private readonly code: WaveCode;
  private readonly area: number;
  private readonly built: Callable;

  constructor(
    private readonly machine: Machine,
    private readonly rounds: Rounds,
    restoreWaves: Callable,
  ) {
    this.area = machine.workArea + WorkArea.groupLoop;
    this.code = new WaveCode(SIGNATURE, machine.waveSize);
    const module = new ModuleBuilder(machine.heap.memory);
    this.emit(module.import(restoreWaves, RESTORE_SIGNATURE), module.import(rounds.built, ROUNDS_SIGNATURE));
    this.built = module.build(this.code, "group loop");
  }

  run({ slot, first, end, firstTurn, fuel }: Batch): BatchOutcome {
    const { heap, slotPlan } = this.machine;
    for (let turn = 0; turn < slotPlan.waves; turn++) {
      const index = (turn + firstTurn) % slotPlan.waves;
      this.rounds.setWave(turn, slot + slotPlan.firstWave + index * slotPlan.waveStride);
    }
    const isInGroup = this.built(0, slot, first, end, fuel) !== 0;
    const start = this.area >>> 2;
    return {
      groups: heap.words[start + Word.nextGroup] - first,
      instructions: heap.words[start + Word.instructions],
      isInGroup,
    };
  }

  private emit(restoreWaves: number, rounds: number): void {
    const { code, area } = this;
    const { slotPlan } = this.machine;
    const instructions = code.i32(0).keep(Type.i32);
    const isInGroup = code.i32(1).keep(Type.i32);
    code.block((leave) => {
      code.loop((nextGroup) => {
        this.emitStart(restoreWaves);
        code.i32(slotPlan.waves).call(rounds).i32(slotPlan.waves).op(I32.ne).brIf(leave);
        this.emitEnd(instructions, leave);
        code.increase(NUMBER, 1).get(NUMBER).get(END).op(I32.ltU);
        code.get(instructions).i32(MOST_BATCH_INSTRUCTIONS).op(I32.ltU).op(I32.and).brIf(nextGroup);
      });
      code.i32(0).set(isInGroup);
    });
    code
      .i32(area)
      .get(NUMBER)
      .memory(I32.store, 4 * Word.nextGroup);
    code
      .i32(area)
      .get(instructions)
      .memory(I32.store, 4 * Word.instructions);
    code.get(isInGroup);
  }

  private emitStart(restoreWaves: number): void {
    const { code, machine } = this;
    const { slotPlan, waveSize } = machine;
    if (slotPlan.ldsBytes > 0) code.get(SLOT).i32(0).i32(ldsBytesToClear(machine)).op(Op.memoryFill).lane(0);
    code.get(SLOT).i32(slotPlan.firstWave).op(I32.add).i32(slotPlan.waves).call(restoreWaves).op(Op.drop);
    const ids = this.emitGroupIds();
    this.forEachWave((index) => {
      code.setScalar(Field.lds, () => code.get(SLOT));
      code.setScalar(Field.scratch, () => code.get(WAVE).i32(waveBytes(waveSize)).op(I32.add));
      code.setScalar(Field.fuel, () => code.get(FUEL));
      for (const { register, value } of ids) code.setScalar(register, () => code.get(value));
      if (machine.checksAny("lds-race", "global-race")) this.emitTags(index);
    });
  }

  private emitGroupIds(): { register: number; value: Local }[] {
    const { code, machine } = this;
    const { groups } = machine.dispatch;
    const groupsBelow = [1, groups[0], groups[0] * groups[1]];
    return groupIdRegisters(machine).map(({ register, parts }) => {
      code.i32(0);
      for (const { axis, shift } of parts) {
        code.get(NUMBER).i32(groupsBelow[axis]).op(I32.divU).i32(groups[axis]).op(I32.remU);
        code.i32(shift).op(I32.shl).op(I32.or);
      }
      return { register, value: code.keep(Type.i32) };
    });
  }

  private emitTags(index: Local): void {
    const { code, machine } = this;
    code.get(NUMBER).i32(epochsPerGroup(machine)).op(I32.mul).i32(1).op(I32.add);
    const first = code.i32(EPOCH).op(I32.mul).keep(Type.i32);
    code.setScalar(Field.groupTag, () => code.get(first));
    code.setScalar(Field.globalTag, () => code.get(index).i32(2).op(I32.mul).get(first).op(I32.add));
    code.setScalar(Field.ldsTag, () => code.get(index).i32(2).op(I32.mul).i32(EPOCH).op(I32.add));
  }

  private emitEnd(instructions: Local, leave: Label): void {
    const { code } = this;
    const sum = code.get(instructions).keep(Type.i32);
    this.forEachWave(() => {
      code.scalar(Field.storeTop).brIf(leave);
      code.get(FUEL).scalar(Field.fuel).op(I32.sub).get(sum).op(I32.add).set(sum);
    });
    code.get(sum).set(instructions);
  }

  private forEachWave(body: (index: Local) => void): void {
    const { code } = this;
    const { firstWave, waveStride, waves } = this.machine.slotPlan;
    const index = code.i32(0).keep(Type.i32);
    code.get(SLOT).i32(firstWave).op(I32.add).set(WAVE);
    code.loop((next) => {
      body(index);
      code.increase(WAVE, waveStride).increase(index, 1).get(index).i32(waves).op(I32.ltU).brIf(next);
    });
  }
}
