import { type Expr, OPS, type Value } from "../../expr.js";
import { bitsOfFloat } from "../../float-bits.js";
import { F32 } from "../data-types.js";
import { valu } from "../definition.js";
import { SINGLE } from "../float/format.js";

// Cube maps: the face that a direction points at, and the coordinates on it.

const { addF, and, leF, ltF, select } = OPS;

/** A result for each face: +x, -x, +y, -y, +z, -z. */
type ByFace = (x: Expr, y: Expr, z: Expr) => readonly Value[];

function cube(name: string, byFace: ByFace) {
  return valu(name, F32, [F32, F32, F32], (x, y, z) => {
    const results = byFace(x, y, z);
    const [onX, onY, onZ] = [x, y, z].map((axis, index) =>
      select(ltF(axis, 0), results[2 * index + 1], results[2 * index]),
    );
    const dominates = (a: Expr, b: Expr) => leF(SINGLE.abs(b), SINGLE.abs(a));
    return select(and(dominates(z, x), dominates(z, y)), onZ, select(dominates(y, x), onY, onX));
  });
}

const minus = (a: Expr): Expr => SINGLE.negate(a);

export const CUBE = [
  cube("v_cubeid_f32", () => [0, 1, 2, 3, 4, 5].map(bitsOfFloat)),
  cube("v_cubesc_f32", (x, _, z) => [minus(z), z, x, x, x, minus(x)]),
  cube("v_cubetc_f32", (_, y, z) => [minus(y), minus(y), z, minus(z), minus(y), minus(y)]),
  cube("v_cubema_f32", (x, y, z) => [x, y, z].map((axis) => addF(axis, axis)).flatMap((twice) => [twice, twice])),
];
