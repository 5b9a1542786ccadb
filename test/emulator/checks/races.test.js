import { testTwins } from "./twins.js";

/** v2 is the offset of the same lane in the other wave of a pair. */
const OTHER_WAVE = "v_xor_b32 v2, 128, v1";
const OTHER_WAVE64 = "v_xor_b32 v2, 256, v1";
const IF_WAVE_1_SKIP = "v_readfirstlane_b32 s13, v0\ns_cmp_lg_u32 s13, 0\ns_cbranch_scc1 1f";
const IF_GROUP_1_SKIP = "s_cmp_lg_u32 s12, 0\ns_cbranch_scc1 1f";
/** One wave hands v4 to all through LDS; the others join at 3. While it is zero, all go back to 2. */
const SHARE_V4_UNTIL_SET = `ds_store_b32 v3, v4
  s_waitcnt lgkmcnt(0)
  3: s_barrier
  ds_load_b32 v5, v3
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_cmp_eq_u32 vcc_lo, 0, v5
  s_cbranch_vccnz 2b`;
const ZERO = "v_mov_b32 v3, 0";
const FILL_LDS = "ds_store_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_barrier";

testTwins("LDS races", [
  {
    rule: "lds-race",
    name: "a write follows another wave's read with no barrier",
    message: /no barrier/,
    code: `${OTHER_WAVE}
      ${FILL_LDS}
      ds_load_b32 v3, v2
      s_waitcnt lgkmcnt(0)
    + s_barrier
      ds_store_b32 v1, v3 <-`,
  },
  {
    rule: "lds-race",
    name: "a write is pending at the barrier",
    message: /no wait completes the write/,
    code: `${OTHER_WAVE}
      ds_store_b32 v1, v0
    + s_waitcnt lgkmcnt(0)
      s_barrier
      ds_load_b32 v3, v2 <-`,
  },
  {
    rule: "lds-race",
    name: "a read is pending at the barrier",
    message: /no wait completes the read/,
    code: `${OTHER_WAVE}
      ${FILL_LDS}
      ds_load_b32 v3, v2
    + s_waitcnt lgkmcnt(0)
      s_barrier
      ds_store_b32 v1, v1 <-`,
  },
  {
    rule: "lds-race",
    name: "the wait covers only the older of two writes",
    code: `${OTHER_WAVE}
      ds_store_b32 v1, v0
      ds_store_b32 v1, v0 offset:256
      s_waitcnt lgkmcnt(1)
      s_barrier
      ds_load_b32 v3, v2
    - ds_load_b32 v4, v2 offset:256 <-`,
  },
  {
    name: "staggered waves leave a read pending across a barrier",
    code: `${OTHER_WAVE}
      ${FILL_LDS}
      s_mov_b32 s14, 2
      ${IF_WAVE_1_SKIP}
      s_barrier
      1: ds_load_b32 v3, v2
      s_barrier
      s_waitcnt lgkmcnt(0)
      s_barrier
      ds_store_b32 v1, v3
      s_waitcnt lgkmcnt(0)
      s_barrier
      s_barrier
      s_sub_u32 s14, s14, 1
      s_cmp_lg_u32 s14, 0
      s_cbranch_scc1 1b`,
  },
  {
    rule: "lds-race",
    name: "a loop lacks the barrier on its back edge",
    code: `${OTHER_WAVE}
      s_mov_b32 s13, 2
      1: v_add_nc_u32 v4, s13, v0
      ds_store_b32 v1, v4
      s_waitcnt lgkmcnt(0)
      s_barrier
      ds_load_b32 v3, v2 <-
      s_waitcnt lgkmcnt(0)
    + s_barrier
      s_sub_u32 s13, s13, 1
      s_cmp_lg_u32 s13, 0
      s_cbranch_scc1 1b`,
  },
  {
    rule: "lds-race",
    name: "waves store different values to one address",
    code: `${ZERO}
    - v_lshrrev_b32 v4, 5, v0
    + v_mov_b32 v4, 7
      ds_store_b32 v3, v4 <-
      ds_load_b32 v5, v3`,
  },
  {
    rule: "lds-race",
    name: "waves share a byte, and not just a word",
    code: `v_lshrrev_b32 v2, 5, v0
    - ds_store_b16 v2, v0 <-
    + ds_store_b8 v2, v0`,
  },
  {
    rule: "lds-race",
    name: "a write lies between the halves of a split barrier",
    target: "gfx1200",
    code: `${OTHER_WAVE}
    - s_barrier_signal -1
      ds_store_b32 v1, v0
      s_wait_dscnt 0
    + s_barrier_signal -1
      s_barrier_wait -1
      ds_load_b32 v3, v2 <-`,
  },
  {
    rule: "lds-race",
    name: "a read lies between the halves of a split barrier",
    target: "gfx1200",
    code: `${OTHER_WAVE}
      ds_store_b32 v1, v0
      s_wait_dscnt 0
      s_barrier_signal -1
    + s_barrier_wait -1
      ds_load_b32 v3, v2 <-
    - s_barrier_wait -1`,
  },
  {
    rule: "global-race",
    name: "a scalar load lies between the halves of a split barrier, in a late group",
    target: "gfx1200",
    groups: 64,
    profiles: true,
    checks: ["global-race"],
    code: `s_lshl_b32 s13, s12, 2
      s_cmp_eq_u32 s12, 50
    - s_cselect_b64 s[14:15], s[10:11], s[8:9]
    + s_mov_b64 s[14:15], s[8:9]
      s_barrier_signal -1
      s_load_b32 s16, s[14:15], s13
      s_wait_kmcnt 0
      s_barrier_wait -1
      v_mov_b32 v2, s13
      v_cmpx_eq_u32 0, v0
      global_store_b32 v2, v2, s[10:11] <-`,
  },
  {
    rule: "lds-race",
    name: "a direct load is pending at the barrier",
    target: "gfx942",
    groupSize: 128,
    code: `${OTHER_WAVE64}
      v_readfirstlane_b32 s13, v1
      s_mov_b32 m0, s13
      s_nop 0
      global_load_lds_dword v1, s[8:9]
    + s_waitcnt vmcnt(0)
      s_barrier
      ds_read_b32 v3, v2 <-`,
  },
  {
    rule: "lds-race",
    kind: "lds-no-barrier",
    name: "the next tile's direct load starts while another wave may still read the last tile",
    target: "gfx950",
    groupSize: 128,
    fields: { group_segment_fixed_size: 2048 },
    code: `v_lshlrev_b32 v2, 4, v0
      v_xor_b32 v3, 1024, v2
      v_readfirstlane_b32 s13, v2
      s_mov_b32 m0, s13
      s_mov_b64 s[16:17], s[8:9]
      s_mov_b32 s18, 4096
      s_mov_b32 s19, 0x20000
      s_mov_b32 s20, 0
      1: buffer_load_dwordx4 v2, s[16:19], s20 offen lds
      s_waitcnt vmcnt(0)
      s_barrier
      ds_read_b64_tr_b16 v[4:5], v3 <-
      s_waitcnt lgkmcnt(0)
    + s_barrier
      s_add_u32 s20, s20, 2048
      s_cmp_lt_u32 s20, s18
      s_cbranch_scc1 1b`,
  },
  {
    rule: "lds-race",
    name: "waves meet at a counter, which ds_append raises and src_lds_direct polls",
    target: "gfx900",
    groupSize: 128,
    code: `${OTHER_WAVE64}
      ${ZERO}
      ds_write_b32 v3, v3 offset:512
      s_waitcnt lgkmcnt(0)
      s_barrier
      s_mov_b32 m0, 0x20200
      s_mov_b32 s13, 128
      ds_write_b32 v1, v0
      s_waitcnt lgkmcnt(0)
      ds_append v4 offset:512
    + 1: v_cmp_eq_u32_e64 vcc, src_lds_direct, s13
    + s_cbranch_vccz 1b
      ds_read_b32 v5, v2 <-`,
  },
  {
    rule: "lds-race",
    name: "the write goes through a flat pointer",
    code: `${OTHER_WAVE}
      s_mov_b64 s[14:15], src_shared_base
      v_mov_b32 v4, v1
      v_mov_b32 v5, s15
      flat_store_b32 v[4:5], v0
    - s_waitcnt_vscnt null, 0
    + s_waitcnt lgkmcnt(0)
      s_barrier
      ds_load_b32 v3, v2 <-`,
  },
  {
    rule: "lds-race",
    name: "atomics start before the counters are cleared",
    code: `${OTHER_WAVE}
      ds_store_b32 v1, v0
      s_waitcnt lgkmcnt(0)
    + s_barrier
      ds_add_u32 v2, v0 <-
      ds_add_u32 v1, v0`,
  },
  {
    rule: "lds-race",
    name: "a sum is read before all atomics are done",
    code: `${FILL_LDS}
      ${ZERO}
      ds_add_u32 v3, v0
      s_waitcnt lgkmcnt(0)
    + s_barrier
      ds_load_b32 v4, v3 <-`,
  },
  {
    rule: "lds-race",
    name: "an LDS flag is raised before its data is complete",
    code: `${FILL_LDS}
      ${ZERO}
      ${OTHER_WAVE}
      ${IF_WAVE_1_SKIP}
      ds_store_b32 v1, v1 offset:256
    + s_waitcnt lgkmcnt(0)
      v_mov_b32 v4, 1
      ds_store_b32 v3, v4
      s_endpgm
      1: ds_load_b32 v4, v3
      s_waitcnt lgkmcnt(0)
      v_cmp_eq_u32 vcc_lo, 0, v4
      s_cbranch_vccnz 1b
      ds_load_b32 v5, v2 offset:256 <-`,
  },
  {
    rule: "lds-race",
    name: "a counted loop that reads one address does not poll it",
    code: `${OTHER_WAVE}
      ds_store_b32 v1, v0
      s_waitcnt lgkmcnt(0)
    + s_barrier
      s_mov_b32 s13, 3
      1: ds_load_b32 v4, v2 <-
      s_waitcnt lgkmcnt(0)
      s_sub_u32 s13, s13, 1
      s_cmp_lg_u32 s13, 0
      s_cbranch_scc1 1b`,
  },
  {
    rule: "lds-race",
    name: "a barrier is dropped, and its invalidate is left behind",
    code: `${OTHER_WAVE}
      ${FILL_LDS}
      ds_load_b32 v3, v2
      s_waitcnt lgkmcnt(0)
    + s_barrier
      buffer_gl0_inv
      ds_store_b32 v1, v1 <-`,
  },
  {
    rule: "lds-race",
    name: "a result is read while other waves retry their compare-and-swap",
    code: `${FILL_LDS}
      ${ZERO}
      v_mov_b32 v4, 0
      s_mov_b32 exec_lo, 1
      1: ds_cmpstore_rtn_b32 v5, v3, v0, v4
      s_waitcnt lgkmcnt(0)
      v_cmp_ne_u32 vcc_lo, v5, v4
      v_mov_b32 v4, v5
      s_cbranch_vccnz 1b
    + s_barrier
      ds_load_b32 v4, v3 <-`,
  },
  {
    name: "a load decides whether an atomic is needed",
    code: `${FILL_LDS}
      ${ZERO}
      ds_load_b32 v4, v3
      s_waitcnt lgkmcnt(0)
      v_cmpx_lt_u32 v4, v0
      s_cbranch_execz 1f
      ds_max_u32 v3, v0
      1:`,
  },
  {
    name: "a wave that has ended counts as arrived",
    code: `${OTHER_WAVE}
      ${IF_WAVE_1_SKIP}
      ds_store_b32 v1, v0
      s_endpgm
      1: s_barrier
      ds_load_b32 v3, v2`,
  },
  {
    name: "lanes of one wave exchange data with no barrier",
    code: "v_xor_b32 v2, 4, v1\nds_store_b32 v1, v0\nds_load_b32 v3, v2\nds_store_b32 v2, v1",
  },
  {
    name: "permutes touch no LDS",
    fields: { group_segment_fixed_size: 0 },
    code: "ds_bpermute_b32 v2, v1, v0\nds_permute_b32 v3, v1, v0\nds_swizzle_b32 v4, v0 offset:0x041f",
  },
]);

