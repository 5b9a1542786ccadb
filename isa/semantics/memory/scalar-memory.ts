import type { Instruction } from "../../instruction.js";
import { OPS, type Pair } from "../expr.js";
import { add64, ltU64, mulWideU, pair, zeroExtend64 } from "../int64.js";
import { operandOf, optionalWord } from "../operands.js";
import type { LoweringContext, Operation, Place } from "../operation.js";
import { sourcePair } from "../sources.js";
import { type Addressing, addOffset, DWORD, immediateOffset } from "./addressing.js";
import { Descriptor } from "./descriptor.js";
import { lowerPlainAccess } from "./plain.js";

const { add, and, maxU, mul } = OPS;

/** The SGPR offset of `s_scratch_*` counts in these. */
const SCRATCH_UNIT_BYTES = 64;

/** Scalar memory ignores the address bits below the size of the access, up to a dword. */
const aligned = ({ low, high }: Pair, bytes: number): Place => ({
  space: "scalar",
  address: pair(and(low, -Math.min(bytes, DWORD)), high),
});

function fromBase(unitBytes: number, instruction: Instruction, context: LoweringContext): Addressing {
  const scalarOffset = mul(optionalWord(instruction, "offset", context), unitBytes);
  const start = add64(sourcePair(operandOf(instruction, "base"), context), zeroExtend64(scalarOffset));
  return {
    locate: (offset, bytes) => ({ place: aligned(addOffset(start, immediateOffset(instruction) + offset), bytes) }),
  };
}

function inScalarBuffer(instruction: Instruction, context: LoweringContext): Addressing {
  const { base, stride, records } = new Descriptor(instruction, context);
  const size = mulWideU(maxU(stride, 1), records);
  const scalarOffset = optionalWord(instruction, "offset", context);
  return {
    checksEachDword: true,
    locate(offset, bytes) {
      const position = zeroExtend64(add(scalarOffset, immediateOffset(instruction) + offset));
      return { place: aligned(add64(base, position), bytes), when: ltU64(position, size) };
    },
  };
}

export function lowerScalarMemory(instruction: Instruction, context: LoweringContext): Operation | undefined {
  const [prefix = "", memory] = /^s_(?:(buffer|scratch)_)?/.exec(instruction.mnemonic) ?? [];
  const addressing =
    memory === "buffer"
      ? inScalarBuffer(instruction, context)
      : fromBase(memory === "scratch" ? SCRATCH_UNIT_BYTES : 1, instruction, context);
  return lowerPlainAccess(instruction.mnemonic.slice(prefix.length), addressing, instruction, context);
}
