import { M0 } from "../registers.js";
import { OPS, scalar } from "./expr.js";
import { ne } from "./logic.js";
import type { LoweringContext, Write } from "./operation.js";

const { and, xor } = OPS;

/**
 * Lowering takes the index in M0 as a constant, which would hide that it was never written. So each value that the index
 * picks gets a term in those bits of M0. The term is always 0, but it is unset if they are.
 */
export function pickedByM0(writes: readonly Write[], bits: number, context: LoweringContext): Write[] {
  const zero = ne(and(scalar(M0), bits), context.assume(M0, bits));
  return writes.map((write) => ({ ...write, value: xor(write.value, zero) }));
}
