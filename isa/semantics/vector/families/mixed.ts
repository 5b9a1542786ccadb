import type { Instruction } from "../../../instruction.js";
import type { Expr } from "../../expr.js";
import type { LoweringContext } from "../../operation.js";
import { F16, F16_AS_F32, F32 } from "../data-types.js";
import { type Lowering, laneWise, special } from "../definition.js";
import { fusedMultiplyAdd, roundToHalf, unfusedMultiplyAdd } from "../float/arithmetic.js";
import { SINGLE } from "../float/format.js";
import { DESTINATION_OP_SEL, hasBit } from "../read.js";

// An f32 multiply-add in which `op_sel_hi` says, for each source, whether it is an f16.

type MultiplyAdd = (format: typeof SINGLE, a: Expr, b: Expr, c: Expr, context: LoweringContext) => Expr;

function mixed(multiplyAdd: MultiplyAdd, result: typeof F32): Lowering {
  return (instruction, context) => {
    const source = (index: number) => (hasBit(instruction.modifiers.op_sel_hi, index) ? F16_AS_F32 : F32);
    const lower = laneWise(result, [source(0), source(1), source(2)], (a, b, c) => {
      const value = multiplyAdd(SINGLE, a, b, c, context);
      return result === F16 ? roundToHalf(value, context) : value;
    });
    return lower(instruction, context);
  };
}

function toHighHalf(instruction: Instruction): Instruction {
  const { modifiers } = instruction;
  return { ...instruction, modifiers: { ...modifiers, op_sel: (modifiers.op_sel ?? 0) | (1 << DESTINATION_OP_SEL) } };
}

const MULTIPLY_ADDS: Readonly<Record<string, MultiplyAdd>> = { fma: fusedMultiplyAdd, mad: unfusedMultiplyAdd };

export const MIXED = Object.entries(MULTIPLY_ADDS).flatMap(([stem, multiplyAdd]) => {
  const toHalf = mixed(multiplyAdd, F16);
  return [
    special(`v_${stem}_mix_f32`, mixed(multiplyAdd, F32)),
    special(`v_${stem}_mixlo_f16`, toHalf),
    special(`v_${stem}_mixhi_f16`, (instruction, context) => toHalf(toHighHalf(instruction), context)),
  ];
});
