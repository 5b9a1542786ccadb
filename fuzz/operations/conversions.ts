import { floatValue } from "../program/floats.js";
import { joined, split } from "../program/types.js";
import { rounded } from "./float.js";
import {
  argumentsOf,
  assume,
  callIntrinsic,
  type ElementMeaning,
  elementwise,
  type Operation,
  SIGNS,
  type Sign,
  type Spelling,
  signed,
  words,
} from "./operation.js";

const castText = (name: string) => (spelling: Spelling) =>
  words(name, ...spelling.flags, spelling.typed[0], "to", spelling.type.text);

const cast = (name: string, meaning: ElementMeaning): Operation => ({
  name,
  text: castText(name),
  evaluate: elementwise(meaning),
});

export const TRUNC = cast("trunc", ([element]) => element);
export const SEXT = cast("sext", ([element], { types }) => signed(element, types[0].bits));
export const ZEXT: Operation = {
  ...cast("zext", ([element], { types, flags }) => {
    assume(!flags.includes("nneg") || signed(element, types[0].bits) >= 0n, "nneg does not hold");
    return element;
  }),
  flags: ["nneg"],
};

export const BITCAST: Operation = {
  name: "bitcast",
  text: castText("bitcast"),
  evaluate: ({ values, types, type }) => split(joined(values[0], types[0]), type),
};

export const ADDRSPACECAST: Operation = {
  name: "addrspacecast",
  text: castText("addrspacecast"),
  evaluate: ({ values }) => values[0],
};

const resize: ElementMeaning = ([element], { types, type }) => rounded(floatValue(element, types[0].bits), type.bits);
export const FPEXT = cast("fpext", resize);
export const FPTRUNC = cast("fptrunc", resize);

/** More than a float has, and fewer than a double. */
const KEPT_BITS = 40;

/** Folds the low bits into one, so that rounding to a double and then to a narrower type is as good as rounding once. */
function withStickyBit(value: bigint): bigint {
  if (value < 0n) return -withStickyBit(-value);
  const dropped = BigInt(Math.max(0, value.toString(2).length - KEPT_BITS));
  const kept = value >> dropped;
  return kept << dropped === value ? value : (kept | 1n) << dropped;
}

function toFloat(sign: Sign): Operation {
  return cast(`${sign.letter}itofp`, ([element], { types, type }) => {
    const value = sign.read(element, types[0].bits);
    return rounded(Number(type.bits === 64 ? value : withStickyBit(value)), type.bits);
  });
}

function toInteger(sign: Sign): Operation {
  const name = `fpto${sign.letter}i.sat`;
  return {
    name,
    text: (spelling) =>
      callIntrinsic(spelling, name, [spelling.type, spelling.types[0]], spelling.type.text, argumentsOf(spelling)),
    evaluate: elementwise(([element], { types, type }) => {
      const value = floatValue(element, types[0].bits) || 0;
      const finite = Math.max(-Number.MAX_VALUE, Math.min(value, Number.MAX_VALUE));
      return sign.saturate(BigInt(Math.trunc(finite)), type.bits);
    }),
  };
}

export const TO_FLOAT = SIGNS.map(toFloat);
export const TO_INTEGER = SIGNS.map(toInteger);
