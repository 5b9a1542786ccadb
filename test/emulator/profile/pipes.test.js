import { test } from "uvu";
import * as assert from "uvu/assert";
import { peakOf } from "#emulator/engines/cycle/demand.js";
import { parametersOf } from "#emulator/engines/cycle/family-settings.js";
import { groupedBy } from "#emulator/profile/sums.js";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { arithmeticOf } from "#isa/semantics/traits/arithmetic.js";
import { TARGETS } from "#isa/targets.js";
import { costOf, profileRow } from "../cycle/support.js";

const ONE_UNIT = { timing: { computeUnits: 1 } };
const times = (count, code) => `.rept ${count}\n${code}\n.endr`;
const workOf = ({ throughput }, name) => throughput.find((work) => work.name === name);

// The operations in a cycle of one compute unit, from AMD's data sheets for the MI250X, MI300X, MI355X,
// Radeon RX 7900 XTX and Radeon RX 9070 XT. The instruction is often a slower one of its kind.
const PEAKS = [
  ["gfx90a", "v_mfma_f32_32x32x8f16 a[0:15], v[2:3], v[4:5], 0", "f16 matrix", 2 * 32 * 32 * 8, 1024],
  ["gfx90a", "v_mfma_f32_32x32x4bf16 a[0:15], v2, v4, 0", "bf16 matrix", 2 * 32 * 32 * 4, 1024],
  ["gfx90a", "v_mfma_f64_16x16x4f64 a[0:7], v[2:3], v[4:5], 0", "f64 matrix", 2 * 16 * 16 * 4, 256],
  ["gfx90a", "v_add_f64 v[2:3], v[2:3], v[4:5]", "f64 vector", 64, 128],
  ["gfx942", "v_mfma_f32_16x16x16_f16 a[0:3], v[2:3], v[4:5], 0", "f16 matrix", 2 * 16 * 16 * 16, 2048],
  ["gfx942", "v_mfma_f32_32x32x1_2b_f32 a[0:31], v2, v4, 0", "f32 matrix", 2 * 2 * 32 * 32, 256],
  ["gfx942", "v_mfma_f32_16x16x32_bf8_fp8 a[0:3], v[2:3], v[4:5], 0", "fp8 matrix", 2 * 16 * 16 * 32, 4096],
  ["gfx942", "v_smfmac_f32_16x16x32_f16 a[0:3], v[2:3], v[4:7], v8", "sparse f16 matrix", 2 * 16 * 16 * 32, 4096],
  ["gfx942", "v_mul_f32 v2, v2, v3", "f32 vector", 64, 256],
  ["gfx950", "v_mfma_f32_16x16x16_f16 a[0:3], v[2:3], v[4:5], 0", "f16 matrix", 2 * 16 * 16 * 16, 4096],
  ["gfx950", "v_mfma_i32_16x16x32_i8 a[0:3], v[2:3], v[4:5], 0", "i8 matrix", 2 * 16 * 16 * 32, 8192],
  ["gfx950", "v_mfma_f32_16x16x32_fp8_fp8 a[0:3], v[2:3], v[4:5], 0", "fp8 matrix", 2 * 16 * 16 * 32, 8192],
  ["gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[4:7], v[4:7], 0 cbsz:4 blgp:4", "fp4 matrix", 2 * 256 * 128, 16384],
  ["gfx1100", "v_wmma_f16_16x16x16_f16 v[16:23], v[8:15], v[8:15], v[16:23]", "f16 matrix", 2 * 16 * 16 * 16, 512],
  ["gfx1100", "v_dual_mul_f32 v2, v2, v3 :: v_dual_fmac_f32 v5, v7, v4", "f32 vector", 3 * 32, 256],
  ["gfx1100", "v_pk_fma_f16 v2, v2, v3, v4", "f16 vector", 4 * 32, 512],
  ["gfx1200", "v_wmma_f32_16x16x16_f16 v[16:23], v[8:11], v[8:11], v[16:23]", "f16 matrix", 2 * 16 * 16 * 16, 1024],
];
for (const [target, code, kind, operations, peak] of PEAKS) {
  test(`${code.split(" ")[0]} does ${operations} operations, of ${peak} a cycle on ${target}`, async () => {
    const isRdna = target.startsWith("gfx1");
    const { profile } = await profileRow(
      { target, code, groupSize: isRdna ? 32 : 64 },
      { timing: { computeUnits: 2 } },
    );
    const { amount, peakPerCycle } = workOf(profile, `${kind} operations`);
    assert.equal([amount, peakPerCycle], [operations, 2 * peak]);
  });
}

