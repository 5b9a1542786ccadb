// The JIT runs later work-groups wholly inside WebAssembly, with their LDS loads fused. Here only one of those is faulty.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { linesOf, testTwins } from "../checks/twins.js";

const LATE = { groups: 64, profiles: true };

/** Sets s20 to `value` in group 50 of the faulty kernel, and to zero elsewhere, with no branch. */
const inLateGroup = (value) => `
  s_cmp_eq_u32 s12, 50
  - s_cselect_b32 s20, ${value}, 0
  + s_mov_b32 s20, 0`;
const branchOnV3 = (mark) => `
  s_waitcnt lgkmcnt(0)
  v_cmp_eq_u32 vcc_lo, 0, v3
  s_cbranch_vccz done ${mark}
  s_nop 0
  done:`;
const loadLds = (mark, markOfUse = "") => `
  ds_store_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  v_xor_b32 v2, s20, v1
  ds_load_b32 v3, v2 ${mark}
  ${branchOnV3(markOfUse)}`;

testTwins("faults of a late work-group", [
  { ...LATE, rule: "out-of-bounds", name: "an LDS load", code: inLateGroup(1024) + loadLds("<-") },
  { ...LATE, rule: "uninitialized", name: "LDS that no group wrote", code: inLateGroup(512) + loadLds("", "<-") },
  {
    ...LATE,
    rule: "uninitialized",
    name: "LDS that only earlier groups wrote",
    code: `${inLateGroup(512)}
      v_xor_b32 v2, s20, v1
      ds_store_b32 v2, v0
      ds_load_b32 v3, v1
      ${branchOnV3("<-")}`,
  },
  {
    ...LATE,
    rule: "uninitialized",
    name: "lanes that only earlier groups wrote",
    code: `${inLateGroup(1)}
      s_not_b32 exec_lo, s20
      v_mov_b32 v3, 4
      s_mov_b32 exec_lo, -1
      global_load_b32 v3, v3, s[8:9] <-`,
  },
  {
    ...LATE,
    rule: "uninitialized",
    name: "the dword that a widened load finds past the arguments",
    fields: { kernarg_size: 20 },
    code: `${inLateGroup(1)}
      s_load_b64 s[22:23], s[0:1], 16
      s_load_b64 s[24:25], s[8:9], 0
      s_waitcnt lgkmcnt(0)
      s_cmp_eq_u32 s20, 0
      s_cselect_b32 s22, s25, s23
      s_cmp_eq_u32 s22, 1
      s_cbranch_scc1 done <-
      + global_store_b32 v1, v0, s[10:11] offset:-4
      done:`,
  },
  {
    ...LATE,
    rule: "global-race",
    name: "it stores to the word of its neighbour",
    groupSize: 32,
    groups: 128,
    code: `${inLateGroup(1)}
      s_sub_u32 s20, s12, s20
      v_lshlrev_b32 v2, 2, s20
      v_mov_b32 v3, s12
      global_store_b32 v2, v3, s[10:11] <-`,
  },
  {
    ...LATE,
    rule: "dealloc-scratch",
    name: "its flat store goes to scratch",
    needsRun: true,
    groupSize: 32,
    groups: 128,
    code: `${inLateGroup(1)}
      s_mov_b64 s[22:23], src_private_base
      s_lshl2_add_u32 s24, s12, s10
      s_cmp_eq_u32 s20, 0
      s_cselect_b32 s24, s24, 0
      s_cselect_b32 s25, s11, s23
      v_mov_b32 v2, s24
      v_mov_b32 v3, s25
      flat_store_b32 v[2:3], v2
      s_nop 0
      s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) <-`,
  },
]);

for (const [seed, first] of ["store", "load"].entries()) {
  test(`a fused load races with a store in a late work-group, when the ${first} comes first`, async () => {
    const code = `${inLateGroup(128)}
      ds_store_b32 v1, v0
      s_waitcnt lgkmcnt(0)
      s_barrier
      v_readfirstlane_b32 s21, v1
      s_cmp_eq_u32 s21, 0
      s_cbranch_scc1 store
      v_xor_b32 v2, s20, v1
      ds_load_b32 v3, v2
      s_endpgm
      store:
      ds_store_b32 v1, v1`;
    const args = [{ buffer: null }, { buffer: null }];
    for (const isFaulty of [true, false]) {
      const program = await load(linesOf({ code }, isFaulty).join("\n"), { name: "race.s" });
      const { findings } = await run(program, { launch: { groups: LATE.groups, groupSize: 64, args }, seed });
      assert.equal(
        findings.map(({ rule }) => rule),
        isFaulty ? ["lds-race"] : [],
      );
    }
  });
}

const GRID = [5, 7, 3];
const GROUP_IDS = {
  gfx1100: "s_mov_b32 s13, s3\ns_mov_b32 s14, s4",
  gfx1200: "s_and_b32 s13, ttmp7, 0xffff\ns_lshr_b32 s14, ttmp7, 16",
};

for (const [target, readIds] of Object.entries(GROUP_IDS)) {
  test(`${target}: each group of a three-dimensional grid has its own ids, and all instructions count`, async () => {
    const code = `${readIds}
      s_mul_i32 s15, s14, ${GRID[1]}
      s_add_u32 s15, s15, s13
      s_mul_i32 s15, s15, ${GRID[0]}
      s_add_u32 s15, s15, s12
      s_lshl_b32 s13, s13, 8
      s_lshl_b32 s14, s14, 16
      v_lshlrev_b32 v2, 2, s15
      v_mov_b32 v3, s12
      v_or3_b32 v3, s13, s14, v3
      global_store_b32 v2, v3, s[10:11]`;
    const fields = { system_sgpr_workgroup_id_y: 1, system_sgpr_workgroup_id_z: 1 };
    const program = await load(linesOf({ target, code, fields }, false).join("\n"), { name: "ids.s" });
    const idsOf = (number) => (number % 5) | ((Math.floor(number / 5) % 7) << 8) | (Math.floor(number / 35) << 16);
    const expect = Array.from({ length: 5 * 7 * 3 }, (_, number) => idsOf(number));
    const buffer = { dtype: "u32", count: expect.length };
    const launch = { groups: GRID, groupSize: 32, args: [{ buffer }, { buffer, expect }] };
    const checks = ["global-race", "uninitialized"];
    const translated = await run(program, { launch, checks });
    const interpreted = await run(program, { launch, checks, engine: "interpreter" });
    assert.equal([translated.findings, translated.expectations.map(({ passed }) => passed)], [[], [true]]);
    assert.equal(
      [translated.stats.instructions, translated.stats.waves],
      [interpreted.stats.instructions, expect.length],
    );
  });
}

test.run();
