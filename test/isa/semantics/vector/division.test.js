import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ENGINES, run } from "./run.js";

// The sequences that llc-22 emits for `fdiv` must give the quotient that the host's IEEE division gives.

const SINGLE = `v_div_scale_f32 v2, s[4:5], v1, v1, v0
v_div_scale_f32 v3, vcc, v0, v1, v0
v_rcp_f32 v4, v2
v_fma_f32 v5, -v2, v4, 1.0
v_fma_f32 v4, v5, v4, v4
v_mul_f32 v5, v3, v4
v_fma_f32 v6, -v2, v5, v3
v_fma_f32 v5, v6, v4, v5
v_fma_f32 v2, -v2, v5, v3
v_div_fmas_f32 v2, v2, v4, v5
v_div_fixup_f32 v0, v2, v1, v0`;

const DOUBLE = `v_div_scale_f64 v[4:5], s[4:5], v[2:3], v[2:3], v[0:1]
v_rcp_f64 v[6:7], v[4:5]
v_fma_f64 v[8:9], -v[4:5], v[6:7], 1.0
v_fma_f64 v[6:7], v[6:7], v[8:9], v[6:7]
v_div_scale_f64 v[8:9], vcc, v[0:1], v[2:3], v[0:1]
v_fma_f64 v[10:11], -v[4:5], v[6:7], 1.0
v_fma_f64 v[6:7], v[6:7], v[10:11], v[6:7]
v_mul_f64 v[10:11], v[8:9], v[6:7]
v_fma_f64 v[4:5], -v[4:5], v[10:11], v[8:9]
v_div_fmas_f64 v[4:5], v[4:5], v[6:7], v[10:11]
v_div_fixup_f64 v[0:1], v[4:5], v[2:3], v[0:1]`;

const LANES = 64;
const RUNS = Number(process.env.DIVISION_RUNS ?? 30);

const FORMATS = [
  { name: "f32", assembly: SINGLE, Floats: Float32Array, lowest: -126, precision: 24 },
  { name: "f64", assembly: DOUBLE, Floats: Float64Array, lowest: -1022, precision: 53 },
];

/** Numerators and denominators: any two, or two whose quotient is near the denormals, where it is rounded twice. */
function operands({ lowest, precision }) {
  const significand = fc
    .noBias(fc.integer({ min: 0, max: 2 ** (precision - 1) - 1 }))
    .map((bits) => 1 + bits / 2 ** (precision - 1));
  const exponent = fc.integer({ min: lowest - precision, max: 2 - lowest });
  const special = fc.constantFrom(0, -0, 1, Number.POSITIVE_INFINITY, Number.NaN);
  const number = fc.tuple(significand, exponent, fc.constantFrom(1, -1)).map(([m, e, sign]) => sign * m * 2 ** e);
  const any = fc.oneof({ weight: 9, arbitrary: number }, special);
  const tinyQuotient = fc
    .tuple(
      significand,
      significand,
      fc.integer({ min: 0, max: 1 - lowest }),
      fc.integer({ min: -2, max: precision + 2 }),
    )
    .map(([a, b, scale, below]) => [a * 2 ** (scale + lowest - below), -b * 2 ** scale]);
  return fc.array(fc.oneof(fc.tuple(any, any), tinyQuotient), { minLength: LANES, maxLength: LANES });
}

for (const engine of ENGINES) {
  for (const format of FORMATS) {
    const { name, assembly, Floats } = format;
    const dwords = Floats.BYTES_PER_ELEMENT / 4;
    test(`${engine}: the ${name} division sequence rounds correctly`, () =>
      fc.assert(
        fc.asyncProperty(operands(format), async (pairs) => {
          const sources = Floats.from(pairs.flat());
          const words = new Uint32Array(sources.buffer);
          const registers = Array.from({ length: 2 * dwords }, (_, index) => [
            `v${index}`,
            (lane) => words[2 * dwords * lane + index],
          ]);
          const read = await run(engine, "gfx900", assembly, Object.fromEntries(registers));
          const results = Array.from({ length: dwords }, (_, index) => read(`v${index}`));
          const quotients = new Floats(
            Uint32Array.from(pairs.flatMap((_, lane) => results.map((result) => result[lane]))).buffer,
          );
          const expected = Floats.from(pairs, (_, lane) => sources[2 * lane] / sources[2 * lane + 1]);
          for (const [lane, quotient] of quotients.entries())
            assert.ok(
              Object.is(quotient, expected[lane]),
              `${sources[2 * lane]} / ${sources[2 * lane + 1]} gave ${quotient}`,
            );
        }),
        { seed: 1, numRuns: RUNS, endOnFailure: true },
      ));
  }
}

test.run();
