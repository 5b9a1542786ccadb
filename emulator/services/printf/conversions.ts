import { F16, smallFloatValue } from "../../../isa/semantics/vector/float/small.js";
import { NOTATIONS } from "./floats.js";

/** What follows one `%`, with its stars filled in. */
export interface Conversion {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly length: string;
  readonly letter: string;
}

/** By length modifier. `hl` is OpenCL's, and all others mean 64 bits. */
const INTEGER_BITS: Readonly<Record<string, number>> = { hh: 8, h: 16, hl: 32, "": 32 };
const RADIXES: Readonly<Record<string, number>> = { o: 8, x: 16, X: 16 };

export const integerIn = (bytes: Buffer): bigint =>
  bytes.length === 8 ? bytes.readBigInt64LE() : BigInt(bytes.readIntLE(0, bytes.length));

function magnitudeIn(bytes: Buffer): number {
  if (bytes.length < 4) return Math.abs(smallFloatValue(F16, Number(BigInt.asUintN(16, integerIn(bytes)))));
  return Math.abs(bytes.length === 8 ? bytes.readDoubleLE() : bytes.readFloatLE());
}

function withSpaces({ flags, width }: Conversion, text: string): string {
  return flags.includes("-") ? text.padEnd(width) : text.padStart(width);
}

/** Zeros go between the prefix and the digits. */
function withZeros(conversion: Conversion, prefix: string, digits: string): string {
  const { flags, width } = conversion;
  const padsWithZeros = flags.includes("0") && !flags.includes("-");
  return withSpaces(conversion, prefix + (padsWithZeros ? digits.padStart(width - prefix.length, "0") : digits));
}

function signText({ flags }: Conversion, isNegative: boolean): string {
  if (isNegative) return "-";
  if (flags.includes("+")) return "+";
  return flags.includes(" ") ? " " : "";
}

function wholeNumberText(conversion: Conversion, sign: string, magnitude: bigint): string {
  const { flags, precision, letter } = conversion;
  const radix = RADIXES[letter] ?? 10;
  let digits = (magnitude === 0n ? "" : magnitude.toString(radix)).padStart(precision ?? 1, "0");
  if (flags.includes("#") && radix === 8 && !digits.startsWith("0")) digits = `0${digits}`;
  const prefix = flags.includes("#") && radix === 16 && magnitude !== 0n ? `${sign}0x` : sign;
  return precision === undefined ? withZeros(conversion, prefix, digits) : withSpaces(conversion, prefix + digits);
}

function integerText(conversion: Conversion, value: bigint): string {
  const bits = INTEGER_BITS[conversion.length] ?? 64;
  if (!"di".includes(conversion.letter)) return wholeNumberText(conversion, "", BigInt.asUintN(bits, value));
  const signed = BigInt.asIntN(bits, value);
  return wholeNumberText(conversion, signText(conversion, signed < 0n), signed < 0n ? -signed : signed);
}

/** C leaves the form open. This is glibc's. */
function pointerText(conversion: Conversion, address: bigint): string {
  if (address === 0n) return withSpaces(conversion, "(nil)");
  const inHexadecimal = { ...conversion, flags: `${conversion.flags}#`, letter: "x" };
  return wholeNumberText(inHexadecimal, signText(conversion, false), BigInt.asUintN(64, address));
}

function floatText(conversion: Conversion, bytes: Buffer): string {
  const letter = conversion.letter.toLowerCase();
  const magnitude = magnitudeIn(bytes);
  // A NaN has a sign too, which only its bits show.
  const sign = signText(conversion, integerIn(bytes) < 0n);
  if (!Number.isFinite(magnitude)) return withSpaces(conversion, sign + (Number.isNaN(magnitude) ? "nan" : "inf"));
  const digits = NOTATIONS[letter](magnitude, conversion.precision, conversion.flags.includes("#"));
  return withZeros(conversion, letter === "a" ? `${sign}0x` : sign, digits);
}

export const stringText = (conversion: Conversion, text: string): string =>
  withSpaces(conversion, text.slice(0, conversion.precision));

/** For every conversion but `%s`. */
export function numberText(conversion: Conversion, bytes: Buffer): string {
  const { letter } = conversion;
  // HIP skips it, since the pointer is the device's.
  if (letter === "n") return "";
  if (letter === "c") return withSpaces(conversion, String.fromCharCode(bytes[0]));
  if (letter === "p") return pointerText(conversion, integerIn(bytes));
  const small = letter.toLowerCase();
  const text = small in NOTATIONS ? floatText(conversion, bytes) : integerText(conversion, integerIn(bytes));
  return letter === small ? text : text.toUpperCase();
}
