import { I1 } from "../program/types.js";
import {
  argumentsOf,
  assume,
  callIntrinsic,
  elementwise,
  fits,
  instructionText,
  intrinsicText,
  type Operation,
  SIGNED,
  SIGNS,
  type Sign,
  signed,
  UNSIGNED,
} from "./operation.js";

type Arithmetic = (a: bigint, b: bigint) => bigint;

const sum: Arithmetic = (a, b) => a + b;
const difference: Arithmetic = (a, b) => a - b;
const product: Arithmetic = (a, b) => a * b;
const least: Arithmetic = (a, b) => (a < b ? a : b);
const greatest: Arithmetic = (a, b) => (a > b ? a : b);

function shiftAmount(amount: bigint, bits: number): bigint {
  assume(amount < bits, "a shift by the width or more");
  return amount;
}

const overflows = (sign: Sign, meaning: Arithmetic, [a, b]: bigint[], bits: number): boolean =>
  !fits(sign, meaning(sign.read(a, bits), sign.read(b, bits)), bits);

function wrapping(name: string, meaning: Arithmetic): Operation {
  return {
    name,
    flags: ["nuw", "nsw"],
    text: instructionText(name),
    evaluate: elementwise((elements, { type, flags }) => {
      assume(!flags.includes("nuw") || !overflows(UNSIGNED, meaning, elements, type.bits), "nuw does not hold");
      assume(!flags.includes("nsw") || !overflows(SIGNED, meaning, elements, type.bits), "nsw does not hold");
      return meaning(elements[0], elements[1]);
    }),
  };
}

function bitwise(name: string, meaning: Arithmetic, flags: readonly string[] = []): Operation {
  return {
    name,
    flags,
    text: instructionText(name),
    evaluate: elementwise(([a, b], step) => {
      assume(!step.flags.includes("disjoint") || (a & b) === 0n, "disjoint does not hold");
      return meaning(a, b);
    }),
  };
}

export const ADD = wrapping("add", sum);
export const SUB = wrapping("sub", difference);
export const MUL = wrapping("mul", product);
export const AND = bitwise("and", (a, b) => a & b);
export const OR = bitwise("or", (a, b) => a | b, ["disjoint"]);
export const XOR = bitwise("xor", (a, b) => a ^ b);

export const SHL: Operation = {
  name: "shl",
  flags: ["nuw", "nsw"],
  text: instructionText("shl"),
  evaluate: elementwise(([a, b], { type: { bits }, flags }) => {
    const amount = shiftAmount(b, bits);
    assume(!flags.includes("nuw") || fits(UNSIGNED, a << amount, bits), "nuw does not hold");
    assume(!flags.includes("nsw") || fits(SIGNED, signed(a, bits) << amount, bits), "nsw does not hold");
    return a << amount;
  }),
};

function shiftRight(name: string, sign: Sign): Operation {
  return {
    name,
    flags: ["exact"],
    text: instructionText(name),
    evaluate: elementwise(([a, b], { type: { bits }, flags }) => {
      const amount = shiftAmount(b, bits);
      assume(!flags.includes("exact") || (a >> amount) << amount === a, "exact does not hold");
      return sign.read(a, bits) >> amount;
    }),
  };
}

export const LSHR = shiftRight("lshr", UNSIGNED);
export const ASHR = shiftRight("ashr", SIGNED);

function division(sign: Sign, suffix: string, meaning: Arithmetic): Operation {
  const name = sign.letter + suffix;
  return {
    name,
    text: instructionText(name),
    evaluate: elementwise((elements, { type: { bits } }) => {
      const [a, b] = elements.map((element) => sign.read(element, bits));
      assume(b !== 0n && fits(sign, a / b, bits), "a division by zero, or one that overflows");
      return meaning(a, b);
    }),
  };
}

export const DIVISIONS = SIGNS.flatMap((sign) => [
  division(sign, "div", (a, b) => a / b),
  division(sign, "rem", (a, b) => a % b),
]);
export const UREM = DIVISIONS[3];

function saturating(sign: Sign, suffix: string, meaning: Arithmetic): Operation {
  const name = sign.letter + suffix;
  return {
    name,
    text: intrinsicText(name),
    evaluate: elementwise(([a, b], { type: { bits } }) =>
      sign.saturate(meaning(sign.read(a, bits), sign.read(b, bits)), bits),
    ),
  };
}

export const MIN_MAX = SIGNS.flatMap((sign) => [saturating(sign, "min", least), saturating(sign, "max", greatest)]);
export const SATURATING = SIGNS.flatMap((sign) => [
  saturating(sign, "add.sat", sum),
  saturating(sign, "sub.sat", difference),
]);

/** Gives only the flag. LLVM joins it with a plain operation on the same operands. */
function overflowTest(sign: Sign, suffix: string, meaning: Arithmetic): Operation {
  const name = `${sign.letter}${suffix}.with.overflow`;
  return {
    name,
    text(spelling) {
      const pair = `{ ${spelling.types[0].text}, ${I1.text} }`;
      const both = spelling.compute(callIntrinsic(spelling, name, [spelling.types[0]], pair, argumentsOf(spelling)));
      return `extractvalue ${pair} ${both}, 1`;
    },
    evaluate: elementwise((elements, { types }) => BigInt(overflows(sign, meaning, elements, types[0].bits))),
  };
}

export const OVERFLOW_TESTS = SIGNS.flatMap((sign) => [
  overflowTest(sign, "add", sum),
  overflowTest(sign, "sub", difference),
  overflowTest(sign, "mul", product),
]);

function comparison(predicate: string, sign: Sign, holds: (a: bigint, b: bigint) => boolean): Operation {
  return {
    name: "icmp",
    text: instructionText(`icmp ${predicate}`),
    evaluate: elementwise(([a, b], { types: [{ bits }] }) => BigInt(holds(sign.read(a, bits), sign.read(b, bits)))),
  };
}

export const IS_BELOW = comparison("ult", UNSIGNED, (a, b) => a < b);
export const IS_UNEQUAL = comparison("ne", UNSIGNED, (a, b) => a !== b);
export const COMPARISONS = [
  comparison("eq", UNSIGNED, (a, b) => a === b),
  IS_UNEQUAL,
  ...SIGNS.flatMap((sign) => [
    comparison(`${sign.letter}lt`, sign, (a, b) => a < b),
    comparison(`${sign.letter}le`, sign, (a, b) => a <= b),
    comparison(`${sign.letter}gt`, sign, (a, b) => a > b),
    comparison(`${sign.letter}ge`, sign, (a, b) => a >= b),
  ]),
];
