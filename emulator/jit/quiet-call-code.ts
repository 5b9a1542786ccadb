import { EXEC, FRAME_POINTER, STACK_POINTER } from "../../isa/registers.js";
import { CHECKSUM_SIGNATURE } from "../checks/register-checksum.js";
import { stackScaleOf } from "../checks/stack-overlap.js";
import type { Machine } from "../machine.js";
import { highWord } from "../state/address-space.js";
import { Field, JUMP_TARGET, MOST_QUIET_CALLS, QUIET_CALLS, QuietCall, shadowOf } from "../state/layout.js";
import { QUIET_ENTRIES, WorkArea } from "../state/work-area.js";
import { type Label, type Local, signature } from "../wasm/code.js";
import { type Callable, ModuleBuilder } from "../wasm/module.js";
import { I32, Op, Type } from "../wasm/opcodes.js";
import { WAVE, WaveCode } from "../wasm/wave-code.js";
import { Stop } from "./translate.js";

/** Takes a wave and the `Stop` of its call or jump. Gives 0 if it has made that, and otherwise the same `Stop`. */
export const QUIET_SIGNATURE = signature([Type.i32, Type.i32]);
const STOP: Local = 1;

/** What the checks read at a call, in the order of `QuietCall.registers`. All but the last must be the same at the return. */
export const RECORDED = [EXEC, EXEC + 1, STACK_POINTER, FRAME_POINTER, Field.storeTop];

export const entryOfCallee = (address: number): number => (address >>> 2) & (QUIET_ENTRIES - 1);

/** The quick tests of `quiet-calls.ts`. `checksums` has a function for each entry of `WorkArea.quietCallees`. */
export class QuietCallCode {
  readonly built: Callable;
  private readonly code: WaveCode;
  private readonly module: ModuleBuilder;

  constructor(
    private readonly machine: Machine,
    checksums: WebAssembly.Table,
  ) {
    const code = new WaveCode(QUIET_SIGNATURE, machine.waveSize);
    this.code = code;
    this.module = new ModuleBuilder(machine.heap.memory, checksums);
    code.block((refuse) => {
      const target = this.emitTarget(refuse);
      code.get(STOP).i32(Stop.call).op(I32.eq);
      code.if(
        () => this.emitCall(target, refuse),
        () => this.emitReturn(target, refuse),
      );
      code
        .setScalar(Field.pc, () => code.get(target))
        .i32(0)
        .op(Op.return);
    });
    this.built = this.module.build(code.get(STOP), "quiet call");
  }

  /** Gives the target's address in the code object. */
  private emitTarget(refuse: Label): Local {
    const { code, machine } = this;
    const { address } = machine.plan.regions[0];
    code
      .scalar(JUMP_TARGET + 1)
      .i32(highWord(address))
      .op(I32.ne)
      .brIf(refuse);
    if (machine.tracksUnset)
      for (const word of [JUMP_TARGET, JUMP_TARGET + 1]) code.scalar(shadowOf("scalar", word)).brIf(refuse);
    return code.scalar(JUMP_TARGET).i32(address).op(I32.sub).keep(Type.i32);
  }

  private emitCall(callee: Local, refuse: Label): void {
    const { code, machine } = this;
    const entry = this.emitEntryOfCallee(() => code.get(callee));
    this.refuseUnlisted(WorkArea.quietCallees, entry, () => code.get(callee), refuse);
    code.scalar(Field.quietCalls).i32(MOST_QUIET_CALLS).op(I32.geU).brIf(refuse);
    const separatesFrames = machine.rules.has("stack-overlap");
    if (separatesFrames)
      code.scalar(Field.storeTop).i32(stackScaleOf(machine)).op(I32.mul).scalar(STACK_POINTER).op(I32.gtU).brIf(refuse);

    const record = this.emitRecord(0);
    const save = (word: number, pushValue: () => void): void => {
      code.get(record);
      pushValue();
      code.memory(I32.store, 4 * (QUIET_CALLS + word));
    };
    save(QuietCall.site, () => code.scalar(Field.ending));
    save(QuietCall.returnAddress, () => code.scalar(Field.pc));
    save(QuietCall.callee, () => code.get(callee));
    save(QuietCall.checksum, () => this.pushChecksum(entry));
    for (const [index, register] of RECORDED.entries()) save(QuietCall.registers + index, () => code.scalar(register));
    this.addToDepth(1);
    if (separatesFrames) this.setStoreTop(() => code.i32(0));
  }

