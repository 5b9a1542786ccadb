import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { assertClean } from "../../api/support.js";

const kernel = (target, directives, body) => `
  .amdgcn_target "amdgcn-amd-amdhsa--${target}"
  .globl k
  .p2align 8
k:
  ${body}
  s_endpgm
  .rodata
  .amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    ${directives.map((directive) => `.amdhsa_${directive}`).join("\n")}
  .end_amdhsa_kernel`;

/** A compute shader with the metadata of PAL before version 3. */
const shader = (facts, rsrc2, body) => `
  .amdgcn_target "amdgcn-unknown-amdpal--gfx1030"
  .globl main
main:
  ${body}
  s_endpgm
  .amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .cs: { .entry_point_symbol: main, ${facts} }
    .registers:
      '0x2e13 (COMPUTE_PGM_RSRC2)': ${rsrc2}
...
  .end_amdgpu_pal_metadata`;

const runText = async (text, launch) => run(await load(text), { launch: { groupSize: 1, ...launch } });
const words = (values, expect) => [{ buffer: { dtype: "u32", values }, expect }];

for (const [asksForZ, expected] of [
  [0, 1],
  [1, 0x20001],
]) {
  test(`ttmp7 holds the z of the group's id ${asksForZ ? "if" : "only if"} the kernel asks for it`, async () => {
    const body = `
      s_load_b64 s[0:1], s[0:1], 0
      v_mov_b32 v0, 0
      v_mov_b32 v1, ttmp7
      s_wait_kmcnt 0
      global_atomic_max_u32 v0, v1, s[0:1] scope:SCOPE_DEV`;
    const text = kernel("gfx1200", ["system_sgpr_workgroup_id_y 1", `system_sgpr_workgroup_id_z ${asksForZ}`], body);
    assertClean(await runText(text, { groups: [1, 2, 3], args: words([0], [expected]) }));
  });
}

for (const header of ["s_trap 2", "s_endpgm", "s_load_dwordx2 s[2:3], s[0:1], 0\n s_waitcnt 0"]) {
  test(`a kernel with preloaded arguments runs after the header ${header.split(" ")[0]}`, async () => {
    const body = `${header}
      .p2align 8
      v_mov_b32 v0, 0
      v_mov_b32 v1, 7
      global_store_dword v0, v1, s[2:3]`;
    const text = kernel("gfx942", ["accum_offset 4", "user_sgpr_kernarg_preload_length 2"], body);
    assertClean(await runText(text, { args: words([0], [7]) }));
  });
}

for (const [target, expected] of [
  ["gfx904", 0x11112222],
  ["gfx906", 0x11110000],
  ["gfx906:sramecc+", 0x11110000],
  ["gfx906:sramecc-", 0x11112222],
]) {
  test(`on ${target}, a d16 load ${expected & 0xffff ? "keeps" : "clears"} the other half`, async () => {
    const body = `
      s_load_dwordx2 s[0:1], s[0:1], 0
      v_mov_b32 v0, 0
      v_mov_b32 v1, 0x2222
      s_waitcnt 0
      global_load_short_d16_hi v1, v0, s[0:1]
      s_waitcnt 0
      global_store_dword v0, v1, s[0:1]`;
    assertClean(await runText(kernel(target, [], body), { args: words([0x1111], [expected]) }));
  });
}

test("a shader has the LDS that its registers give, in blocks of 512 bytes", async () => {
  const rulesOfStoreAt = async (offset) => {
    const text = shader(".vgpr_count: 1", 3 << 15, `v_mov_b32 v0, ${offset}\n ds_write_b32 v0, v0`);
    return (await runText(text, {})).findings.map(({ rule }) => rule);
  };
  assert.equal([await rulesOfStoreAt(1532), await rulesOfStoreAt(1536)], [[], ["out-of-bounds"]]);
});

test.run();
