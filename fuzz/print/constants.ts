import { floatBits, floatValue } from "../program/floats.js";
import type { Constant } from "../program/program.js";
import { elementOf, type Type } from "../program/types.js";

/** LLVM takes a float in decimal only if that is exact, and spells the others as the bits of a double. */
function floatText(element: bigint, bits: number): string {
  const value = floatValue(element, bits);
  if (Number.isSafeInteger(value * 4) && !Object.is(value, -0)) return value.toFixed(2).replace(/0$/, "");
  const hex = (all: bigint, digits: number): string => all.toString(16).toUpperCase().padStart(digits, "0");
  return bits === 16 ? `0xH${hex(element, 4)}` : `0x${hex(floatBits(value, 64), 16)}`;
}

export function elementText(element: bigint, { kind, bits }: Type): string {
  if (kind === "pointer") return "null";
  if (kind === "float") return floatText(element, bits);
  return bits === 1 ? String(element === 1n) : String(BigInt.asIntN(bits, element));
}

export function constantText({ type, value }: Constant): string {
  if (type.length === 1) return elementText(value[0], type);
  if (value.every((element) => element === 0n)) return "zeroinitializer";
  return `<${value.map((element) => `${elementOf(type).text} ${elementText(element, type)}`).join(", ")}>`;
}
