import { testTwins } from "./twins.js";

const FLAT_LDS_POINTER = "s_mov_b64 s[14:15], src_shared_base\nv_mov_b32 v4, v1\nv_mov_b32 v5, s15";
const FLAT_GLOBAL_POINTER = "v_mov_b32 v4, s8\nv_mov_b32 v5, s9";
const LOOP_TWICE = "s_sub_u32 s13, s13, 1\ns_cmp_lg_u32 s13, 0\ns_cbranch_scc1 1b";

testTwins("counters", [
  {
    rule: "missing-wait",
    name: "SCC is read before the barrier's wait has delivered it",
    target: "gfx1200",
    code: `s_barrier_signal_isfirst -1
    + s_barrier_wait -1
      s_cselect_b32 s13, 1, 0 <-
    - s_barrier_wait -1`,
  },
  {
    rule: "missing-wait",
    name: "a cache invalidate counts as one younger load, and no more",
    target: "gfx942",
    code: `global_load_dword v2, v1, s[8:9]
      buffer_inv sc1
    - s_waitcnt vmcnt(2)
    + s_waitcnt vmcnt(1)
      v_mov_b32 v3, v2 <-`,
  },
  {
    rule: "missing-wait",
    name: "v_readfirstlane selects a lane that is loading",
    code: `v_mov_b32 v2, 0
      s_mov_b32 exec_lo, 4
      global_load_b32 v2, v1, s[8:9]
    - s_mov_b32 exec_lo, 12
    + s_mov_b32 exec_lo, 6
      v_readfirstlane_b32 s13, v2 <-`,
  },
  {
    rule: "overwrite-in-flight",
    name: "the VALU writes the half of a VGPR that is not loading",
    code: `global_load_d16_hi_b16 v2, v1, s[8:9]
    + s_waitcnt vmcnt(0)
      v_mov_b16 v2.l, 0 <-`,
  },
  {
    rule: "missing-wait",
    name: "a load is read in the next iteration",
    code: `s_mov_b32 s13, 2
      v_mov_b32 v2, 0
      1:
    + s_waitcnt vmcnt(1)
      v_add_nc_u32 v3, v2, v2 <-
      global_load_b32 v2, v1, s[8:9]
      global_load_b32 v4, v1, s[8:9]
      ${LOOP_TWICE}`,
  },
  {
    rule: "missing-wait",
    name: "the only wait is in a block that is skipped",
    code: `global_load_b32 v2, v1, s[8:9]
      v_cmp_lt_u32 vcc_lo, 999, v0
      s_and_saveexec_b32 s13, vcc_lo
      s_cbranch_execz 1f
      s_waitcnt vmcnt(0)
      1: s_mov_b32 exec_lo, s13
    + s_waitcnt vmcnt(0)
      global_store_b32 v1, v2, s[10:11] <-`,
  },
  {
    rule: "missing-wait",
    name: "only the upper half of a wave64 has the load pending",
    target: "gfx90a",
    code: `v_mov_b32 v2, 0
      s_mov_b32 exec_lo, 0
      global_load_dword v2, v1, s[8:9]
    - s_mov_b64 exec, -1
    + s_not_b64 exec, exec
      v_add_u32 v3, v2, v2 <-`,
  },
  {
    rule: "missing-wait",
    name: "a flat load of LDS is awaited on the vector counter",
    code: `ds_store_b32 v1, v0
      ${FLAT_LDS_POINTER}
      flat_load_b32 v2, v[4:5]
    - s_waitcnt vmcnt(0)
    + s_waitcnt lgkmcnt(0)
      v_mov_b32 v3, v2 <-`,
  },
  {
    rule: "missing-wait",
    name: "a flat load does not count as younger on gfx9",
    target: "gfx942",
    code: `${FLAT_GLOBAL_POINTER}
      global_load_dword v2, v1, s[8:9]
    - flat_load_dword v3, v[4:5]
    + global_load_dword v3, v[4:5], off
      s_waitcnt vmcnt(1)
      v_mov_b32 v6, v2 <-`,
  },
  {
    rule: "missing-wait",
    name: "a store does not count as younger on gfx11",
    code: `global_load_b32 v2, v1, s[8:9]
      global_store_b32 v1, v0, s[10:11]
    - s_waitcnt vmcnt(1)
    + s_waitcnt vmcnt(0)
      v_mov_b32 v3, v2 <-`,
  },
  {
    rule: "missing-wait",
    name: "scalar loads complete in any order",
    code: `s_load_b32 s13, s[8:9], 0
      s_load_b32 s14, s[8:9], 4
    - s_waitcnt lgkmcnt(1)
    + s_waitcnt lgkmcnt(0)
      s_add_u32 s15, s13, 1 <-`,
  },
  {
    rule: "missing-wait",
    name: "the last register of a tuple is pending",
    code: `global_load_b96 v[4:6], v1, s[8:9]
      global_load_b32 v7, v1, s[8:9]
    - s_waitcnt vmcnt(1)
    + s_waitcnt vmcnt(0)
      v_lshlrev_b32 v2, 4, v0
      global_store_b128 v2, v[4:7], s[10:11] <-`,
  },
  {
    rule: "missing-wait",
    name: "the high half of a d16 pair is pending",
    code: `global_load_d16_b16 v2, v1, s[8:9]
      global_load_d16_hi_b16 v2, v1, s[8:9]
      s_waitcnt vmcnt(1)
    - global_store_d16_hi_b16 v1, v2, s[10:11] <-
    + global_store_b16 v1, v2, s[10:11]`,
  },
  {
    rule: "missing-wait",
    name: "an accumulator is pending",
    target: "gfx90a",
    code: `global_load_dword a3, v1, s[8:9]
    + s_waitcnt vmcnt(0)
      v_accvgpr_read_b32 v2, a3 <-`,
  },
  {
    rule: "missing-wait",
    name: "the second half of a dual instruction accumulates into a pending register",
    code: `global_load_b32 v3, v1, s[8:9]
    + s_waitcnt vmcnt(0)
      v_dual_mov_b32 v2, v0 :: v_dual_fmac_f32 v3, v1, v1 <-`,
  },
  {
    rule: "missing-wait",
    name: "VCC is pending and read implicitly",
    code: `s_load_b32 vcc_lo, s[8:9], 0
    + s_waitcnt lgkmcnt(0)
      s_cbranch_vccz 1f <-
      1:`,
  },
  {
    rule: "missing-wait",
    name: "v_readlane reads a pending lane that is now inactive",
    code: `global_load_b32 v2, v1, s[8:9]
      s_mov_b32 exec_lo, 0
    + s_waitcnt vmcnt(0)
      v_readlane_b32 s13, v2, 5 <-`,
  },
  {
    rule: "missing-wait",
    name: "DPP reads a pending neighbour",
    code: `v_mov_b32 v2, 0
      s_mov_b32 exec_lo, 1
      global_load_b32 v2, v1, s[8:9]
      s_mov_b32 exec_lo, 2
    + s_waitcnt vmcnt(0)
      v_mov_b32_dpp v3, v2 row_shr:1 fi:1 <-`,
  },
  {
    rule: "missing-wait",
    name: "a permute is awaited like an LDS read",
    target: "gfx1200",
    code: `ds_bpermute_b32 v2, v1, v0
    - s_wait_kmcnt 0
    + s_wait_dscnt 0
      v_mov_b32 v3, v2 <-`,
  },
  {
    rule: "missing-wait",
    name: "a flat load reads LDS that a direct load is filling",
    target: "gfx942",
    code: `s_mov_b32 m0, 0
      ${FLAT_LDS_POINTER}
      global_load_lds_dword v1, s[8:9]
    + s_waitcnt vmcnt(0)
      flat_load_dword v2, v[4:5] <-`,
  },
  {
    rule: "missing-wait",
    name: "an argument is still loading after a tail call",
    code: "global_load_b32 v2, v1, s[8:9]\ncall first",
    functions: `function first
      address_of second
      s_setpc_b64 s[16:17]
      function second
    + s_waitcnt vmcnt(0)
      v_add_nc_u32 v2, 1, v2 <-
      s_setpc_b64 s[30:31]`,
  },
  {
    name: "a full counter of younger loads completes the oldest",
    target: "gfx900",
    code: "ds_write_b32 v1, v0\nds_read_b32 v2, v1\n.rept 15\nds_read_b32 v3, v1\n.endr\nv_mov_b32 v4, v2",
  },
  {
    name: "a load with EXEC zero still counts as younger",
    code: `global_load_b32 v2, v1, s[8:9]
      s_mov_b32 exec_lo, 0
      global_load_b32 v3, v1, s[8:9]
      s_mov_b32 exec_lo, -1
      s_waitcnt vmcnt(1)
      v_mov_b32 v4, v2`,
  },
  {
    name: "a scalar load overwrites its own base, and the wave ends with it pending",
    code: "s_load_b64 s[8:9], s[8:9], 0",
  },
  {
    name: "two vector loads share a register, and store data is reused at once",
    code: `global_load_b32 v2, v1, s[8:9]
      global_load_b32 v2, v1, s[8:9] offset:4
      global_store_b32 v1, v0, s[10:11]
      v_mov_b32 v0, 0`,
  },
  {
    rule: "overwrite-in-flight",
    name: "an unused dword of a wide scalar load is reused",
    code: `s_load_b128 s[16:19], s[8:9], 0
    + s_waitcnt lgkmcnt(0)
      s_mov_b32 s19, 0 <-`,
  },
  {
    rule: "overwrite-in-flight",
    name: "a compare writes a mask that a scalar load is filling",
    target: "gfx900",
    code: `s_load_dword s15, s[8:9], 0
    + s_waitcnt lgkmcnt(0)
      v_cmp_eq_u32 s[14:15], 0, v0 <-`,
  },
  {
    rule: "overwrite-in-flight",
    name: "a gfx12 loop loads into one register on each trip",
    target: "gfx1200",
    code: `s_mov_b32 s13, 2
      1: global_load_b32 v2, v1, s[8:9] <-
    + s_wait_loadcnt 0
      ${LOOP_TWICE}`,
  },
  {
    rule: "overwrite-in-flight",
    name: "LDS and vector loads fill different halves of a register",
    code: `ds_store_b32 v1, v0
      global_load_d16_b16 v2, v1, s[8:9]
    + s_waitcnt vmcnt(0)
      ds_load_u16_d16_hi v2, v1 <-`,
  },
  {
    rule: "overwrite-in-flight",
    name: "a flat load follows a global one into a register",
    code: `${FLAT_GLOBAL_POINTER}
      global_load_b32 v2, v1, s[8:9]
    + s_waitcnt vmcnt(0)
      flat_load_b32 v2, v[4:5] <-`,
  },
  {
    rule: "return-in-flight",
    name: "the function that was tail-called returns with the first one's load pending",
    code: "call first",
    functions: `function first
      global_load_b32 v2, v1, s[8:9]
      address_of second
      s_setpc_b64 s[16:17]
      function second
    + s_waitcnt vmcnt(0)
      s_setpc_b64 s[30:31] <-`,
  },
  {
    rule: "return-in-flight",
    name: "a scalar load is pending, where a store and an invalidate may be",
    target: "gfx1200",
    code: "call f",
    functions: `function f
      s_load_b32 s13, s[8:9], 0
    + s_wait_kmcnt 0
      global_store_b32 v1, v0, s[10:11]
      global_inv scope:SCOPE_SE
      s_setpc_b64 s[30:31] <-`,
  },
  {
    rule: "return-in-flight",
    name: "a flat store to LDS is pending",
    code: `${FLAT_LDS_POINTER}\ncall f`,
    functions: `function f
      flat_store_b32 v[4:5], v0
    + s_waitcnt lgkmcnt(0)
      s_setpc_b64 s[30:31] <-`,
  },
]);