  private emitReturn(target: Local, refuse: Label): void {
    const { code, machine } = this;
    code.scalar(Field.quietCalls).op(I32.eqz).brIf(refuse);
    const record = this.emitRecord(-1);
    const saved = (word: number): WaveCode => code.get(record).memory(I32.load, 4 * (QUIET_CALLS + word));
    saved(QuietCall.returnAddress).get(target).op(I32.ne).brIf(refuse);
    for (const [index, register] of RECORDED.slice(0, -1).entries())
      saved(QuietCall.registers + index)
        .scalar(register)
        .op(I32.ne)
        .brIf(refuse);
    const pushState = (): WaveCode => code.scalar(Field.pathState);
    this.refuseUnlisted(WorkArea.quietStates, this.pushEntry(pushState).keep(Type.i32), pushState, refuse);
    this.pushChecksum(this.emitEntryOfCallee(() => saved(QuietCall.callee)));
    saved(QuietCall.checksum).op(I32.ne).brIf(refuse);

    this.addToDepth(-1);
    if (machine.rules.has("stack-overlap")) this.setStoreTop(() => saved(QuietCall.registers + RECORDED.length - 1));
  }

  /** As `entryOfCallee`. */
  private emitEntryOfCallee(pushAddress: () => WaveCode): Local {
    return this.pushEntry(() => pushAddress().i32(2).op(I32.shrU)).keep(Type.i32);
  }

  private pushEntry(pushKey: () => void): WaveCode {
    pushKey();
    return this.code.i32(QUIET_ENTRIES - 1).op(I32.and);
  }

  private refuseUnlisted(list: number, entry: Local, pushValue: () => void, refuse: Label): void {
    this.code
      .get(entry)
      .i32(2)
      .op(I32.shl)
      .memory(I32.load, this.machine.workArea + list);
    pushValue();
    this.code.op(I32.ne).brIf(refuse);
  }

  /** Gives the wave's address plus the offset of a record among its quiet calls. `step` counts from the next free one. */
  private emitRecord(step: number): Local {
    const { code } = this;
    code
      .scalar(Field.quietCalls)
      .i32(step)
      .op(I32.add)
      .i32(4 * QuietCall.words)
      .op(I32.mul);
    return code.get(WAVE).op(I32.add).keep(Type.i32);
  }

  private pushChecksum(entry: Local): void {
    const { code, machine } = this;
    if (!machine.rules.has("callee-saved")) {
      code.i32(0);
      return;
    }
    code.get(WAVE).scalar(EXEC).i32(-1).op(I32.xor);
    if (machine.waveSize === 64)
      code
        .scalar(EXEC + 1)
        .i32(-1)
        .op(I32.xor);
    else code.i32(0);
    code.get(entry).callIndirect(this.module.typeIndex(CHECKSUM_SIGNATURE));
  }

  private addToDepth(step: number): void {
    this.code.setScalar(Field.quietCalls, () => this.code.scalar(Field.quietCalls).i32(step).op(I32.add));
  }

  /** As in `stack-overlap.ts`. */
  private setStoreTop(pushTop: () => void): void {
    const { code } = this;
    code.raiseScalar(Field.scratchUsed, () => code.scalar(Field.storeTop));
    code.setScalar(Field.storeTop, pushTop);
  }
}
