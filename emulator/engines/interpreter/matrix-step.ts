import type { MatrixProduct } from "../../../isa/semantics/matrix/product.js";
import type { Site } from "../../code/site.js";
import type { Wave } from "../../state/wave.js";
import { followUnsetOperands } from "../../unset/matrix.js";
import type { Machine } from "../machine.js";

export function runMatrix(machine: Machine, wave: Wave, site: Site, product: MatrixProduct): void {
  site.multiply ??= machine.matrixUnit.prepare(product);
  if (machine.tracksUnset && followUnsetOperands(wave, site, product, machine.origins)) site.multipliedUnset = true;
  site.multiply(wave);
}
