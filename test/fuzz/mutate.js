// Seeded mutation fuzzing, shared by the tests of every parser. FUZZ_RUNS sets the number of inputs, FUZZ_SEED the seed.
import { WavesanError } from "#isa/errors.js";

export const FUZZ_RUNS = Number(process.env.FUZZ_RUNS ?? 300);
const FUZZ_SEED = Number(process.env.FUZZ_SEED ?? 1);

/** Returns `below(n)`, which draws a whole number from 0 to n - 1. */
export function seededRandom(seed) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  return (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
}

const pick = (items, below) => items[below(items.length)];
const EDGE_VALUES = [0, 1, 2, 0x7f, 0x80, 0xff, 0x7fff, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff];

/** Each changes `bytes` in place, at `at`. */
const BYTE_MUTATIONS = [
  (bytes, at, below) => bytes.fill(bytes[at] ^ (1 << below(8)), at, at + 1),
  (bytes, at, below) => bytes.fill(below(256), at, at + 1),
  (bytes, at, below) => bytes.fill(bytes[at] + below(17) - 8, at, at + 1),
  (bytes, at, below) => bytes.fill(pick([0, 0xff], below), at, at + 1 + below(16)),
  (bytes, at, below) => {
    const from = below(bytes.length);
    return bytes.copyWithin(at, from, from + 1 + below(32));
  },
  (bytes, at, below) => {
    const start = at - (at % 4);
    const value = Uint32Array.of(pick([...EDGE_VALUES, bytes.length], below));
    bytes.set(new Uint8Array(value.buffer).subarray(0, bytes.length - start), start);
    return bytes;
  },
];

/** A copy of `original` with a few bytes changed, and now and then cut short. */
export function mutateBytes(original, below) {
  const bytes = new Uint8Array(original);
  for (let count = 1 + below(4); count > 0; count--) pick(BYTE_MUTATIONS, below)(bytes, below(bytes.length), below);
  return below(16) === 0 ? bytes.subarray(0, below(bytes.length)) : bytes;
}

const ODD_TOKENS = [..."()[]{}<>,:;\"'\\$%@#-+*/|&!~=.\n\t\0é", "", "-1", "0x", "1e999", "4294967296", "9".repeat(30)];

/** A copy of `original` with a few tokens dropped, replaced, repeated or moved, and now and then cut short. */
export function mutateText(original, below) {
  const tokens = original.match(/[\w.]+|[^\w.]/g) ?? [""];
  for (let count = 1 + below(4); count > 0; count--) {
    const from = below(tokens.length);
    const replacements = [[], [pick(ODD_TOKENS, below)], [tokens[from] ?? ""], tokens.slice(from, from + below(24))];
    tokens.splice(below(tokens.length), below(3), ...pick(replacements, below));
  }
  const text = tokens.join("");
  return below(16) === 0 ? text.slice(0, below(text.length)) : text;
}

/**
 * Gives `parse` FUZZ_RUNS mutants of the samples, which are strings or bytes. It may return or throw a WavesanError;
 * anything else fails the test, with the run's number. Resolves to the counts of both outcomes.
 */
export async function fuzz(samples, parse) {
  const below = seededRandom(FUZZ_SEED);
  const outcomes = { accepted: 0, refused: 0 };
  for (let run = 0; run < FUZZ_RUNS; run++) {
    const index = run % samples.length;
    const mutate = typeof samples[index] === "string" ? mutateText : mutateBytes;
    try {
      await parse(mutate(samples[index], below), index);
      outcomes.accepted++;
    } catch (error) {
      if (!(error instanceof WavesanError)) {
        throw new Error(`run ${run} of seed ${FUZZ_SEED}, on sample ${index}: ${error.stack}`, { cause: error });
      }
      outcomes.refused++;
    }
  }
  return outcomes;
}
