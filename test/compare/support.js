import { compare, load } from "#api/index.js";

/** A kernel whose one argument is in s[4:5], with four times the work-item's id in v1. `body` has `;` between instructions. */
export function kernel(body, { data = "", target = "gfx1100" } = {}) {
  return `.amdgcn_target "amdgcn-amd-amdhsa--${target}"
.text
.globl k
.p2align 8
.type k,@function
k:
s_load_b64 s[4:5], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
${body.replaceAll(/\s*;\s*/g, "\n")}
s_endpgm
.data
${data.replaceAll(";", "\n")}
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_kernarg_size 8
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_group_segment_fixed_size 16
.amdhsa_next_free_vgpr 8
.amdhsa_next_free_sgpr 16
.amdhsa_wavefront_size32 1
.end_amdhsa_kernel`;
}

/** The line of the first instruction of a body. */
export const FIRST_LINE = 10;
export const STORE = "global_store_b32 v1, v2, s[4:5]";
export const storing = (value) => `v_mov_b32 v2, ${value}; ${STORE}`;

export function launchOf({ dtype = "u32", count = 64, fill, groupSize = 64, groups, ...rest } = {}) {
  return { groups, groupSize, args: [{ buffer: { dtype, count, fill }, ...rest }] };
}

/** Each build is a body, or a whole file. */
export async function compareKernels(builds, options = { launch: launchOf() }) {
  const sources = builds.map((text) => (text.startsWith(".amdgcn_target") ? text : kernel(text)));
  return compare(await Promise.all(sources.map((text, index) => load(text, { name: `${index}.s` }))), options);
}

export const reasonsOf = ({ leftOut }) => [...new Set(leftOut.map(({ reason }) => reason))];
