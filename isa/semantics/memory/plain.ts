import type { Instruction } from "../../instruction.js";
import type { LoweringContext, Operation } from "../operation.js";
import type { Addressing } from "./addressing.js";
import { ATOMICS, lowerAtomic } from "./atomics.js";
import { lowerLoadIntoLds, lowerTransfer, TRANSFERS } from "./transfers.js";

const ATOMIC = "atomic_";

/**
 * The loads, stores and atomics that scalar, flat, global, scratch and buffer instructions share. `action` is what
 * follows the memory's name in the mnemonic.
 */
export function lowerPlainAccess(
  action: string,
  addressing: Addressing,
  instruction: Instruction,
  context: LoweringContext,
): Operation | undefined {
  if (action.startsWith(ATOMIC)) {
    const atomic = ATOMICS.get(action.slice(ATOMIC.length));
    return atomic && lowerAtomic(atomic, addressing, instruction, context);
  }
  const transfer = TRANSFERS.get(action.replace("load_lds_", "load_"));
  const goesToLds = instruction.modifiers.lds || action.startsWith("load_lds_");
  return transfer && (goesToLds ? lowerLoadIntoLds : lowerTransfer)(transfer, addressing, instruction, context);
}
