// Intrinsics that count and move bits.
import { argumentsOf, callIntrinsic, elementwise, intrinsicText, type Operation, signed } from "./operation.js";

/** With the highest first. */
const digitsOf = (element: bigint, bits: number): string => element.toString(2).padStart(bits, "0");
const lengthOfMatch = (digits: string, pattern: RegExp): bigint => BigInt(pattern.exec(digits)?.[0].length ?? 0);
const reversed = (digits: string, width: number): bigint =>
  BigInt(
    `0b${digits
      .match(new RegExp(`.{${width}}`, "g"))
      ?.reverse()
      .join("")}`,
  );

function unary(name: string, meaning: (element: bigint, bits: number) => bigint): Operation {
  return {
    name,
    text: intrinsicText(name),
    evaluate: elementwise(([element], { type }) => meaning(element, type.bits)),
  };
}

/** Its second argument says that no value is poison. */
function total(name: string, meaning: (element: bigint, bits: number) => bigint): Operation {
  return {
    ...unary(name, meaning),
    text: (spelling) =>
      callIntrinsic(spelling, name, [spelling.type], spelling.type.text, [...argumentsOf(spelling), ["i1", "false"]]),
  };
}

export const UNARY = [
  unary("ctpop", (element, bits) => BigInt(digitsOf(element, bits).replaceAll("0", "").length)),
  unary("bitreverse", (element, bits) => reversed(digitsOf(element, bits), 1)),
  total("ctlz", (element, bits) => lengthOfMatch(digitsOf(element, bits), /^0*/)),
  total("cttz", (element, bits) => lengthOfMatch(digitsOf(element, bits), /0*$/)),
  total("abs", (element, bits) => (signed(element, bits) < 0n ? -element : element)),
];

/** Only for an even number of bytes. */
export const BSWAP = unary("bswap", (element, bits) => reversed(digitsOf(element, bits), 8));

function funnelShift(name: string, lowestBit: (amount: bigint, bits: bigint) => bigint): Operation {
  return {
    name,
    text: intrinsicText(name),
    evaluate: elementwise(([high, low, amount], { type }) => {
      const bits = BigInt(type.bits);
      return ((high << bits) | low) >> lowestBit(amount % bits, bits);
    }),
  };
}

export const FUNNEL_SHIFTS = [
  funnelShift("fshl", (amount, bits) => bits - amount),
  funnelShift("fshr", (amount) => amount),
];
