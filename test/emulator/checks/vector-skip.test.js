import { test } from "uvu";
import * as assert from "uvu/assert";
import { load } from "#api/index.js";
import { ENGINES, runOn } from "./engines.js";
import { linesOf, testTwins } from "./twins.js";

const target = "gfx942";

testTwins("skipped vector instructions", [
  {
    rule: "missing-wait",
    name: "a skipped load does not count",
    target,
    code: `global_load_dword v2, v1, s[8:9]
    - s_setvskip 1, 0
      global_load_dword v3, v1, s[8:9]
      s_setvskip 0, 0
      s_waitcnt vmcnt(1)
      global_store_dword v1, v2, s[10:11] <-`,
  },
  {
    rule: "uninitialized",
    name: "a skipped write leaves its register unset",
    compares: true,
    target,
    code: `- s_setvskip 1, 0
      v_mov_b32 v2, 1
      s_setvskip 0, 0
      global_store_dword v1, v2, s[10:11] <-`,
  },
  {
    rule: "uninitialized",
    name: "the bit that decides is unset, whatever the others are",
    target,
    code: `s_bitset0_b32 s20, 2
    + s_bitset0_b32 s20, 3
      s_setvskip s20, 3 <-
      global_store_dword v1, v1, s[10:11]`,
    message: /skipping of vector instructions depends on s20/,
  },
  {
    rule: "wait-states",
    name: "s_setreg takes two wait states to turn skipping on",
    target,
    code: `s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1
    + s_nop 1
      v_mov_b32 v2, 1 <-`,
  },
  {
    name: "a skipped instruction reads, writes and addresses nothing",
    target,
    code: `global_load_dword v2, v1, s[8:9]
      v_readfirstlane_b32 s20, v0
      s_setvskip 1, 0
      global_store_dword v9, v2, s[20:21]
      v_mov_b32 v2, v200
      ds_write_b32 v1, v0 offset:4096
      v_mfma_f32_16x16x4_f32 v[4:7], v2, v2, 0
      s_setvskip 0, 0
      v_mov_b32 v4, 0`,
  },
]);

const TRIPS = 96;
const SKIPPED_TRIPS = 0x0ff0a531;
const LOOP = `v_mov_b32 v2, 0
  s_mov_b32 s20, 0
  1: s_setvskip ${SKIPPED_TRIPS}, s20
  v_add_u32 v2, s20, v2
  global_store_dword v1, v2, s[10:11]
  s_setvskip 0, 0
  s_add_u32 s20, s20, 1
  s_cmp_lt_u32 s20, ${TRIPS}
  s_cbranch_scc1 1b`;

for (const [engine, profiles] of [...ENGINES.map((name) => [name, false]), ["jit", true]]) {
  test(`${engine}${profiles ? " with a profile" : ""}: a hot loop skips on some trips only`, async () => {
    let sum = 0;
    for (let trip = 0; trip < TRIPS; trip++) sum += (SKIPPED_TRIPS >>> trip) & 1 ? 0 : trip;
    const buffer = { dtype: "u32", count: 64 };
    const launch = { groups: 1, groupSize: 64, args: [{ buffer }, { buffer }] };
    const program = await load(linesOf({ target, code: LOOP }).join("\n"));
    const { findings, buffers } = await runOn(engine, program, { launch }, profiles);
    assert.equal(findings, []);
    assert.equal([...Object.values(buffers)[1].data], Array(64).fill(sum));
  });
}

test.run();
