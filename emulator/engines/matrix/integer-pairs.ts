import { OPS } from "../../../isa/semantics/expr.js";
import { packHalves } from "../../../isa/semantics/logic.js";
import type { Matrix, MatrixProduct } from "../../../isa/semantics/matrix/product.js";

/** Each element is two neighbours along k, as the halves of a word. */
function paired(matrix: Matrix): Matrix {
  const { type, layout } = matrix;
  return {
    ...matrix,
    type: {
      ...type,
      bits: 2 * type.bits,
      isPair: true,
      decode: (word) => packHalves(type.decode(word), type.decode(OPS.shrU(word, type.bits))),
    },
    layout(block, across, along) {
      const { lane, index } = layout(block, across, 2 * along);
      return { lane, index: index / 2 };
    },
  };
}

/** The same product in half as many steps, if its factors are small integers: a CPU multiplies two pairs at once. */
export function inPairs(product: MatrixProduct): MatrixProduct {
  const { a, b, depth, places } = product;
  if (a.type.arithmetic !== "i32" || places) return product;
  return { ...product, a: paired(a), b: paired(b), depth: depth / 2 };
}
