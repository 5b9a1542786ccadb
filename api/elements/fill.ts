import { badInput } from "../../isa/errors.js";
import { type ElementType, elementsOf, type Numeric } from "./types.js";

/** Writes a buffer's first contents over zeros. */
export type Filler = (bytes: Uint8Array) => void;

export function constantFill(type: ElementType, value: Numeric): Filler {
  // Pages that nothing touches cost no memory.
  if (Object.is(value, 0)) return () => {};
  return (bytes) => void elementsOf(bytes, type).fill(type.store(value));
}

function fillWith(bytes: Uint8Array, type: ElementType, valueAt: (index: number) => Numeric): void {
  const elements = elementsOf(bytes, type);
  const { store } = type;
  for (let index = 0; index < elements.length; index++) elements[index] = store(valueAt(index));
}

export function iotaFill(type: ElementType): Filler {
  return (bytes) => fillWith(bytes, type, (index) => index);
}

const WORD = 2 ** 32;
export const GOLDEN_RATIO = 0x9e3779b9;

/** MurmurHash3's finalizer. */
export function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

export const seedOfName = (name: string): number =>
  [...name].reduce((seed, character) => scramble(seed + character.charCodeAt(0)), 0);

export interface RandomRange {
  readonly seed: number;
  readonly min?: Numeric;
  readonly max?: Numeric;
}

/** Uniform values from `min` to `max`: by default all integers of the type, or floats from 0 to 1. */
export function randomFill(type: ElementType, range: RandomRange): Filler {
  const start = scramble(range.seed);
  const wordAt = (index: number): number => scramble(start + Math.imul(index + 1, GOLDEN_RATIO));
  const valueAt = type.kind === "float" ? randomFloats(range, wordAt) : randomIntegers(type, range, wordAt);
  return (bytes) => fillWith(bytes, type, valueAt);
}

type Sequence<T> = (index: number) => T;

function randomFloats({ min = 0, max = 1 }: RandomRange, wordAt: Sequence<number>): Sequence<number> {
  const [low, span] = [Number(min), Number(max) - Number(min)];
  if (!(span >= 0 && Number.isFinite(span))) throw badInput(`there is no finite range from ${min} to ${max}`);
  return (index) => low + (wordAt(index) / WORD) * span;
}

function randomIntegers(type: ElementType, range: RandomRange, wordAt: Sequence<number>): Sequence<Numeric> {
  const values = 1n << BigInt(type.size * 8);
  const lowest = type.kind === "signed" ? -values / 2n : 0n;
  const [min, max] = [BigInt(range.min ?? lowest), BigInt(range.max ?? lowest + values - 1n)];
  if (min > max) throw badInput(`there is no range from ${min} to ${max}`);
  const span = max - min + 1n;
  if (type.size === 8) {
    return (index) => min + ((((BigInt(wordAt(2 * index)) << 32n) | BigInt(wordAt(2 * index + 1))) * span) >> 64n);
  }
  const [low, scale] = [Number(min), Number(span) / WORD];
  return (index) => low + Math.floor(wordAt(index) * scale);
}
