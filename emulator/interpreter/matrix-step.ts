import type { MatrixProduct } from "../../isa/semantics/matrix/product.js";
import type { Machine } from "../machine.js";
import { prepareMatrix } from "../matrix/index.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import { isUnset, markDefined } from "../unset/unset-uses.js";

/**
 * Runs a matrix product. Kernels pad their tiles with whatever a register holds and drop the rows that it reaches, so
 * the result counts as unset only if one whole operand is.
 */
export function runMatrix(machine: Machine, wave: Wave, site: Site, product: MatrixProduct): void {
  site.multiply ??= prepareMatrix(product, machine);
  if (machine.tracksUnset) followUnsetOperands(machine, wave, site, product);
  site.multiply(wave);
}

function followUnsetOperands({ origins }: Machine, wave: Wave, site: Site, product: MatrixProduct): void {
  const unsetOperand = site.reads.some((use) => isUnset(wave, use))
    ? product.reads.find(({ file, register, count }) =>
        everyWord(wave, register, count, (word, lane) => wave.unsetBits(file, word, lane) === -1),
      )
    : undefined;
  if (!unsetOperand) {
    for (const use of site.writes) markDefined(wave, use);
    return;
  }
  const origin = origins?.firstOrigin(wave, site, [{ ...unsetOperand, bits: -1, lanes: "any" }], undefined);
  for (const { file, register } of site.writes) {
    for (let lane = 0; lane < wave.size; lane++) {
      wave.setUnsetBits(file, register, lane, -1);
      if (origin) origins?.set(wave, { file, register, lane }, origin);
    }
  }
}

function everyWord(
  wave: Wave,
  first: number,
  count: number,
  test: (register: number, lane: number) => boolean,
): boolean {
  for (let register = first; register < first + count; register++) {
    for (let lane = 0; lane < wave.size; lane++) if (!test(register, lane)) return false;
  }
  return true;
}
