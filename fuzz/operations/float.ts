// Only operations that IEEE 754 rounds correctly. A double has so many more bits than a float that rounding twice does no
// harm to them. A NaN's bits are open, so to make one counts as undefined.
import { floatBits, floatValue, roundToEven } from "../program/floats.js";
import { assume, elementwise, instructionText, intrinsicText, type Operation } from "./operation.js";

export function rounded(value: number, bits: number): bigint {
  assume(!Number.isNaN(value), "a NaN");
  return floatBits(value, bits);
}

function arithmetic(name: string, meaning: (...values: number[]) => number, text = intrinsicText(name)): Operation {
  return {
    name,
    text,
    evaluate: elementwise((elements, { type: { bits } }) =>
      rounded(meaning(...elements.map((element) => floatValue(element, bits))), bits),
    ),
  };
}

const instruction = (name: string, meaning: (...values: number[]) => number): Operation =>
  arithmetic(name, meaning, instructionText(name));

const isNegative = (value: number): boolean => value < 0 || Object.is(value, -0);

/** `minnum` and `maxnum` may give either zero. */
const ofNumbers = (meaning: (a: number, b: number) => number) => (a: number, b: number) => {
  assume(a !== b || Object.is(a, b), "zeros of both signs");
  return meaning(a, b);
};

export const FLOAT_UNARY = [
  instruction("fneg", (a) => -a),
  arithmetic("fabs", Math.abs),
  arithmetic("sqrt", Math.sqrt),
  arithmetic("floor", Math.floor),
  arithmetic("ceil", Math.ceil),
  arithmetic("trunc", Math.trunc),
  arithmetic("roundeven", roundToEven),
];

export const FLOAT_BINARY = [
  instruction("fadd", (a, b) => a + b),
  instruction("fsub", (a, b) => a - b),
  instruction("fmul", (a, b) => a * b),
  instruction("fdiv", (a, b) => a / b),
  arithmetic("minnum", ofNumbers(Math.min)),
  arithmetic("maxnum", ofNumbers(Math.max)),
  arithmetic("minimum", Math.min),
  arithmetic("maximum", Math.max),
  arithmetic("copysign", (a, b) => (isNegative(a) === isNegative(b) ? a : -a)),
];

function comparison(predicate: string, holds: (a: number, b: number) => boolean): Operation {
  return {
    name: "fcmp",
    text: instructionText(`fcmp ${predicate}`),
    evaluate: elementwise(([a, b], { types: [{ bits }] }) => BigInt(holds(floatValue(a, bits), floatValue(b, bits)))),
  };
}

export const FLOAT_COMPARISONS = [
  comparison("oeq", (a, b) => a === b),
  comparison("olt", (a, b) => a < b),
  comparison("oge", (a, b) => a >= b),
  comparison("une", (a, b) => a !== b),
  comparison("ule", (a, b) => !(a > b)),
  comparison("ugt", (a, b) => !(a <= b)),
];
