import type { Instruction } from "../../instruction.js";
import { EXEC, M0 } from "../../registers.js";
import { constant, type Expr, laneId, OPS, scalar, vectorAt } from "../expr.js";
import { shrU64 } from "../int64.js";
import { fieldU, lowMask, ne } from "../logic.js";
import { registerOf } from "../operands.js";
import { type Access, LOADED_VECTOR, type LoweringContext, type Operation } from "../operation.js";
import { laneMask, sourceWord } from "../sources.js";
import { DWORD, inLds, ldsAddressInM0, loads, sequence } from "./addressing.js";
import { directRead } from "./lds-direct.js";

// What pixel shaders use to take their parameters from LDS, and to hand on their results.

const { add, and, countOnes, eq, mul, select, shrU, trailingZeros } = OPS;

/**
 * These loads fill all four lanes of a quad if any is active. Only active lanes access memory, so `valueFrom` is
 * given one of those.
 */
function intoWholeQuads(
  accesses: readonly Access[],
  valueFrom: (lane: Expr) => Expr,
  instruction: Instruction,
  context: LoweringContext,
): Operation {
  const quad = and(laneId, -4);
  const active = and(shrU64(laneMask(EXEC, context), quad).low, 0xf);
  const value = valueFrom(add(quad, trailingZeros(active)));
  const register = registerOf(instruction, "dst");
  return { accesses, writes: [{ kind: "vector", register, value, when: ne(active, 0), ignoresExec: true }] };
}

/** An attribute of one primitive is P0, P10 and P20, with four channels each. */
const PARAMETERS = 3;
const PARAMETER_BYTES = 4 * DWORD;

/** The first three lanes of each quad get P0, P10 and P20 of its primitive, and the fourth gets zero. */
export function lowerParameterLoad(instruction: Instruction, context: LoweringContext): Operation {
  const { attr = 0, attr_chan = 0 } = instruction.modifiers;
  // A bit for each quad after the first, set where a new primitive begins.
  const starts = fieldU(scalar(M0), 16, context.waveSize / 4 - 1);
  const primitive = countOnes(and(starts, lowMask(shrU(laneId, 2))));
  const record = add(mul(attr, add(countOnes(starts), 1)), primitive);
  const address = add(ldsAddressInM0(context), mul(record, PARAMETERS * PARAMETER_BYTES));
  const accesses = sequence(PARAMETERS, (index) =>
    loads(inLds(address, PARAMETER_BYTES * index + DWORD * attr_chan), DWORD, LOADED_VECTOR + index),
  );
  const valueFrom = (lane: Expr) =>
    sequence(PARAMETERS, (index) => vectorAt(LOADED_VECTOR + index, lane)).reduce(
      (others, parameter, index) => select(eq(and(laneId, 3), index), parameter, others),
      constant(0),
    );
  return intoWholeQuads(accesses.flat(), valueFrom, instruction, context);
}

/** Every lane gets the same value. */
export function lowerDirectLoad(instruction: Instruction, context: LoweringContext): Operation {
  const { accesses, valueFrom } = directRead(instruction, context);
  return intoWholeQuads(accesses, valueFrom, instruction, context);
}

const CHANNELS = ["src0", "src1", "src2", "src3"] as const;
/** A compressed export names each of its two registers twice. They are passed on packed, as gfx11 passes them. */
const COMPRESSED_CHANNELS = ["src0", "src2"] as const;

export function lowerExport(instruction: Instruction, context: LoweringContext): Operation {
  const { target = 0, compr } = instruction.modifiers;
  const roles = compr ? COMPRESSED_CHANNELS : CHANNELS;
  const values = sequence(CHANNELS.length, (channel) => {
    const operand = instruction.operands[roles[channel]];
    return operand && sourceWord(operand, context);
  });
  return { writes: [], control: { kind: "export", target, values } };
}
