import { type Expr, OPS, type Value } from "../../expr.js";
import { bitsOfFloat } from "../../float-bits.js";
import type { LoweringContext } from "../../operation.js";
import { F32, scaledInAnyDenormalMode } from "../data-types.js";
import { valu } from "../definition.js";
import { addFloats } from "../float/arithmetic.js";
import { SINGLE } from "../float/format.js";
import { roundingOf } from "../float/mode.js";
import { quietedByMode } from "../float/nans.js";

// Cube maps: the face that a direction points at, and the coordinates on it. In every mode a denormal counts as zero
// when the face is chosen, and is kept as a coordinate.

const { and, leF, ltF, select } = OPS;

/** A result for each face: +x, -x, +y, -y, +z, -z. */
type ByFace = (x: Expr, y: Expr, z: Expr, context: LoweringContext) => readonly Value[];

function cube(name: string, byFace: ByFace) {
  return valu(name, scaledInAnyDenormalMode(F32.unflushed), [F32.raw, F32.raw, F32.raw], (a, b, c, context) => {
    const results = byFace(a, b, c, context);
    const [x, y, z] = [a, b, c].map((axis) => SINGLE.flush(axis));
    const [onX, onY, onZ] = [x, y, z].map((axis, index) =>
      select(ltF(axis, 0), results[2 * index + 1], results[2 * index]),
    );
    const dominates = (one: Expr, other: Expr) => leF(SINGLE.abs(other), SINGLE.abs(one));
    const result = select(and(dominates(z, x), dominates(z, y)), onZ, select(dominates(y, x), onY, onX));
    return quietedByMode(SINGLE, result, context);
  });
}

const minus = (a: Expr): Expr => SINGLE.negate(a);

/** A zero keeps its sign only when rounding down. */
function doubled(axis: Expr, context: LoweringContext): Expr {
  const zero = roundingOf(SINGLE.group, context) === "down" ? SINGLE.zeroOfSign(axis) : 0;
  return select(SINGLE.isTiny(axis), zero, addFloats(SINGLE, axis, axis, context));
}

export const CUBE = [
  cube("v_cubeid_f32", () => [0, 1, 2, 3, 4, 5].map(bitsOfFloat)),
  cube("v_cubesc_f32", (x, _, z) => [minus(z), z, x, x, x, minus(x)]),
  cube("v_cubetc_f32", (_, y, z) => [minus(y), minus(y), z, minus(z), minus(y), minus(y)]),
  cube("v_cubema_f32", (x, y, z, context) =>
    [x, y, z].map((axis) => doubled(axis, context)).flatMap((twice) => [twice, twice]),
  ),
];
