import { floatBits } from "../program/floats.js";
import type { Constant } from "../program/program.js";
import type { Type } from "../program/types.js";
import type { Random } from "../random.js";

/** Where masks, carries and narrower instructions begin and end. */
const EDGES = [7, 8, 15, 16, 23, 24, 31, 32, 63];
const FLOATS = [0, -0, 0.5, 1, -1, 2, 4, 3.25, -7.5, 255, 0.1, 1e-3, 1000];

function randomBits(random: Random, bits: number): bigint {
  const words = Array.from({ length: Math.ceil(bits / 32) }, () => BigInt(random.word()));
  return words.reduce((all, word) => (all << 32n) | word);
}

/** Often one that a compiler treats specially. */
export function someBits(random: Random, bits: number): bigint {
  const edge = BigInt(random.pick([...EDGES.filter((one) => one < bits), bits - 1, random.below(bits)]));
  const value = random.weighted([
    [3, BigInt(random.between(-4, 20))],
    [2, (1n << edge) - 1n],
    [1, 1n << edge],
    [1, -(1n << edge)],
    [1, 0xffn << edge],
    [4, randomBits(random, bits)],
  ]);
  return BigInt.asUintN(bits, value);
}

export function someConstant(random: Random, type: Type): Constant {
  const element = (): bigint =>
    type.kind === "float" ? floatBits(random.pick(FLOATS), type.bits) : someBits(random, type.bits);
  const value = random.chance(0.5) ? Array(type.length).fill(element()) : Array.from({ length: type.length }, element);
  return { kind: "constant", type, value };
}
