import { unsupported } from "../../../errors.js";
import type { Instruction } from "../../../instruction.js";
import { constant, type Expr, OPS, vector, vectorAt } from "../../expr.js";
import { lowerParameterLoad } from "../../memory/graphics.js";
import { LOADED_VECTOR, type LoweringContext, type Write } from "../../operation.js";
import { F16, F16_AS_F32, F32, type FloatType, type SourceType } from "../data-types.js";
import { type Lowering, special } from "../definition.js";
import { fusedMultiplyAdd, roundToHalf } from "../float/arithmetic.js";
import { SINGLE } from "../float/format.js";
import { roundingTowardZero } from "../float/mode.js";
import { quadStart } from "../lane-fetch.js";
import { readSource, type Site } from "../read.js";
import { resultWrites } from "../write.js";

// A pixel's attribute is P0 + i × P10 + j × P20, in two multiply-adds. From gfx11 the three parameters lie in the first
// three lanes of each quad of a VGPR; before that, each instruction reads them from LDS.

const P0 = 0;
const P10 = 1;
const P20 = 2;

function multiplyAddWrites(site: Site, result: FloatType<Expr>, [a, b, c]: readonly Expr[]): Write[] {
  const { instruction, context } = site;
  const sum = fusedMultiplyAdd(SINGLE, a, b, c, context);
  const value = result === F16 ? roundToHalf(sum, context) : sum;
  return resultWrites(site, result.encode(value, context, instruction.modifiers), result.bits);
}

function parameterInQuad(site: Site, index: number, type: SourceType<Expr>, parameter: number): Expr {
  const fetch = { read: (register: number) => vectorAt(register, OPS.or(quadStart, parameter)), when: constant(-1) };
  return readSource({ ...site, fetch, fetchedSource: index }, index, type);
}

const firstStep =
  (type: SourceType<Expr>): Lowering =>
  (instruction, context) => {
    const site = { instruction, context };
    const terms = [parameterInQuad(site, 0, type, P10), readSource(site, 1, F32), parameterInQuad(site, 2, type, P0)];
    return { writes: multiplyAddWrites(site, F32, terms) };
  };

const secondStep =
  (type: SourceType<Expr>, result: FloatType<Expr>): Lowering =>
  (instruction, context) => {
    const site = { instruction, context };
    const terms = [parameterInQuad(site, 0, type, P20), readSource(site, 1, F32), readSource(site, 2, F32)];
    return { writes: multiplyAddWrites(site, result, terms) };
  };

const towardZero =
  (lower: Lowering): Lowering =>
  (instruction, context) =>
    lower(instruction, roundingTowardZero(context));

/** `high` chooses the half that an f16 is. */
function element(word: Expr, type: SourceType<Expr>, { instruction, context }: Site): Expr {
  return type.decode([instruction.modifiers.high ? OPS.shrU(word, 16) : word], context);
}

const parameterInLds = (site: Site, type: SourceType<Expr>, parameter: number): Expr =>
  element(vector(LOADED_VECTOR + parameter), type, site);

function fromLds(writes: (site: Site) => Write[]): Lowering {
  return (instruction: Instruction, context: LoweringContext) => ({
    accesses: lowerParameterLoad(instruction, context).accesses,
    writes: writes({ instruction, context }),
  });
}

function stepFromLds(
  type: SourceType<Expr>,
  parameter: number,
  result: FloatType<Expr>,
  addend: (site: Site) => Expr,
): Lowering {
  return fromLds((site) =>
    multiplyAddWrites(site, result, [parameterInLds(site, type, parameter), readSource(site, 0, F32), addend(site)]),
  );
}

const secondSource = (site: Site): Expr => readSource(site, 1, F32);

/** Its second source has the f16 in the half that `high` chooses. */
function halfOfSecondSource(site: Site): Expr {
  const { instruction } = site;
  const modifiers = { op_sel: instruction.modifiers.high ? 0b10 : 0 };
  return readSource({ ...site, instruction: { ...instruction, modifiers } }, 1, F16_AS_F32);
}

/** In the order in which `v_interp_mov_f32` numbers them. */
const MOVED_PARAMETERS = [P10, P20, P0];

const secondStepInLds = stepFromLds(F32, P20, F32, secondSource);
const secondStepInQuad = secondStep(F32, F32);

export const INTERPOLATION = [
  special("v_interp_p2_f32", (instruction, context) =>
    (context.target.interpolatesFromLds ? secondStepInLds : secondStepInQuad)(instruction, context),
  ),
  special("v_interp_p10_f32", firstStep(F32)),
  special("v_interp_p10_f16_f32", firstStep(F16_AS_F32)),
  special("v_interp_p2_f16_f32", secondStep(F16_AS_F32, F16)),
  special("v_interp_p10_rtz_f16_f32", towardZero(firstStep(F16_AS_F32))),
  special("v_interp_p2_rtz_f16_f32", towardZero(secondStep(F16_AS_F32, F16))),

  special(
    "v_interp_p1_f32",
    stepFromLds(F32, P10, F32, (site) => parameterInLds(site, F32, P0)),
  ),
  special(
    "v_interp_p1ll_f16",
    stepFromLds(F16_AS_F32, P10, F32, (site) => parameterInLds(site, F16_AS_F32, P0)),
  ),
  special("v_interp_p1lv_f16", stepFromLds(F16_AS_F32, P10, F32, halfOfSecondSource)),
  special(["v_interp_p2_f16", "v_interp_p2_legacy_f16"], stepFromLds(F16_AS_F32, P20, F16, secondSource)),
  special(
    "v_interp_mov_f32",
    fromLds((site) => {
      const { instruction, context } = site;
      const { parameter = 0 } = instruction.modifiers;
      if (parameter >= MOVED_PARAMETERS.length) throw unsupported(`the parameter ${parameter} is reserved`);
      const value = parameterInLds(site, F32.raw, MOVED_PARAMETERS[parameter]);
      return resultWrites(site, F32.encode(value, context, instruction.modifiers), 32);
    }),
  ),
];
