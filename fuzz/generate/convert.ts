import { BITCAST, FPEXT, FPTRUNC, SEXT, TO_FLOAT, TO_INTEGER, TRUNC, ZEXT } from "../operations/conversions.js";
import { EXTRACT_ELEMENT, INSERT_ELEMENT } from "../operations/moves.js";
import { type Operand, word } from "../program/program.js";
import { elementOf, integer, isStorable, type Type, totalBits } from "../program/types.js";
import type { Body } from "./body.js";
import { someConstant } from "./constants.js";

const WIDEST_INTEGER = 128;

/** Between types of one length. */
function convertElements(body: Body, value: Operand, type: Type): Operand {
  const { random } = body;
  const from = value.type;
  if (from.kind === "integer" && type.kind === "integer")
    return body.compute(from.bits > type.bits ? TRUNC : random.pick([ZEXT, SEXT]), type, value);
  if (from.kind === type.kind) return body.compute(from.bits > type.bits ? FPTRUNC : FPEXT, type, value);
  // Floats that come from wide integers soon grow infinite.
  const between = integer(random.pick([8, 16, 16, 32, 64]), type.length);
  if (type.kind === "float") return body.compute(random.pick(TO_FLOAT), type, convert(body, value, between));
  return convert(body, body.compute(random.pick(TO_INTEGER), between, value), type);
}

/** Makes a value of one type depend on one of another, in some way. */
export function convert(body: Body, value: Operand, type: Type): Operand {
  const { random } = body;
  const from = value.type;
  if (from === type) return value;
  const givesBits = type.kind === "integer" && isStorable(from);
  if (givesBits && totalBits(from) === totalBits(type) && isStorable(type)) return body.compute(BITCAST, type, value);
  const isOneInteger = from.kind === "integer" && from.length === 1;
  if (
    givesBits &&
    !isOneInteger &&
    totalBits(from) <= WIDEST_INTEGER &&
    from.length !== type.length &&
    random.chance(0.6)
  )
    return convert(body, body.compute(BITCAST, integer(totalBits(from)), value), type);
  if (from.length === type.length) return convertElements(body, value, type);
  if (from.length > 1) {
    const element = body.compute(EXTRACT_ELEMENT, elementOf(from), value, word(random.below(from.length)));
    return convert(body, element, type);
  }
  if (type.kind === "integer" && isStorable(type) && totalBits(type) <= WIDEST_INTEGER && random.chance(0.7))
    return body.compute(BITCAST, type, convert(body, value, integer(totalBits(type))));
  const element = convert(body, value, elementOf(type));
  return body.apply(INSERT_ELEMENT, someConstant(random, type), element, word(random.below(type.length)));
}