const exchangeThroughGlobal = (wait, invalidate = "") => `${OTHER_WAVE64}
  global_store_dword v1, v0, s[10:11]
  ${wait}
  s_barrier
  ${invalidate}
  global_load_dword v3, v2, s[10:11] <-`;

const INVALIDATE = "buffer_gl1_inv\nbuffer_gl0_inv";

const SPIN_ON_FLAG = `1: global_load_b32 v4, v3, s[10:11] offset:1024 glc
  s_waitcnt vmcnt(0)
  v_cmp_eq_u32 vcc_lo, 0, v4
  s_cbranch_vccnz 1b`;

const TAKE_LOCK = `s_mov_b32 exec_lo, 1
  ${ZERO}
  v_mov_b32 v4, 1
  v_mov_b32 v5, 0
  1: global_atomic_cmpswap_b32 v6, v3, v[4:5], s[10:11] offset:1024 glc
  s_waitcnt vmcnt(0)
  v_cmp_ne_u32 vcc_lo, 0, v6
  s_cbranch_vccnz 1b`;

testTwins("global races", [
  {
    name: "the barrier alone orders a group on gfx900",
    target: "gfx900",
    groupSize: 128,
    code: exchangeThroughGlobal(""),
  },
  {
    name: "the barrier alone orders a group on gfx942",
    target: "gfx942",
    groupSize: 128,
    code: exchangeThroughGlobal(""),
  },
  {
    rule: "global-race",
    name: "the barrier alone does not in tgsplit mode",
    target: "gfx90a",
    groupSize: 128,
    fields: { tg_split: 1 },
    code: exchangeThroughGlobal("+ s_waitcnt vmcnt(0)", "buffer_wbinvl1_vol"),
  },
  {
    rule: "global-race",
    name: "a barrier does not order two groups",
    groups: 2,
    groupSize: 32,
    message: /work-group 1,0,0/,
    code: `v_lshl_add_u32 v2, s12, 7, v1
      global_store_b32 v2, v0, s[10:11]
      s_waitcnt_vscnt null, 0
      s_barrier
    - v_xor_b32 v2, 128, v2
      global_load_b32 v3, v2, s[10:11] <-`,
  },
  {
    rule: "global-race",
    name: "the last of many groups overwrites what the others read",
    groups: 100,
    groupSize: 32,
    code: `global_load_b32 v2, v1, s[8:9]
      s_cmp_lg_u32 s12, 99
      s_cbranch_scc1 1f
    - global_store_b32 v1, v1, s[8:9] <-
    + global_store_b32 v1, v1, s[10:11]
      1:`,
  },
  {
    rule: "global-race",
    name: "a scalar load reads what another group stores",
    groups: 2,
    groupSize: 32,
    code: `${IF_GROUP_1_SKIP}
      global_store_b32 v1, v1, s[10:11]
      s_endpgm
      1:
    - s_load_b64 s[14:15], s[10:11], 124 <-
    + s_load_b64 s[14:15], s[10:11], 128`,
  },
  {
    rule: "global-race",
    name: "a flag is raised before its data is complete",
    groups: 2,
    groupSize: 32,
    message: /no wait completes the write/,
    code: `${ZERO}
      s_cmp_eq_u32 s12, 0
      s_cbranch_scc1 1f
      global_store_b32 v1, v0, s[10:11]
    + s_waitcnt_vscnt null, 0
      v_mov_b32 v4, 1
      global_store_b32 v3, v4, s[10:11] offset:1024
      s_endpgm
      ${SPIN_ON_FLAG}
      ${INVALIDATE}
      global_load_b32 v5, v1, s[10:11] <-`,
  },
  {
    rule: "global-race",
    name: "data is read before the flag's load is complete",
    groups: 2,
    groupSize: 32,
    code: `${ZERO}
      ${IF_GROUP_1_SKIP}
      global_store_b32 v1, v0, s[10:11]
      s_waitcnt_vscnt null, 0
      global_atomic_add_u32 v3, v0, s[10:11] offset:1024
      s_endpgm
      1: s_sleep 100
      global_load_b32 v4, v3, s[10:11] offset:1024 glc
    + s_waitcnt vmcnt(0)
      ${INVALIDATE}
      global_load_b32 v5, v1, s[10:11] <-`,
  },
  {
    rule: "global-race",
    name: "a lock is given back before the store under it is complete",
    groups: 20,
    code: `${TAKE_LOCK}
      ${INVALIDATE}
      global_load_b32 v7, v3, s[10:11]
      s_waitcnt vmcnt(0)
      v_add_nc_u32 v7, 1, v7
      global_store_b32 v3, v7, s[10:11] <-
    + s_waitcnt_vscnt null, 0
      global_store_b32 v3, v5, s[10:11] offset:1024`,
  },
  {
    rule: "global-race",
    name: "the last group to take a ticket reads every part and resets the counter",
    groups: 20,
    groupSize: 1,
    code: `${ZERO}
      v_lshlrev_b32 v2, 2, s12
      global_store_b32 v2, v2, s[10:11]
    + s_waitcnt_vscnt null, 0
      v_mov_b32 v4, 1
      global_atomic_add_u32 v4, v3, v4, s[10:11] offset:1024 glc
      s_waitcnt vmcnt(0)
      v_cmp_ne_u32 vcc_lo, 19, v4
      s_cbranch_vccnz 1f
      ${INVALIDATE}
      global_load_b128 v[4:7], v3, s[10:11] <-
      global_store_b32 v3, v3, s[10:11] offset:1024
      1:`,
  },
  {
    rule: "global-race",
    name: "a plain load meets atomics, and does not seed a compare-and-swap",
    groups: 3,
    groupSize: 1,
    code: `${ZERO}
      global_load_b32 v5, v3, s[10:11]
      s_waitcnt vmcnt(0)
      v_add_nc_u32 v4, 1, v5
    - global_atomic_add_u32 v3, v4, s[10:11] <-
    + global_atomic_cmpswap_b32 v6, v3, v[4:5], s[10:11] glc`,
  },
  {
    name: "an LDS flag orders global data, with only global-race on",
    checks: ["global-race"],
    code: `${FILL_LDS}
      ${ZERO}
      ${OTHER_WAVE}
      ${IF_WAVE_1_SKIP}
      global_store_b32 v1, v1, s[10:11]
      s_waitcnt_vscnt null, 0
      v_mov_b32 v4, 1
      ds_store_b32 v3, v4
      s_endpgm
      1: ds_load_b32 v4, v3
      s_waitcnt lgkmcnt(0)
      v_cmp_eq_u32 vcc_lo, 0, v4
      s_cbranch_vccnz 1b
      global_load_b32 v5, v2, s[10:11]`,
  },
]);