for (const family of new Set(TARGETS.map((target) => target.family))) {
  test(`a peak of ${family} does not depend on which instruction of its kind ran`, async () => {
    const target = TARGETS.find((each) => each.family === family);
    const instructionSet = await loadInstructionSet(target);
    const machine = { target, waveSize: target.defaultWaveSize, locator: { instructionSet } };
    const samples = instructionSet.opcodes().map(({ sample }) => sample);
    const byKind = groupedBy(samples, (sample) => arithmeticOf(sample, machine.waveSize)[0]?.kind);
    byKind.delete(undefined);
    assert.ok(byKind.has("f32 vector"));
    for (const [kind, all] of byKind) {
      const peak = (ran) => peakOf(kind, ran, machine, parametersOf(family));
      const fastest = peak(all);
      const missingIt = all.filter((sample) => peak([sample]) < fastest).map(({ mnemonic }) => mnemonic);
      assert.equal(missingIt, [], kind);
    }
  });
}

test("vector operations and bytes count only the active lanes", async () => {
  const code = "s_mov_b64 exec, 7\nv_fmac_f32 v2, v0, v0\nds_write_b64 v1, v[2:3]\nglobal_store_dword v1, v2, s[10:11]";
  const { profile } = await profileRow({ target: "gfx942", code });
  assert.equal([workOf(profile, "f32 vector operations").amount, workOf(profile, "LDS bytes").amount], [6, 24]);
  assert.is(costOf(profile, "global_store").memory.bytes, 12);
});

const MFMA = "v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[4:5], a[0:15]";
const FULL = { target: "gfx942", groups: 4, groupSize: 256 };
const LONE = { target: "gfx942", groupSize: 64 };
const strided = (bytes) => `v_and_b32 v2, 63, v0\nv_mul_u32_u24 v2, ${bytes}, v2`;
const LIMITS = [
  ["matrix", /matrix pipe, which is in use/, { ...FULL, code: times(200, MFMA) }],
  ["vector", /vector ALU, which is in use/, { ...FULL, code: times(800, "v_add_f32 v2, v2, v0") }],
  ["transcendental", /transcendental pipe/, { ...FULL, code: times(200, "v_rcp_f32 v2, v0") }],
  [
    "matrix",
    /matrix pipe/,
    { ...FULL, target: "gfx1100", code: times(50, "v_wmma_f32_16x16x16_f16 v[16:23], v[8:15], v[8:15], v[16:23]") },
  ],
  // A pass serves 32 lanes, and eight of them want each bank that is in use.
  [
    "lds",
    /bank conflicts take 88% of LDS's time/,
    { ...FULL, code: `${strided(32)}\n${times(100, "ds_write_b32 v2, v0")}` },
  ],
  // 64 lines, where two would do.
  [
    "memory",
    /scattered accesses cause 97%/,
    { ...FULL, code: `${strided(128)}\n${times(40, "global_load_dword v3, v2, s[8:9]")}` },
  ],
  [
    "vector-memory",
    /waiting for global memory.*1\.0 waves per SIMD/,
    { ...LONE, code: times(20, "global_load_dword v3, v1, s[8:9]\ns_waitcnt vmcnt(0)") },
  ],
  ["issue", /issuing instructions/, { ...LONE, code: times(800, "s_add_u32 s20, s20, 1") }],
];
for (const [by, words, row] of LIMITS) {
  test(`a kernel on ${row.target} is limited by ${by}`, async () => {
    const { limit } = (await profileRow(row, ONE_UNIT)).profile;
    assert.is(limit.by, by);
    assert.match(limit.sentence, words);
  });
}

test("a kernel is limited by a narrow way to memory", async () => {
  const row = { ...FULL, code: `${strided(128)}\nglobal_load_dword v3, v2, s[8:9]` };
  const { limit } = (await profileRow(row, { timing: { computeUnits: 1, memoryBandwidth: 1 } })).profile;
  assert.is(limit.by, "bandwidth");
});

test("one wave keeps one of four matrix pipes busy, and the limit says that the grid is small", async () => {
  const { pipes, limit } = (await profileRow({ ...LONE, code: times(1000, MFMA) })).profile;
  assert.is(pipes.matrix.busyCycles, 1000 * 8 * 4);
  assert.ok(pipes.matrix.share > 0.24 && pipes.matrix.share <= 0.25);
  assert.is(limit.by, "matrix-busy");
  assert.match(limit.sentence, /the grid fills only 1 of 304 units/);
});

