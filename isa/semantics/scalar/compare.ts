import { type Expr, OPS, type Pair } from "../expr.js";
import { eq64, ne64, shrU64 } from "../int64.js";
import { geS, geU, gtS, gtU, leS, leU, ne, not, testBit } from "../logic.js";
import { type Definition, salu } from "./meaning.js";

const { eq, ltS, ltU } = OPS;

const SIGNED = Object.entries({ eq, lg: ne, lt: ltS, le: leS, gt: gtS, ge: geS });
const UNSIGNED = Object.entries({ eq, lg: ne, lt: ltU, le: leU, gt: gtU, ge: geU });

const testBit64 = (a: Pair, index: Expr): Expr => testBit(shrU64(a, index).low, 0);

export const COMPARES: readonly Definition[] = [
  ...SIGNED.flatMap(([name, holds]) => [
    salu(`s_cmp_${name}_i32`, ({ a, b }) => ({ scc: holds(a, b) })),
    salu(`s_cmpk_${name}_i32`, ({ a, signedImmediate }) => ({ scc: holds(a, signedImmediate) })),
  ]),
  ...UNSIGNED.flatMap(([name, holds]) => [
    salu(`s_cmp_${name}_u32`, ({ a, b }) => ({ scc: holds(a, b) })),
    salu(`s_cmpk_${name}_u32`, ({ a, immediate }) => ({ scc: holds(a, immediate) })),
  ]),
  salu("s_cmp_eq_u64", ({ a64, b64 }) => ({ scc: eq64(a64, b64) })),
  salu("s_cmp_lg_u64", ({ a64, b64 }) => ({ scc: ne64(a64, b64) })),
  salu("s_bitcmp0_b32", ({ a, b }) => ({ scc: not(testBit(a, b)) })),
  salu("s_bitcmp1_b32", ({ a, b }) => ({ scc: testBit(a, b) })),
  salu("s_bitcmp0_b64", ({ a64, b }) => ({ scc: not(testBit64(a64, b)) })),
  salu("s_bitcmp1_b64", ({ a64, b }) => ({ scc: testBit64(a64, b) })),
];
