import type { MatrixProduct } from "../../../isa/semantics/matrix/product.js";
import type { Site } from "../../code/site.js";
import type { Wave } from "../../state/wave.js";
import { followUnsetOperands } from "../../unset/matrix.js";
import type { Machine } from "../machine.js";
import { prepareMatrix } from "../matrix/index.js";

export function runMatrix(machine: Machine, wave: Wave, site: Site, product: MatrixProduct): void {
  site.multiply ??= prepareMatrix(product, machine);
  if (machine.tracksUnset) followUnsetOperands(wave, site, product, machine.origins);
  site.multiply(wave);
}
