import type { Application, Expr } from "../../../isa/semantics/expr.js";
import type { PrimitiveName } from "../../../isa/semantics/primitives.js";
import type { WaveCode } from "../../state/wave-code.js";
import { signature } from "../../wasm/code.js";
import type { ModuleBuilder } from "../../wasm/module.js";
import { F64x2, I32x4, Type } from "../../wasm/opcodes.js";
import { type Arguments, SCALAR_FORMS, vectorFormOf } from "../../wasm/primitive-code.js";

/** Pushes values that have been computed. */
export interface Operands {
  pushWord(expr: Expr): void;
  pushVector(expr: Expr, half?: number): void;
}

export const isOneWord = (expr: Expr): boolean => expr.uniform && expr.type === "word";

/** Pushes the result of a primitive: in its vector form if it has one, and otherwise lane by lane. */
export class Applications {
  constructor(
    private readonly code: WaveCode,
    private readonly module: ModuleBuilder,
    private readonly operands: Operands,
  ) {}

  /** For a uniform word. */
  applyToWords(expr: Application): void {
    const { code } = this;
    const args: Arguments = { push: (index) => this.operands.pushWord(expr.args[index]), pushUniform: () => {} };
    const vectorForm = vectorFormOf(expr);
    if (vectorForm && !SCALAR_FORMS[expr.primitive.name as PrimitiveName]) {
      vectorForm(code, this.vectorArguments(expr), 0);
      code.op(I32x4.extractLane).lane(0);
    } else this.applyToOneLane(expr, args);
  }

  applyToVector(expr: Application, half: number): void {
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
      this.operands.pushWord(expr);
      return;
    }
    this.operands.pushVector(expr, lane >> 1);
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
      push: (index, half) => this.operands.pushVector(args[index], half),
      pushUniform: (index) => this.operands.pushWord(args[index]),
    };
  }
}
