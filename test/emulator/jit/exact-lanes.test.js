import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { VCC } from "#isa/registers.js";
import { DEFAULT_MODE, execute } from "../../support/execute.js";
import { picker } from "../../support/picker.js";

// Translated code guesses that no lane holds a NaN. Here a few do, so that it finds out in the middle of a wave.

const RUNS = Number(process.env.AGREEMENT_RUNS ?? 40);
const VGPRS = Array.from({ length: 8 }, (_, index) => index);
const SCALARS = [4, 5, 6, VCC, VCC + 1];
const MODES = [DEFAULT_MODE, DEFAULT_MODE, 0x300, 0x000];

/** Each of these is a NaN, an infinity or the smallest normal as an f32, an f16 or the top of an f64. */
const RARE_WORDS = [0x7fc00123, 0xff800456, 0x7f800000, 0x7ff00001, 0xfff80000, 0x7c01fe02, 0x7c003c00, 0x00800000, 0];

/** `V` stands for any VGPR, `D` for a pair and `M` for a lane mask. */
const LINES = [
  "v_add_f32 V, V, V",
  "v_sub_f32 V, s6, V",
  "v_mul_f32 V, -V, |V|",
  "v_fma_f32 V, V, V, -V",
  "v_max_f32 V, V, V",
  "v_med3_f32 V, V, V, V",
  "v_rcp_f32 V, V",
  "v_pk_fma_f16 V, V, V, V",
  "v_fma_mixlo_f16 V, V, V, V",
  "v_dot2_f32_f16 V, V, V, V",
  "v_fma_f64 D, D, -D, D",
  "v_min_f64 D, D, D",
  "v_cvt_f64_f32 D, V",
  "v_cvt_f32_f64 V, D",
  "v_div_scale_f32 V, M, V, V, V",
  "v_div_fmas_f32 V, V, V, V",
  "v_div_fixup_f32 V, V, V, V",
  "v_cmp_lt_f32 M, V, V",
  "v_cndmask_b32 V, V, V, M",
  "v_xor_b32 V, V, V",
];
/** These keep the JIT from picking out the active lanes. */
const ACROSS_LANES = ["v_add_f32 V, V, V row_ror:5 row_mask:0xf bank_mask:0xf", "v_readlane_b32 s6, V, 1"];

function randomTest(pick, waveSize) {
  const oneOf = (items) => items[pick(items.length)];
  const operands = {
    V: () => `v${oneOf(VGPRS)}`,
    D: () => oneOf(["v[0:1]", "v[2:3]", "v[4:5]", "v[6:7]"]),
    M: () => oneOf(waveSize === 64 ? ["vcc", "s[4:5]"] : ["vcc_lo", "s4"]),
  };
  const lines = pick(2) ? LINES : [...LINES, ...ACROSS_LANES, ...ACROSS_LANES];
  const line = () => oneOf(lines).replaceAll(/\b[VDM]\b/g, (kind) => operands[kind]());
  const ordinary = () => 0x3f003000 + (pick(0x100) << 16) + pick(0x1000);
  const word = () => (pick(60) === 0 ? oneOf(RARE_WORDS) : ordinary());
  const mask = () => (BigInt(pick(2 ** 32)) << 32n) | BigInt(pick(2 ** 32));
  return {
    waveSize,
    code: Array.from({ length: 1 + pick(pick(2) ? 4 : 24) }, line),
    scalars: Object.fromEntries(SCALARS.map((register) => [register, register === 6 ? word() : pick(2) && word()])),
    vectors: Object.fromEntries(VGPRS.map((register) => [register, Array.from({ length: waveSize }, word)])),
    exec: BigInt.asUintN(waveSize, oneOf([-1n, mask(), mask() & mask() & mask()])),
    mode: oneOf(MODES),
  };
}

async function stateAfter(engine, test) {
  const { scalar, vector } = await execute({ ...test, engine });
  return [SCALARS.map(scalar), VGPRS.map(vector)];
}

for (const waveSize of [32, 64]) {
  test(`wave${waveSize}: both engines give the same bits when a few lanes hold NaNs`, () =>
    fc.assert(
      fc.asyncProperty(fc.noShrink(fc.noBias(fc.integer())), async (seed) => {
        const test = randomTest(picker(seed), waveSize);
        assert.equal(await stateAfter("jit", test), await stateAfter("interpreter", test), test.code.join("\n"));
      }),
      { seed: waveSize, numRuns: RUNS, includeErrorInReport: true },
    ));
}

test.run();
