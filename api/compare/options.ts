import { badInput } from "../../isa/errors.js";
import { DTYPES, type Dtype, ELEMENT_TYPES } from "../elements/types.js";
import { type RunOptions, wholeNumber } from "../run-options.js";
import type { Suppression } from "../suppressions.js";
import { unknownName } from "../wording.js";

/** A scalar, or a vector of `count` elements. */
export interface ReturnType {
  readonly dtype: Dtype;
  readonly count?: number;
}

export interface CompareOptions extends Omit<RunOptions, "listing" | "lendsMemory" | "onPlanned"> {
  /** What the report calls each build. The default is the name of its program. */
  readonly names?: readonly string[];
  /** For floats, in place of the launch's own and the default. If only one is given, the other is 0. */
  readonly rtol?: number;
  readonly atol?: number;
  /** What a callable function returns. Machine code does not say, so without this the value is not compared. */
  readonly returns?: ReturnType;
  /** @internal The same from source, by the function's symbol. */
  readonly declaredReturns?: ReadonlyMap<string, ReturnType>;
  /** @internal */
  readonly suppressions?: readonly Suppression[];
}

/** v0 to v31. A larger value is returned through memory. */
const MOST_RETURNED_BYTES = 128;

export const bytesOfReturn = ({ dtype, count = 1 }: ReturnType): number => count * ELEMENT_TYPES[dtype].size;

/** Each element of a vector of bytes takes a register of its own. */
export const isPackedInRegisters = (type: ReturnType): boolean =>
  bytesOfReturn(type) <= MOST_RETURNED_BYTES && ((type.count ?? 1) === 1 || ELEMENT_TYPES[type.dtype].size > 1);

export function checkOptions(builds: number, { names, rtol, atol, returns }: CompareOptions): void {
  if (builds < 2) throw badInput("a comparison needs two builds or more");
  if (names && names.length !== builds) throw badInput(`there are ${names.length} names for ${builds} builds`);
  for (const [name, value = 0] of Object.entries({ rtol, atol })) {
    if (!(Number.isFinite(value) && value >= 0)) throw badInput(`${name} must be a number of at least 0`);
  }
  if (!returns) return;
  if (!DTYPES.includes(returns.dtype)) throw badInput(unknownName("dtype", String(returns.dtype), DTYPES));
  wholeNumber("the count of returned elements", returns.count, 1);
  if (!isPackedInRegisters(returns))
    throw badInput(`a return value may have at most ${MOST_RETURNED_BYTES} bytes, and cannot be a vector of bytes`);
}
