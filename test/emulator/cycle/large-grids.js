// Kernels for grids of more than two million instructions. Most of those are scalar, which the cycle engine runs fastest.
import { load, profile } from "#api/index.js";
import { linesOf } from "../checks/twins.js";

export const GROUPS = 2048;

/** Three instructions for each of `trips`. */
export const idle = (trips) => `s_mov_b32 s20, ${trips}
  9: s_sub_u32 s20, s20, 1
  s_cmp_lg_u32 s20, 0
  s_cbranch_scc1 9b`;

/** With one work-item to a group: out[group] = in[group] + 1. */
export const INCREMENT = `v_lshlrev_b32 v2, 2, s12
  global_load_b32 v3, v2, s[8:9]
  s_waitcnt vmcnt(0)
  v_add_nc_u32 v3, 1, v3
  global_store_b32 v2, v3, s[10:11]`;

export const words = (fill, count = GROUPS) => ({ dtype: "u32", count, fill });
export const countingFrom = (first) => Array.from({ length: GROUPS }, (_, index) => first + index);

/** Profiles a row of `twins.js` from a sample, as the command does. Its `in` counts from 0, and its `out` is zeros. */
export async function sampled(row, { launch, expect, ...options } = {}) {
  const program = await load(linesOf(row, true).join("\n"), { name: "row.s" });
  const args = [{ buffer: words("iota") }, { buffer: words(0), expect }];
  const result = await profile(program, {
    launch: { groups: GROUPS, groupSize: 1, ...(launch?.launches ? {} : { args }), ...launch },
    sample: true,
    needsBuffers: false,
    ...options,
  });
  return { ...result, profile: result.profiles[0], out: result.buffers.arg1?.data };
}
