import type { Matrix, MatrixProduct } from "../../isa/semantics/matrix/product.js";
import type { Wave } from "../state/wave.js";
import type { RegisterLane } from "./origins.js";

// Some targets need a copy of A and B in every 16 lanes. Where the copies differ, the guides define no result, so the
// row or column counts as unset.

const COPY_LANES = 16;

/** For each row of A or column of B, a lane whose copy differs. It is absent if all agree. */
export function differingCopies(
  wave: Wave,
  { source, type }: Matrix,
  { depth }: MatrixProduct,
): RegisterLane[] | undefined {
  if (typeof source !== "number") return undefined;
  const { words, size } = wave;
  let places: RegisterLane[] | undefined;
  for (let register = source; register < source + (depth * type.bits) / 32; register++) {
    const row = wave.indexOf("vector", register, 0);
    for (let lane = COPY_LANES; lane < size; lane++) {
      if (words[row + lane] === words[row + lane - COPY_LANES]) continue;
      places ??= [];
      places[lane % COPY_LANES] ??= { file: "vector", register, lane };
    }
  }
  return places;
}
