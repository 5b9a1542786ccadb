// A feature that shows in assembly is there exactly if llvm-mc takes a line that needs it.
import { spawnSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { TARGETS } from "#isa/targets.js";

const directive = (name) => (target) =>
  [
    ".amdhsa_kernel k",
    ".amdhsa_next_free_vgpr 4",
    ".amdhsa_next_free_sgpr 4",
    target.accumulators === "unified" ? ".amdhsa_accum_offset 4" : "",
    `.amdhsa_${name}`,
    ".end_amdhsa_kernel",
  ].join("\n");

const PROBES = {
  hasWave32: directive("wavefront_size32 1"),
  hasSharedVgprs: directive("shared_vgpr_count 0"),
  hasWorkGroupProcessors: directive("workgroup_processor_mode 1"),
  hasForwardProgressBit: directive("forward_progress 1"),
  hasMemoryOrderedBit: directive("memory_ordered 1"),
  hasRoundRobinBit: directive("round_robin_scheduling 1"),
  hasLegacyModes: directive("ieee_mode 1"),
  hasFlatScratchSgprs: () => "s_mov_b32 flat_scratch_lo, s0",
  hasNullRegister: () => "s_mov_b32 null, s0",
  hasGprIndexMode: () => "s_set_gpr_idx_off",
  hasVectorSkip: () => "s_setvskip 0, 0",
  releasesVgprs: () => "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
  hasMessageOperations: () => "s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 1)",
  hasFlagSources: () => "s_mov_b32 s0, src_vccz",
  hasWaveWideDpp: () => "v_mov_b32_dpp v0, v1 wave_shl:1",
  padsWithCodeEnd: () => "s_code_end",
  hasSplitCounters: () => "s_wait_kmcnt 0",
};

/** Each gives a line with a number in it, which must be the largest that llvm-mc takes. */
const LIMITS = {
  numberedSgprs: [(count) => count - 1, (last) => `s_mov_b32 s${last}, 0`],
  scratchOffsetBits: [(bits) => 2 ** (bits - 1) - 1, (most) => `scratch_load_dword v0, v1, off offset:${most}`],
  scalarSourcesPerValu: [
    (count) => count,
    (count) => `v_fma_f32 v0, ${[1, 2, 3].map((at) => (at <= count ? `s${at}` : "v1"))}`,
  ],
};

for (const target of TARGETS.filter(({ name, family }) => name === family)) {
  const takes = (input) =>
    spawnSync("llvm-mc-22", ["-triple=amdgcn-amd-amdhsa", `-mcpu=${target.name}`], { input }).status === 0;

  test(`${target.name} has the features that llvm-mc gives it`, () => {
    for (const [feature, line] of Object.entries(PROBES)) assert.is(target[feature], takes(line(target)), feature);
    assert.is(target.scratchNeedsAddress, !takes("scratch_load_dword v0, off, off"));
    for (const [feature, [largestOf, line]] of Object.entries(LIMITS)) {
      const largest = largestOf(target[feature]);
      assert.equal([takes(line(largest)), takes(line(largest + 1))], [true, false], feature);
    }
  });
}

test.run();
