import type { Expr } from "../../../isa/semantics/expr.js";
import { WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import type { ModuleBuilder } from "../../wasm/module.js";
import { F64x2, I32, I32x4, I64, Type, V128 } from "../../wasm/opcodes.js";
import { Applications, isOneWord, type Operands } from "./applications.js";
import type { Chunks } from "./chunks.js";
import { LaneLoads } from "./lane-loads.js";
import { LANE_FLAG } from "./pseudo-primitives.js";
import { isGuess } from "./shortcuts.js";
import type { Tables } from "./tables.js";
import { argumentsOf, type Slot, type ValuePlan } from "./value-plan.js";

/** From 32 to 64 are as fast as each other. */
const SEGMENT_VALUES = 48;
/** The words of a double, and the results of one instruction, make the same guess. */
const RECENT_FLAGS = 2;

/** It looks only one level down. */
function isSameValue(a: Expr, b: Expr): boolean {
  if (a.kind !== "apply" || b.kind !== "apply" || a.primitive !== b.primitive) return false;
  const isSameConstant = (x: Expr, y: Expr): boolean =>
    x.kind === "constant" && y.kind === "constant" && x.value === y.value;
  return a.args.length > 0 && a.args.every((arg, index) => arg === b.args[index] || isSameConstant(arg, b.args[index]));
}

/**
 * Computes expressions into locals: uniform words once, and the rest for a chunk of four lanes. A local is used
 * again as soon as its last reader has been emitted.
 */
export class ValueEmitter implements Operands {
  private readonly kept: Local[] = [];
  private readonly loads: LaneLoads;
  private readonly applications: Applications;

  constructor(
    private readonly code: WaveCode,
    module: ModuleBuilder,
    readonly plan: ValuePlan,
    /** Needed only for values that differ between lanes. */
    tables?: Tables,
  ) {
    this.loads = new LaneLoads(code, this, tables);
    this.applications = new Applications(code, module, this);
  }

  /**
   * Emits all that does not depend on the chunk. `rowAddress` pushes where a row that other lanes read is, and `given`
   * has the words that are in locals already.
   */
  emitUniform(rowAddress: (register: number) => void, given?: ReadonlyMap<Expr, Local>): void {
    const { code } = this;
    for (const expr of this.plan.inOrder) {
      const slot = this.slotOf(expr);
      const local = given?.get(expr);
      if (local !== undefined) slot.locals = [local];
      else if (expr.uniform) {
        slot.locals = expr.type === "word" ? [this.computeWord(expr)] : this.computeVector(expr);
        this.kept.push(...slot.locals);
      } else if (expr.kind === "vectorAt") {
        rowAddress(expr.register);
        slot.source = this.keepToEnd(Type.i32);
      } else if (expr.kind === "maskBit") {
        code.mask(expr.register);
        slot.source = this.keepToEnd(Type.i64);
      } else if (expr.kind === "apply" && expr.primitive === LANE_FLAG) {
        this.pushMask(expr.args[0], expr.args[1]);
        slot.source = this.keepToEnd(Type.i64);
      }
    }
  }

  /** If any value was guessed, gives a local with a flag for each lane in which all guesses are right. */
  emitChunk(chunks: Chunks, onComputed: (value: Expr) => void): Local | undefined {
    const { code } = this;
    let areRight: Local | undefined;
    let segment: Slot[] = [];
    let tested: Expr[] = [];
    for (const expr of this.plan.inOrder) {
      if (expr.uniform) continue;
      if (segment.length === SEGMENT_VALUES) {
        this.endSegment(segment, areRight);
        segment = [];
      }
      segment.push(this.slotOf(expr));
      if (isGuess(expr) && !tested.some((flag) => isSameValue(flag, expr.args[1]))) {
        tested = [...tested.slice(-RECENT_FLAGS), expr.args[1]];
        this.pushVector(expr.args[1]);
        if (areRight === undefined) areRight = code.keep(Type.v128);
        else code.get(areRight).op(V128.and).set(areRight);
      }
      this.slotOf(expr).locals ??= this.loads.push(expr, this.slotOf(expr).source, chunks)
        ? [code.keep(Type.v128)]
        : this.computeVector(expr);
      for (const arg of argumentsOf(expr)) this.finishUse(arg);
      onComputed(expr);
    }
    return areRight;
  }

  /**
   * V8 starts all the chains of a basic block side by side, and then spills most of their values. A branch that is never
   * taken, and that would store them, makes it finish one segment before the next.
   */
  private endSegment(segment: readonly Slot[], areRight: Local | undefined): void {
    const { code } = this;
    const alive = segment.flatMap(({ usesLeft, locals = [] }) => (usesLeft > 0 ? locals : []));
    code.get(WAVE).op(I32.eqz);
    code.if(() => {
      for (const local of areRight === undefined ? alive : [...alive, areRight])
        code.get(WAVE).get(local).memory(V128.store);
    });
  }

  /** For a row that is about to be overwritten. */
  loadNow(row: Expr, chunks: Chunks): void {
    const slot = this.slotOf(row);
    if (!slot.locals && this.loads.push(row, slot.source, chunks)) slot.locals = [this.code.keep(Type.v128)];
  }

  /** Makes one of the planned uses of a word, as a vector in a local. */
  useVector(expr: Expr, use: (local: Local) => void): void {
    const { code } = this;
    if (expr.uniform) {
      this.pushVector(expr);
      const splat = code.keep(Type.v128);
      use(splat);
      code.release(splat);
      return;
    }
    use(this.localOf(expr, 0));
    this.finishUse(expr);
  }

  pushWord(expr: Expr): void {
    if (expr.kind === "constant") this.code.i32(expr.value);
    else this.code.get(this.localOf(expr, 0));
  }

  pushVector(expr: Expr, half = 0): void {
    const { code } = this;
    if (isOneWord(expr)) {
      this.pushWord(expr);
      code.op(I32x4.splat);
    } else if (expr.kind === "constant") code.f64(expr.value).op(F64x2.splat);
    else code.get(this.localOf(expr, expr.type === "double" ? half : 0));
  }

  /** Gives back every local that is still held. */
  finish(): void {
    for (const local of this.kept) this.code.release(local);
  }

  private finishUse(expr: Expr): void {
    if (expr.uniform) return;
    const slot = this.slotOf(expr);
    if (--slot.usesLeft === 0) for (const local of slot.locals ?? []) this.code.release(local);
  }

  private computeWord(expr: Expr): Local {
    const { code } = this;
    if (expr.kind === "scalar") code.scalar(expr.register);
    else if (expr.kind === "vectorAt") {
      this.pushWord(expr.lane);
      this.toLaneOffset().get(WAVE).op(I32.add).memory(I32.load, code.rowOffset(expr.register));
    } else if (expr.kind === "apply") this.applications.applyToWords(expr);
    return code.keep(Type.i32);
  }

  private computeVector(expr: Expr): Local[] {
    if (expr.kind !== "apply") throw new Error(`a ${expr.kind} node cannot be computed`);
    this.applications.applyToVector(expr, 0);
    const first = this.code.keep(Type.v128);
    if (expr.type === "word") return [first];
    this.applications.applyToVector(expr, 1);
    return [first, this.code.keep(Type.v128)];
  }

  private pushMask(low: Expr, high: Expr): void {
    this.pushWord(low);
    this.code.op(I64.extendU);
    if (this.code.waveSize === 32) return;
    this.pushWord(high);
    this.code.op(I64.extendU).i64(32).op(I64.shl).op(I64.or);
  }

  private toLaneOffset(): WaveCode {
    return this.code
      .i32(this.code.waveSize - 1)
      .op(I32.and)
      .i32(2)
      .op(I32.shl);
  }

  private keepToEnd(type: Type): Local {
    const local = this.code.keep(type);
    this.kept.push(local);
    return local;
  }

  private slotOf(expr: Expr): Slot {
    const slot = this.plan.slots.get(expr);
    if (!slot) throw new Error(`a ${expr.kind} node was not planned`);
    return slot;
  }

  private localOf(expr: Expr, half: number): Local {
    const local = this.slotOf(expr).locals?.[half];
    if (local === undefined) throw new Error(`a ${expr.kind} node is used before it is computed`);
    return local;
  }
}
