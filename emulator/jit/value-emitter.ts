import type { Application, CrossLaneRead, Expr } from "../../isa/semantics/expr.js";
import type { PrimitiveName } from "../../isa/semantics/primitives.js";
import { type Local, signature } from "../wasm/code.js";
import type { ModuleBuilder } from "../wasm/module.js";
import { F64x2, I32, I32x4, I64, Type, V128 } from "../wasm/opcodes.js";
import { fixedValuesOf, type Windows, windowsOf } from "./fixed-rows.js";
import { type Arguments, SCALAR_FORMS, vectorFormOf } from "./primitive-code.js";
import { LANE_FLAG } from "./pseudo-primitives.js";
import type { TableSpace } from "./table-space.js";
import { argumentsOf, type Slot, type ValuePlan } from "./value-plan.js";
import { WAVE, type WaveCode } from "./wave-code.js";
import { LANE_IDS } from "./work-area.js";

/** Where the lanes being computed are. */
export interface Chunk {
  /** The wave's address plus the offset of the chunk in a row. */
  readonly pointer: Local;
  /** The number of its first lane, as an i64. */
  readonly firstLane: Local;
}

const isOneWord = (expr: Expr): boolean => expr.uniform && expr.type === "word";

/**
 * Computes expressions into locals: uniform words once, and the rest for a chunk of four lanes. A local is used
 * again as soon as its last reader has been emitted.
 */
export class ValueEmitter {
  private readonly kept: Local[] = [];
  chunk: Chunk | undefined;

  constructor(
    private readonly code: WaveCode,
    private readonly module: ModuleBuilder,
    private readonly plan: ValuePlan,
    /** Needed only for values that differ between lanes. */
    private readonly tables?: TableSpace,
  ) {}

  /** Emits all that does not depend on the chunk. `rowAddress` pushes where a row that other lanes read is. */
  emitUniform(rowAddress: (register: number) => void): void {
    const { code } = this;
    for (const expr of this.plan.inOrder) {
      const slot = this.slotOf(expr);
      if (expr.uniform) {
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

  emitChunk(): void {
    for (const expr of this.plan.inOrder) {
      if (expr.uniform) continue;
      this.slotOf(expr).locals = this.computeVector(expr);
      for (const arg of argumentsOf(expr)) this.finishUse(arg);
    }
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
    for (const [expr, { usesLeft, locals = [] }] of this.plan.slots) {
      if (usesLeft > 0 && !expr.uniform) for (const local of locals) this.code.release(local);
    }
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
    } else if (expr.kind === "apply") {
      const args: Arguments = { push: (index) => this.pushWord(expr.args[index]), pushUniform: () => {} };
      const vectorForm = vectorFormOf(expr);
      if (vectorForm && !SCALAR_FORMS[expr.primitive.name as PrimitiveName]) {
        vectorForm(code, this.vectorArguments(expr), 0);
        code.op(I32x4.extractLane).lane(0);
      } else this.applyToOneLane(expr, args);
    }
    return code.keep(Type.i32);
  }

  private computeVector(expr: Expr): Local[] {
    const { code } = this;
    if (expr.type === "double" && expr.kind === "apply") {
      return [0, 1].map((half) => {
        this.applyToVector(expr, half);
        return code.keep(Type.v128);
      });
    }
    const { pointer, firstLane } = this.chunk ?? { pointer: WAVE, firstLane: WAVE };
    const { source } = this.slotOf(expr);
    if (expr.kind === "vector") code.get(pointer).memory(V128.load, code.rowOffset(expr.register));
    else if (expr.kind === "laneId") this.pushColumn().memory(V128.load, LANE_IDS);
    else if (expr.kind === "apply" && expr.args.length === 0) this.loadFixed(V128.load, fixedValuesOf(expr) ?? []);
    else if (expr.kind === "vectorAt") this.permute(expr, source ?? WAVE);
    else if (source !== undefined) code.get(source).get(firstLane).op(I64.shrU).flagsOfLowBits();
    else if (expr.kind === "apply") this.applyToVector(expr, 0);
    return [code.keep(Type.v128)];
  }

  /** Pushes the offset of the chunk in a row. */
  private pushColumn(): WaveCode {
    return this.code
      .get(this.chunk?.pointer ?? WAVE)
      .get(WAVE)
      .op(I32.sub);
  }

  private loadFixed(opcode: number, row: readonly number[]): WaveCode {
    return this.pushColumn().memory(opcode, this.tables?.addressOfRow(row));
  }

  private permute(read: CrossLaneRead, row: Local): void {
    const sources = fixedValuesOf(read.lane);
    const windows: Windows | undefined = sources && windowsOf(sources);
    if (!windows) {
      this.gather(read, row);
      return;
    }
    this.loadFixed(I32.load, windows.starts).get(row).op(I32.add).memory(V128.load);
    this.loadFixed(V128.load, windows.shuffles).op(V128.swizzle);
  }

  private gather({ lane }: CrossLaneRead, row: Local): void {
    const { code } = this;
    this.pushVector(lane);
    code
      .i32(code.waveSize - 1)
      .op(I32x4.splat)
      .op(V128.and)
      .i32(2)
      .op(I32x4.shl)
      .get(row)
      .op(I32x4.splat)
      .op(I32x4.add);
    const addresses = code.keep(Type.v128);
    for (const index of [3, 2, 1, 0]) code.get(addresses).op(I32x4.extractLane).lane(index);
    code.memory(V128.load32Zero);
    for (const index of [1, 2, 3]) code.memory(V128.load32Lane).lane(index);
    code.release(addresses);
  }

  private applyToVector(expr: Application, half: number): void {
    const { code } = this;
    const form = vectorFormOf(expr);
    if (form) {
      form(code, this.vectorArguments(expr), half);
      return;
    }
    const [shape, lanes] = expr.type === "word" ? [I32x4, 4] : [F64x2, 2];
    for (let lane = 0; lane < lanes; lane++) {
      const push = (index: number): void => this.pushLane(expr.args[index], 2 * half + lane);
      this.applyToOneLane(expr, { push, pushUniform: push });
      if (lane === 0) code.op(shape.splat);
      else code.op(shape.replaceLane).lane(lane);
    }
  }

  private pushLane(expr: Expr, lane: number): void {
    if (isOneWord(expr)) {
      this.pushWord(expr);
      return;
    }
    this.pushVector(expr, lane >> 1);
    if (expr.type === "word") this.code.op(I32x4.extractLane).lane(lane);
    else this.code.op(F64x2.extractLane).lane(lane & 1);
  }

  /** A primitive with no WebAssembly of its own is its JavaScript, called from WebAssembly. */
  private applyToOneLane({ primitive, args, type }: Application, values: Arguments): void {
    const form = SCALAR_FORMS[primitive.name as PrimitiveName];
    if (form) {
      form(this.code, values, 0);
      return;
    }
    const wasmType = (of: Expr["type"]): Type => (of === "word" ? Type.i32 : Type.f64);
    for (const index of args.keys()) values.push(index);
    this.code.call(
      this.module.import(
        primitive.lane,
        signature(
          args.map((arg) => wasmType(arg.type)),
          wasmType(type),
        ),
      ),
    );
  }

  private vectorArguments({ args }: Application): Arguments {
    return {
      push: (index, half) => this.pushVector(args[index], half),
      pushUniform: (index) => this.pushWord(args[index]),
    };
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
