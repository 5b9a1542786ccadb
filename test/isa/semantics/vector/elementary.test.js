import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ENGINES, run } from "./run.js";

// The host's math library is the reference. Both sides round a good double, so they differ only beside a tie.

const LANES = 64;
const SMALLEST_NORMAL = 2 ** -126;
const flush = (x) => (Math.abs(x) < SMALLEST_NORMAL ? x * 0 : x);
const between = (min, max) => fc.noBias(fc.nat()).map((n) => min + (n / 2 ** 31) * (max - min));
const anyMagnitude = fc.noBias(fc.float({ noNaN: true, noDefaultInfinity: true }));

/** Keeps the argument small, where the host's result is relatively accurate. */
function sineOfTurns(turns) {
  const halves = Math.round(2 * turns);
  return (halves % 2 === 0 ? 1 : -1) * Math.sin(Math.PI * (2 * turns - halves));
}

const FUNCTIONS = [
  { mnemonic: "v_exp_f32", inputs: between(-140, 140), reference: (x) => flush(Math.fround(2 ** x)) },
  { mnemonic: "v_log_f32", inputs: between(0.5, 2), reference: (x) => Math.log2(flush(x)) },
  { mnemonic: "v_sin_f32", inputs: between(-3, 3), reference: sineOfTurns },
  { mnemonic: "v_cos_f32", inputs: between(-3, 3), reference: (x) => sineOfTurns((x % 1) + 0.25) },
];

async function resultsOf(engine, mnemonic, sources) {
  const words = new Uint32Array(sources.buffer);
  const read = await run(engine, "gfx900", `${mnemonic} v1, v0`, { v0: (lane) => words[lane] });
  return new Float32Array(Uint32Array.from(read("v1")).buffer);
}

for (const engine of ENGINES) {
  for (const { mnemonic, inputs, reference } of FUNCTIONS) {
    test(`${engine}: ${mnemonic} rounds the true value`, () =>
      fc.assert(
        fc.asyncProperty(
          fc.array(fc.oneof(inputs, anyMagnitude), { minLength: LANES, maxLength: LANES }),
          async (numbers) => {
            const sources = Float32Array.from(numbers);
            for (const [lane, result] of (await resultsOf(engine, mnemonic, sources)).entries()) {
              const expected = Math.fround(reference(sources[lane]));
              assert.ok(
                result === expected || Object.is(result, expected),
                `${sources[lane]} gave ${result}, not ${expected}`,
              );
            }
          },
        ),
        { seed: 1, numRuns: 40, endOnFailure: true },
      ));
  }

  test(`${engine}: powers of two and their logarithms are exact`, async () => {
    const exponents = Float32Array.from({ length: LANES }, (_, lane) => 4 * lane - 126);
    const powers = exponents.map((exponent) => 2 ** exponent);
    assert.equal(await resultsOf(engine, "v_exp_f32", exponents), powers);
    assert.equal(await resultsOf(engine, "v_log_f32", powers), exponents);
  });
}

test.run();
