import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { registerUse } from "#isa/register-use.js";
import { registerName } from "#isa/registers.js";
import { targetNamed } from "#isa/targets.js";

const names = (ranges) =>
  [
    ...new Set(
      ranges.map(
        ({ file, register, count, half }) => registerName(file, register, count) + (half ? `.${half[0]}` : ""),
      ),
    ),
  ]
    .sort()
    .join(" ");

const CASES = [
  ["gfx900", "v_addc_co_u32 v0, vcc, v1, v2, vcc", "exec v1 v2 vcc", "v0 vcc"],
  ["gfx1100", "v_fmac_f32 v0, s1, v2", "exec_lo s1 v0 v2", "v0"],
  ["gfx1100", "v_cmpx_eq_u32 v0, v1", "exec_lo v0 v1", "exec_lo"],
  ["gfx1100", "v_dual_mov_b32 v0, s2 :: v_dual_cndmask_b32 v1, v2, v3", "exec_lo s2 v2 v3 vcc_lo", "v0 v1"],
  ["gfx1100", "v_add_co_u32 v0, null, v1, v2", "exec_lo v1 v2", "v0"],
  ["gfx1100", "v_add_f16 v0.h, v1.l, v2.h", "exec_lo v1.l v2.h", "v0.h"],
  ["gfx900", "v_div_fmas_f32 v0, v1, v2, v3", "exec v1 v2 v3 vcc", "v0"],
  ["gfx900", "v_swap_b32 v0, v1", "exec v0 v1", "v0 v1"],
  ["gfx900", "v_writelane_b32 v0, s1, 2", "s1", "v0"],
  ["gfx900", "s_and_saveexec_b64 s[0:1], vcc", "exec vcc", "exec s[0:1] scc"],
  ["gfx900", "s_addk_i32 s0, 4", "s0", "s0 scc"],
  ["gfx900", "s_cmpk_eq_u32 s3, 4", "s3", "scc"],
  ["gfx900", "s_setreg_b32 hwreg(HW_REG_MODE), s3", "s3", ""],
  ["gfx900", "s_cselect_b32 s0, s1, s2", "s1 s2 scc", "s0"],
  ["gfx1200", "s_mul_i32 s0, s1, s2", "s1 s2", "s0"],
  ["gfx900", "s_cbranch_vccz 0", "vcc", ""],
  ["gfx900", "global_load_short_d16_hi v1, v0, s[0:1]", "exec s[0:1] v0", "v1.h"],
  ["gfx90a", "global_load_short_d16_hi v1, v0, s[0:1]", "exec s[0:1] v0", "v1"],
  ["gfx1100", "ds_store_b16_d16_hi v0, v1", "exec_lo v0 v1.h", ""],
  ["gfx942", "global_load_lds_dword v0, s[0:1]", "exec m0 s[0:1] v0", ""],
  ["gfx942", "buffer_load_dword v0, s[0:3], 0 offen lds", "exec m0 s[0:3] v0", ""],
  ["gfx942", "v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[2:5], v6", "a[0:3] exec v6 v[0:1] v[2:5]", "a[0:3]"],
  ["gfx1100", "image_load v[0:1], [v4, v9], s[0:7] dmask:3 dim:SQ_RSRC_IMG_2D", "exec_lo s[0:7] v4 v9", "v[0:1]"],
];

for (const [targetName, text, reads, writes] of CASES) {
  test(`${targetName}: ${text} reads ${reads} and writes ${writes || "nothing"}`, async () => {
    const target = targetNamed(targetName);
    const waveSize = target.defaultWaveSize;
    const use = registerUse((await loadInstructionSet(target)).parseText(text, waveSize), { target, waveSize });
    assert.equal([names(use.reads), names(use.writes)], [reads, writes]);
  });
}

test.run();