testTwins("barriers and deadlocks", [
  {
    rule: "deadlock",
    name: "a wave spins on a flag that is raised only after the barrier",
    code: `${ZERO}
      ${IF_WAVE_1_SKIP}
    - s_barrier
      v_mov_b32 v4, 1
      global_store_b32 v3, v4, s[10:11] offset:1024
    + s_barrier
      s_endpgm
      ${SPIN_ON_FLAG.replace("glc", "glc <-")}
      s_barrier`,
  },
  {
    rule: "deadlock",
    name: "a lock is never given back",
    groups: 2,
    code: `${TAKE_LOCK.replace("glc", "glc <-")}
    + global_atomic_swap_b32 v3, v5, s[10:11] offset:1024`,
  },
  {
    rule: "deadlock",
    name: "one wave polls for its group, in a loop with barriers, and the flag is never raised",
    groups: 2,
    code: `${ZERO}
      v_readfirstlane_b32 s20, v0
      s_cmp_eq_u32 s12, 0
      s_cbranch_scc1 2f
      v_mov_b32 v4, 1
    - global_store_b32 v3, v4, s[10:11] offset:1028
    + global_store_b32 v3, v4, s[10:11] offset:1024
      s_endpgm
      2: s_cmp_eq_u32 s20, 0
      s_cbranch_scc0 3f
      global_load_b32 v4, v3, s[10:11] offset:1024 glc <-
      s_waitcnt vmcnt(0)
      ${SHARE_V4_UNTIL_SET}`,
  },
  {
    name: "a wave repeats itself between barriers while another counts to the end",
    code: `${ZERO}
      v_readfirstlane_b32 s20, v0
      s_mov_b32 s21, 0
      2: s_cmp_eq_u32 s20, 0
      s_cbranch_scc0 3f
      s_add_u32 s21, s21, 1
      s_cmp_eq_u32 s21, 2500
      s_cselect_b32 s22, 1, 0
      v_mov_b32 v4, s22
      ${SHARE_V4_UNTIL_SET}`,
  },
  {
    rule: "lds-race",
    name: "only the first wave to signal may store its id",
    target: "gfx1200",
    groups: 4,
    groupSize: 128,
    code: `${ZERO}
      s_mov_b32 s20, 0
      1: s_cmp_eq_u32 0, 0
    - s_barrier_signal -1
    + s_barrier_signal_isfirst -1
      s_wait_kmcnt 0
      s_cbranch_scc0 2f
      ds_store_b32 v3, v0 <-
      s_wait_dscnt 0
      2: s_barrier_wait -1
      s_barrier_signal -1
      s_barrier_wait -1
    + ds_load_b32 v4, v3
    + s_wait_dscnt 0
    + v_cmpx_gt_u32 128, v4
    + s_cbranch_execz 1b
      s_barrier_signal -1
      s_barrier_wait -1
      s_add_co_u32 s20, s20, 1
      s_cmp_lt_u32 s20, 3
      s_cbranch_scc1 1b`,
  },
  {
    rule: "deadlock",
    name: "a sleeping wave polls the wrong LDS word",
    code: `${FILL_LDS}
      ${ZERO}
      1: s_sleep 1
    - ds_load_b32 v4, v3 <-
    + ds_load_b32 v4, v3 offset:4
      s_waitcnt lgkmcnt(0)
      v_cmp_eq_u32 vcc_lo, 0, v4
      s_cbranch_vccnz 1b`,
  },
  {
    rule: "deadlock",
    name: "one wave skips the signal of a split barrier",
    target: "gfx1200",
    code: `- ${IF_WAVE_1_SKIP.replaceAll("\n", "\n- ")}
      s_barrier_signal -1
      1: s_barrier_wait -1 <-`,
  },
]);
