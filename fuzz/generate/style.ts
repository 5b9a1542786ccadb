// Each program gets only some of the features. Programs that have everything are all alike, and one fault hides the rest.
import { float, I1, I8, I16, I32, I64, integer, type Type } from "../program/types.js";
import type { Random } from "../random.js";

/** The share of programs that have each. */
const FEATURE_SHARES = {
  loops: 0.8,
  irreducible: 0.4,
  switches: 0.3,
  exits: 0.25,
  calls: 0.3,
  stack: 0.25,
  dynamicStack: 0.2,
  lds: 0.25,
  global: 0.2,
  flat: 0.3,
  atomics: 0.2,
  barriers: 0.5,
  pressure: 0.15,
  division: 0.3,
  intrinsics: 0.5,
  flags: 0.3,
};

export type Feature = keyof typeof FEATURE_SHARES;

const FLAGS = [I1, I32];
const NARROW = [I8, I16, integer(24), integer(7), I1];
const WIDE = [I64, I64, integer(128), integer(48), integer(96)];
const SHORT_VECTORS = [integer(16, 2), integer(8, 2), integer(8, 4), integer(16, 3), integer(16, 4), integer(8, 8)];
const LONG_VECTORS = [integer(32, 2), integer(32, 3), integer(32, 4), integer(64, 2), integer(16, 8), integer(32, 8)];
const FLOATS = [float(16), float(32), float(32), float(64), float(16, 2), float(32, 2), float(32, 4)];
const HEAVY = [integer(32, 16), integer(32, 8), integer(64, 4), I64];

export interface Style {
  has(feature: Feature): boolean;
  /** Of its variables. */
  readonly types: readonly Type[];
  readonly variables: number;
  /** The most blocks between two barriers. */
  readonly blocks: number;
  /** The most statements in a block. */
  readonly statements: number;
  /** The most operations between a result and its variables. */
  readonly depth: number;
  /** The share of values that are the same in all work-items. */
  readonly uniformShare: number;
}

type Shape = Pick<Style, "types" | "blocks" | "statements" | "depth">;

function someTypes(random: Random, families: readonly (readonly Type[])[]): Type[] {
  const chosen = [random.pick(families), random.pick(families)];
  return [I32, ...Array.from({ length: random.between(2, 5) }, () => random.pick(random.pick(chosen)))];
}

const ALL_FAMILIES = [FLAGS, NARROW, WIDE, SHORT_VECTORS, LONG_VECTORS, FLOATS];

const SHAPES: readonly (readonly [number, (random: Random) => Shape])[] = [
  // Mostly control flow, with flags that live across it.
  [
    4,
    (random) => ({
      types: [...FLAGS, ...someTypes(random, [FLAGS, FLAGS, NARROW])],
      blocks: 12,
      statements: 2,
      depth: 1,
    }),
  ],
  // Mostly arithmetic.
  [3, (random) => ({ types: someTypes(random, ALL_FAMILIES), blocks: 2, statements: 10, depth: 3 })],
  [3, (random) => ({ types: someTypes(random, ALL_FAMILIES), blocks: 7, statements: 4, depth: 2 })],
];

export function chooseStyle(random: Random): Style {
  const entries = Object.entries(FEATURE_SHARES).filter(([, share]) => random.chance(share));
  const features = new Set(entries.map(([feature]) => feature));
  const shape = random.weighted(SHAPES)(random);
  const isCrowded = features.has("pressure");
  return {
    ...shape,
    has: (feature) => features.has(feature),
    types: isCrowded ? [...shape.types, random.pick(HEAVY)] : shape.types,
    variables: isCrowded ? random.between(10, 20) : random.between(3, 8),
    uniformShare: random.pick([0.1, 0.3, 0.6]),
  };
}
