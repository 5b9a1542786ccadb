import { test } from "uvu";
import * as assert from "uvu/assert";
import { assertRejects } from "../../api/support.js";
import { costOf, profileRow } from "./support.js";

const EXACT = { timing: { jitterPercent: 0 }, timelineEvents: 10_000 };
const sum = (values) => [...values].reduce((total, value) => total + value, 0);

/** Cycles from the issue of the third last instruction to that of the next. The last is `s_endpgm`. */
async function gapOf(row) {
  const { timelines } = await profileRow(row, EXACT);
  const { start, end } = timelines[0].issues;
  const issues = [...start].filter((cycle, index) => end[index] > cycle);
  return issues.at(-2) - issues.at(-3);
}

const SETTLE = "s_sleep 2";
const MFMA = "v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[4:5], a[0:15]";
const wmma = (name) => `v_wmma_${name} v[16:23], v[8:15], v[8:15], v[16:23]`;
// The figures are from thread traces of real GPUs, but for the MFMA, whose 8 passes are in the CDNA3 guide, and for
// gfx1250's, which llvm-mca gives.
const GAPS = [
  ["independent vector instructions", "gfx1100", "v_mov_b32 v2, 1\nv_mov_b32 v3, 1", 1],
  ["a hinted dependency", "gfx1100", "v_mov_b32 v2, 1\ns_delay_alu instid0(VALU_DEP_1)\nv_mov_b32 v3, v2", 5],
  ["a dependency with no hint", "gfx1100", "v_mov_b32 v2, 1\nv_mov_b32 v3, v2", 1],
  ["a hinted scalar dependency", "gfx1100", "s_mov_b32 s2, 1\ns_delay_alu instid0(SALU_CYCLE_1)\ns_mov_b32 s3, s2", 2],
  ["a vector result that LDS reads", "gfx1200", "v_mov_b32 v2, 1\nds_store_b32 v1, v2", 18],
  ["transcendentals", "gfx1200", "v_rcp_f32 v2, v0\nv_rcp_f32 v3, v0", 4],
  ["a compare and its branch", "gfx1200", "s_cmp_eq_u32 0, 1\ns_cbranch_scc1 1f\n1:", 10],
  ["a taken branch", "gfx1200", "s_branch 1f\ns_nop 0\n1: s_nop 0", 11],
  ["an LDS load and its wait", "gfx1200", "ds_load_b32 v2, v1\ns_wait_dscnt 0", 32],
  ["a lone 128-bit LDS load and its wait", "gfx1100", "ds_load_b128 v[2:5], v1\ns_waitcnt lgkmcnt(0)", 37],
  ["vector instructions in wave64", "gfx942", "v_mov_b32 v2, 1\nv_mov_b32 v3, v2", 4],
  ["matrix products", "gfx942", `${MFMA}\n${MFMA}`, 32],
  ["products of halves", "gfx1250", `${wmma("f32_16x16x32_f16")}\n${wmma("f32_16x16x32_f16")}`, 8],
  ["products of integers", "gfx1250", `${wmma("i32_16x16x64_iu8")}\n${wmma("i32_16x16x64_iu8")}`, 16],
  ["a product and the VALU beside it", "gfx1250", `${wmma("f32_16x16x32_f16")}\nv_mov_b32 v2, 1`, 1],
];
for (const [name, target, code, gap] of GAPS) {
  test(`${target} puts ${gap} cycles between ${name}`, async () => {
    assert.is(await gapOf({ target, code: `${SETTLE}\n${code}` }), gap);
  });
}

for (const units of [1, 4, 127]) {
  test(`s_sleep ${units} ends in its last unit of 64 cycles, as the RDNA4 guide says`, async () => {
    const gap = await gapOf({ target: "gfx1200", code: `s_sleep ${units}\ns_nop 0` });
    assert.is(Math.ceil(gap / 64), units);
  });
}

// 32 banks of four bytes serve a wave32, and a line has 128 bytes.
for (const [stride, conflicts, lines] of [
  [0, 0, 1],
  [4, 0, 1],
  [8, 1, 2],
  [128, 31, 32],
  [132, 0, 32],
]) {
  test(`a stride of ${stride} bytes has ${conflicts} bank conflicts and takes ${lines} lines`, async () => {
    const code = `v_mul_u32_u24 v2, ${stride}, v0\nds_load_b32 v3, v2\nglobal_load_b32 v4, v2, s[8:9]`;
    const { profile } = await profileRow({ code, fields: { group_segment_fixed_size: 8192 } });
    assert.is(costOf(profile, "ds_load").memory.bankConflictCycles, conflicts);
    assert.is(costOf(profile, "global_load").memory.lines, lines);
  });
}

const LOAD_AND_WAIT = `global_load_b32 v2, v1, s[8:9]
  ds_store_b32 v1, v0
  s_waitcnt vmcnt(0) lgkmcnt(0)
  s_barrier
  global_store_b32 v1, v2, s[10:11]`;

test("issues and stalls fill the life of every wave, and counters end at zero", async () => {
  const { profile, timelines, stats } = await profileRow({ code: LOAD_AND_WAIT, groups: 9, groupSize: 128 }, EXACT);
  const [{ waves, issues, stalls, levels, end, truncated }] = timelines;
  const length = (table) => sum(table.end) - sum(table.start);
  assert.equal([length(issues) + length(stalls), profile.waveCycles], [length(waves), length(waves)]);
  assert.equal([issues.length, end, truncated], [stats.instructions, stats.cycles, false]);
  assert.equal([Math.max(...levels.level), levels.level.at(-1)], [1, 0]);
});

test("a timeline keeps to its limit, and the profile is whole all the same", async () => {
  const row = { code: LOAD_AND_WAIT, groups: 9 };
  const { profile, timelines } = await profileRow(row, { timelineEvents: 50 });
  const [{ waves, issues, stalls, operations, levels, truncated }] = timelines;
  assert.ok(truncated);
  assert.ok(sum([waves, issues, stalls, operations, levels].map(({ length }) => length)) <= 50);
  assert.equal(profile, (await profileRow(row)).profile);
});

test("a full counter stalls issue", async () => {
  const loads = (count) => ({ target: "gfx942", code: `.rept ${count}\ns_load_dword s20, s[8:9], 0\n.endr` });
  assert.not.ok((await profileRow(loads(15))).profile.stalls["counter-full"]);
  assert.ok((await profileRow(loads(16))).profile.stalls["counter-full"]);
});

test("LDS limits the groups on a unit, so they take turns", async () => {
  const row = (bytes) => ({
    target: "gfx942",
    code: "s_sleep 100",
    groups: 4,
    fields: { group_segment_fixed_size: bytes },
  });
  const options = { timing: { computeUnits: 1 } };
  const [small, large] = [await profileRow(row(0), options), await profileRow(row(65536), options)];
  assert.is(large.profile.occupancy.limitedBy, "lds");
  assert.ok(large.stats.cycles > 3 * small.stats.cycles);
});

test("parameters can be replaced, and a wrong one is refused by name", async () => {
  const row = { code: LOAD_AND_WAIT };
  const { stats, parameters } = await profileRow(row, { timing: '{ "memoryLatency": 50000 }' });
  assert.ok(stats.cycles > 50_000);
  assert.is(parameters.find(({ name }) => name === "memoryLatency").source, "overridden");
  await assertRejects(profileRow(row, { timing: { memoryLatncy: 1 } }), /did you mean "memoryLatency"/);
  await assertRejects(profileRow(row, { timing: { simds: 0 } }), /simds.*at least 1/);
});

test.run();
