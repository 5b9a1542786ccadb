import { test } from "uvu";
import * as assert from "uvu/assert";
import { execute } from "../../../support/execute.js";

// v1 is set. v8 is never written, and v9 only in its low half.
const SETUP = "v_mov_b16 v9.l, 1";

/** What it shows, the instruction, and the bits of v4 that are then unset in lane 1. */
const CASES = [
  ["an unset source spoils a sum", "v_add_nc_u32 v4, v1, v8", 0xffffffff],
  ["a 16-bit result leaves the other half unset", "v_add_f16 v4.h, v1.l, v9.l", 0x0000ffff],
  ["a conversion reads one half", "v_cvt_f32_f16 v4, v9.l", 0],
  ["a packed operation reads what op_sel selects", "v_pk_add_f16 v4, v1, v9 op_sel_hi:[1,0]", 0],
  ["each packed element depends on its own sources", "v_pk_add_u16 v4, v1, v9", 0xffff0000],
  ["a permute reads only the selected bytes", "v_perm_b32 v4, v9, v9, 0x05040100", 0],
  ["a bit field ignores the rest of its word", "v_bfe_i32 v4, v9, 4, 8", 0],
  ["a selection ignores the other arm", "v_cndmask_b32 v4, v8, v1, exec_lo", 0],
  ["the low word of a wide sum ignores the high addend", "v_mad_u64_u32 v[4:5], null, v1, v1, v[1:2]", 0],
  ["a wide shift by 32 ignores the high word", "v_lshlrev_b64 v[3:4], 32, v[1:2]", 0],
  ["a lane that DPP disables stays unset", "v_mov_b32_dpp v4, v1 row_shr:2", 0xffffffff],
  ["a lane that DPP fills with zero is set", "v_mov_b32_dpp v4, v8 row_shr:2 bound_ctrl:1", 0],
];

for (const [behaviour, instruction, unset] of CASES) {
  test(behaviour, async () => {
    const { wave } = await execute({ code: [SETUP, instruction], vectors: { 1: 3 }, checks: ["uninitialized"] });
    assert.is(wave.unsetBits("vector", 4, 1) >>> 0, unset);
  });
}

test.run();