test("a chain of products stalls for the matrix pipe, and the limit is what leaves that pipe idle", async () => {
  // Each round is 16 products of 32 cycles, of which 4 are issue, and then a shorter sleep of about 6 * 64 cycles.
  const code = times(10, `${times(16, MFMA)}\ns_sleep 6`);
  const { stalls, limit } = (await profileRow({ target: "gfx942", groupSize: 256, code }, ONE_UNIT)).profile;
  assert.is(stalls["matrix-busy"], 4 * 10 * 15 * 28);
  assert.ok(stalls["matrix-busy"] > stalls.sleep);
  assert.is(limit.by, "sleep");
});

test("a run that is cut short in a stall has no more waves on a SIMD than it was given", async () => {
  const { profile, finished } = await profileRow({ ...LONE, code: "s_sleep 100" }, { maxInstructions: 1 });
  assert.equal([finished, profile.occupancy.achieved], [false, 1]);
});

test("conflicts and scattered accesses are ranked, and a row that only starts inside a line is none", async () => {
  const code = `v_mul_u32_u24 v2, 8, v0\nv_mul_u32_u24 v3, 128, v0
    ds_load_b32 v4, v1\nds_load_b32 v5, v2\nds_load_b32 v6, v3
    global_load_b32 v7, v1, s[8:9] offset:4\nglobal_load_b64 v[8:9], v3, s[8:9]\nglobal_load_b32 v10, v3, s[8:9]`;
  const { profile } = await profileRow({ code, fields: { group_segment_fixed_size: 8192 } });
  const at = (text) => costOf(profile, text).at.address;
  assert.equal(profile.bankConflicts, [
    { address: at("ds_load_b32 v6"), cycles: 31 },
    { address: at("ds_load_b32 v5"), cycles: 1 },
  ]);
  assert.equal(profile.scatteredAccesses, [
    { address: at("global_load_b32 v10"), extraLines: 31 },
    { address: at("global_load_b64"), extraLines: 30 },
  ]);
});

for (const [stride, lines] of [
  [16, 8],
  [256, 64],
]) {
  test(`16 bytes a lane at a stride of ${stride} take ${lines} lines, and as long from a buffer as by address`, async () => {
    const setUp = `v_mul_u32_u24 v2, ${stride}, v0\ns_mov_b64 s[20:21], s[8:9]\ns_mov_b32 s22, -1\ns_mov_b32 s23, 0x20000`;
    const costsOf = async (load) => {
      const { profile } = await profileRow({ ...LONE, code: `${setUp}\n${times(8, load)}` });
      return { ...costOf(profile, load).memory, cycles: profile.cycles, busy: profile.pipes.memory.busyCycles };
    };
    const byAddress = await costsOf("global_load_dwordx4 v[4:7], v2, s[8:9]");
    assert.equal([byAddress.lines, byAddress.fewestLines], [lines, 8]);
    assert.equal(await costsOf("buffer_load_dwordx4 v[4:7], v2, s[20:23], 0 offen"), byAddress);
  });
}

test("neighbouring lanes have no bank conflict at any width, and rows that start inside a line are no limit", async () => {
  const reads = "ds_read_b96 v[4:6], v2\nds_read_b128 v[8:11], v2";
  const loads = times(20, "global_load_dword v3, v1, s[8:9] offset:4\ns_waitcnt vmcnt(0)");
  const { profile } = await profileRow({ ...LONE, code: `${strided(16)}\n${reads}\n${loads}` });
  assert.equal(profile.bankConflicts, []);
  assert.is(profile.limit.by, "vector-memory");
  assert.not.match(profile.limit.sentence, "scattered");
});

test("spills are told from private arrays and from other uses of lanes", async () => {
  const code = `scratch_store_b32 off, v0, off offset:4\nv_and_b32 v2, 12, v1\nscratch_load_b32 v3, v2, off
    v_writelane_b32 v4, s12, 1\nv_readlane_b32 s20, v4, 1\nv_readlane_b32 s21, v0, 5\nglobal_load_b32 v7, v1, s[8:9]`;
  const { profile } = await profileRow({ code });
  const inOrder = profile.spills.toSorted((a, b) => a.address - b.address);
  assert.equal(
    inOrder.map(({ kind }) => kind),
    ["slot", "array", "lane", "lane"],
  );
});

test.run();
