import { EXEC } from "../../../isa/registers.js";
import { constant, OPS, scalar } from "../../../isa/semantics/expr.js";
import { type CallStandIn, CHECKSUM_SIGNATURE } from "../../checks/stand-ins.js";
import { highWord } from "../../memory/address-space.js";
import { Field, JUMP_TARGET, MOST_QUIET_CALLS, QUIET_CALLS, QuietCall } from "../../state/layout.js";
import { WAVE, WaveCode } from "../../state/wave-code.js";
import { type Label, type Local, signature } from "../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, Op, Type } from "../../wasm/opcodes.js";
import type { LastingMachine } from "../machine.js";
import { Stop } from "./translate.js";
import { UniformCode } from "./uniform-code.js";

/** Takes a wave and the `Stop` of its call or jump. Gives 0 if it has made that, and otherwise the same `Stop`. */
export const QUIET_SIGNATURE = signature([Type.i32, Type.i32]);
const STOP: Local = 1;

export const QUIET_ENTRIES = 1 << 10;
export const entryOfCallee = (address: number): number => (address >>> 2) & (QUIET_ENTRIES - 1);

/** What `quiet-calls.ts` keeps up to date. */
export interface QuietTables {
  /** Heap addresses: the functions that may be called, and the path states in which they may return, by their low bits. */
  readonly callees: number;
  readonly states: number;
  /** A function for each entry of `callees`, if a check asks for them. */
  readonly checksums: WebAssembly.Table | undefined;
}

/** The registers of a call's record, in the order of `QuietCall.registers`. */
export function recordedBy(standIns: readonly CallStandIn[]): number[] {
  const registers = new Set(
    standIns.flatMap(({ recorded = [], kept = [], restored = [] }) => [...recorded, ...kept, ...restored]),
  );
  if (registers.size > QuietCall.words - QuietCall.registers) throw new Error("QuietCall has too few words");
  return [...registers];
}

/** Makes a call or a return, if what stands in for the checks passes it. */
export class QuietCallCode {
  readonly built: Callable;
  private readonly code: WaveCode;
  private readonly module: ModuleBuilder;
  private readonly uniform: UniformCode;
  private readonly recorded: readonly number[];

  constructor(
    private readonly machine: LastingMachine,
    private readonly standIns: readonly CallStandIn[],
    private readonly tables: QuietTables,
  ) {
    const code = new WaveCode(QUIET_SIGNATURE, machine.waveSize);
    this.code = code;
    this.module = new ModuleBuilder(machine.heap.memory, tables.checksums);
    this.uniform = new UniformCode(code, this.module);
    this.recorded = recordedBy(standIns);
    code.block((refuse) => {
      const target = this.emitTarget(refuse);
      code.get(STOP).i32(Stop.call).op(I32.eq);
      code.if(
        () => this.emitCall(target, refuse),
        () => this.emitReturn(target, refuse),
      );
      code.setScalar(Field.pc, () => code.get(target));
      code.i32(0).op(Op.return);
    });
    this.built = this.module.build(code.get(STOP), "quiet call");
  }

  /** Gives the target's address in the code object. */
  private emitTarget(refuse: Label): Local {
    const { loadAddress } = this.machine.locator;
    const isElsewhere = OPS.xor(scalar(JUMP_TARGET + 1), highWord(loadAddress));
    this.uniform.leaveIfAny([isElsewhere, ...this.standIns.flatMap(({ suspect }) => suspect ?? [])], refuse);
    return this.code.scalar(JUMP_TARGET).i32(loadAddress).op(I32.sub).keep(Type.i32);
  }

  private emitCall(callee: Local, refuse: Label): void {
    const { code, standIns, uniform } = this;
    const entry = this.emitEntryOfCallee(() => code.get(callee));
    this.refuseUnlisted(this.tables.callees, entry, () => code.get(callee), refuse);
    code.scalar(Field.quietCalls).i32(MOST_QUIET_CALLS).op(I32.geU).brIf(refuse);
    uniform.leaveIfAny(
      standIns.flatMap(({ suspectCall }) => suspectCall ?? []),
      refuse,
    );

    for (const { beforeCall = [] } of standIns) uniform.write(beforeCall);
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
    for (const register of this.recorded) save(this.wordOf(register), () => code.scalar(register));
    this.addToDepth(1);
    for (const { atCall = [] } of standIns) uniform.write(atCall);
  }

  private emitReturn(target: Local, refuse: Label): void {
    const { code, standIns } = this;
    code.scalar(Field.quietCalls).op(I32.eqz).brIf(refuse);
    const record = this.emitRecord(-1);
    const saved = (word: number): WaveCode => code.get(record).memory(I32.load, 4 * (QUIET_CALLS + word));
    saved(QuietCall.returnAddress).get(target).op(I32.ne).brIf(refuse);
    for (const register of standIns.flatMap(({ kept }) => kept ?? []))
      saved(this.wordOf(register)).scalar(register).op(I32.ne).brIf(refuse);
    const pushState = (): WaveCode => code.scalar(Field.pathState);
    this.refuseUnlisted(this.tables.states, this.pushEntry(pushState).keep(Type.i32), pushState, refuse);
    this.pushChecksum(this.emitEntryOfCallee(() => saved(QuietCall.callee)));
    saved(QuietCall.checksum).op(I32.ne).brIf(refuse);

    this.addToDepth(-1);
    for (const { atReturn = [], restored = [] } of standIns) {
      this.uniform.write(atReturn);
      for (const register of restored) code.setScalar(register, () => saved(this.wordOf(register)));
    }
  }

  private wordOf(register: number): number {
    return QuietCall.registers + this.recorded.indexOf(register);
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
    this.code.get(entry).i32(2).op(I32.shl).memory(I32.load, list);
    pushValue();
    this.code.op(I32.ne).brIf(refuse);
  }

  /** Gives the wave's address plus the offset of a record among its quiet calls. `step` counts from the next free one. */
  private emitRecord(step: number): Local {
    const offset = OPS.mul(OPS.add(scalar(Field.quietCalls), step), 4 * QuietCall.words);
    return this.uniform.push(offset).get(WAVE).op(I32.add).keep(Type.i32);
  }

  private pushChecksum(entry: Local): void {
    const { code } = this;
    if (!this.tables.checksums) {
      code.i32(0);
      return;
    }
    code.get(WAVE);
    this.uniform.push(OPS.xor(scalar(EXEC), -1));
    this.uniform.push(code.waveSize === 64 ? OPS.xor(scalar(EXEC + 1), -1) : constant(0));
    code.get(entry).callIndirect(this.module.typeIndex(CHECKSUM_SIGNATURE));
  }

  private addToDepth(step: number): void {
    this.code.setScalar(Field.quietCalls, () => this.code.scalar(Field.quietCalls).i32(step).op(I32.add));
  }
}
