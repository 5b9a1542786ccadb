import { registersIn } from "../../isa/registers.js";
import type { MatrixProduct } from "../../isa/semantics/matrix/product.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Origins } from "./origins.js";
import { isUnset, markDefined } from "./unset-uses.js";

// Kernels pad their tiles with whatever a register holds and drop the rows that it reaches. So a factor makes the result
// unset only if it reaches all of it. An element of the accumulator reaches just its own place.

function isWhollyUnset(wave: Wave, register: number): boolean {
  for (let lane = 0; lane < wave.size; lane++) if (wave.unsetBits("vector", register, lane) !== -1) return false;
  return true;
}

/** A register that spoils the whole result. Each register of a factor takes part in every sum. */
function spoilerOf(wave: Wave, { reads, a, b }: MatrixProduct): number | undefined {
  for (const range of reads.filter(({ file }) => file === "vector")) {
    const unset = registersIn(range).filter((register) => isWhollyUnset(wave, register));
    // Narrow elements may be padded along the sum too, against zeros in the other factor.
    const isWideFactor = [a, b].some(({ source, type }) => source === range.register && type.bits >= 16);
    if (unset.length >= (isWideFactor ? 1 : range.count)) return unset[0];
  }
  return undefined;
}

/** Before a matrix product: marks what will be unset in its result. */
export function followUnsetOperands(
  wave: Wave,
  site: Site,
  product: MatrixProduct,
  origins: Origins | undefined,
): void {
  if (!site.reads.some((use) => isUnset(wave, use))) {
    for (const use of site.writes) markDefined(wave, use);
    return;
  }
  const { c, result } = product;
  const spoiler = spoilerOf(wave, product);
  const accumulator = typeof c.source === "number" && c.type.bits >= 32 ? c.source : undefined;
  for (const [index, register] of registersIn(result).entries()) {
    const source = spoiler ?? (accumulator === undefined ? undefined : accumulator + index);
    for (let lane = 0; lane < wave.size; lane++) {
      const isSpoilt = source !== undefined && (spoiler !== undefined || wave.unsetBits("vector", source, lane) !== 0);
      const origin =
        isSpoilt &&
        origins?.firstOrigin(wave, site, [{ file: "vector", register: source, bits: -1, lanes: lane }], lane);
      wave.setUnsetBits("vector", register, lane, isSpoilt ? -1 : 0);
      if (origin) origins?.set(wave, { file: "vector", register, lane }, origin);
    }
  }
}
