import { test } from "uvu";
import * as assert from "uvu/assert";
import { ENGINES, execute } from "../../../support/execute.js";
import { F32, F64, modeOf } from "./formats.js";

const { one, denormal, infinity, quietNan, signallingNan, invalid, minus, quiet } = F32;
const FLUSHING = { flush: "both" };

/** A row is [target, behaviour, mnemonic, the value in LDS, the instruction's values, the value after, mode]. */
// biome-ignore format: one case to a line
const CASES = [
  ["gfx942", "keeps the NaN in memory", "ds_add_f32", signallingNan, [minus(quietNan)], quiet(signallingNan)],
  ["gfx942", "gives a negative NaN for ∞ - ∞", "ds_add_f32", infinity, [minus(infinity)], invalid],
  ["gfx942", "keeps a NaN's payload", "ds_add_f64", F64.one, [F64.signallingNan], F64.quiet(F64.signallingNan)],
  ["gfx942", "keeps a NaN's payload", "ds_pk_add_f16", 0x3c007c55n, [0xfe333c00n], 0xfe337e55n],
  ["gfx942", "prefers a number to a quiet NaN", "ds_max_f32", quietNan, [minus(one)], minus(one)],
  ["gfx942", "prefers a signalling NaN", "ds_max_f32", signallingNan, [one], quiet(signallingNan)],
  ["gfx1100", "prefers the new signalling NaN", "ds_min_f64", F64.signallingNan, [F64.signallingNan + 1n], F64.quiet(F64.signallingNan + 1n)],
  ["gfx1200", "prefers a number to any NaN", "ds_min_num_f32", one, [signallingNan], one],
  ["gfx1100", "stores the winner flushed", "ds_min_f32", one, [minus(denormal)], minus(0n), FLUSHING],
  ["gfx1100", "compares flushed values, and stores a denormal", "ds_cmpstore_f32", 7n, [denormal, 0n], denormal, FLUSHING],
  ["gfx1100", "compares denormals that are kept", "ds_cmpstore_f32", 7n, [denormal, 0n], 7n],
];

for (const engine of ENGINES) {
  for (const [target, behaviour, mnemonic, before, values, after, mode] of CASES) {
    test(`${engine}, ${target}: ${mnemonic} ${behaviour}`, async () => {
      const operands = values.map((_, index) => (mnemonic.endsWith("f64") ? "v[2:3]" : `v${2 + 2 * index}`));
      const words = [...new Uint32Array(BigUint64Array.of(0n, ...values).buffer)];
      const { lds } = await execute({
        ...{ engine, target, exec: 1, mode: modeOf(mode) },
        code: `${mnemonic} v0, ${operands.join(", ")}`,
        vectors: { ...words },
        lds: new Uint8Array(BigUint64Array.of(before).buffer),
      });
      assert.is(new BigUint64Array(lds.buffer)[0].toString(16), after.toString(16));
    });
  }
}

test.run();