testTwins("wait states", [
  {
    rule: "wait-states",
    name: "the producer is at the end of a loop",
    target: "gfx900",
    code: `s_mov_b32 s13, 2
      v_mov_b32 v2, v0
      s_nop 1
      1: v_mov_b32_dpp v3, v2 row_shr:1 <-
      s_sub_u32 s13, s13, 1
      s_cmp_lg_u32 s13, 0
      v_add_u32 v2, 1, v2
    + s_nop 0
      s_cbranch_scc1 1b`,
  },
  {
    rule: "wait-states",
    name: "a branch skips the s_nop",
    target: "gfx90a",
    code: `v_readfirstlane_b32 s13, v0
      s_cbranch_execnz 1f
    + 1:
      s_nop 2
    - 1:
      v_readlane_b32 s14, v1, s13 <-`,
  },
  {
    rule: "wait-states",
    name: "several early reads of one MFMA result are one fault",
    target: "gfx90a",
    code: `s_nop 1
      v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0
    + s_nop 4
      v_accvgpr_read_b32 v2, a3 <-
      v_accvgpr_read_b32 v3, a2`,
  },
  {
    rule: "wait-states",
    name: "the data of a wide store is overwritten at once",
    target: "gfx942",
    code: `global_load_dwordx4 v[4:7], v1, s[8:9]
      v_lshlrev_b32 v2, 4, v0
      s_waitcnt vmcnt(0)
      global_store_dwordx4 v2, v[4:7], s[10:11]
    - s_nop 0
    + s_nop 1
      v_mov_b32 v7, 0 <-`,
  },
  {
    rule: "wait-states",
    name: "v_permlane follows v_cmpx",
    code: `v_cmpx_gt_u32 99, v0
    - v_nop
    + v_mov_b32 v2, v0
      v_permlanex16_b32 v1, v1, 0, 0 <-`,
  },
  {
    name: "memory clauses need no s_nop",
    target: "gfx90a",
    code: "global_load_dword v2, v1, s[8:9]\nglobal_load_dword v1, v1, s[8:9]",
  },
]);
