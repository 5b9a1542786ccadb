// Rows of `twins.js` whose fault is not at the first run of its instructions. Each of `ends` is a role, a work-group,
// a wave, an instruction, and which of that wave's runs of it is meant, counted from 1.

/** s20 counts the trips from 1. */
const loop = (trips, body) => `s_mov_b32 s20, 0
  1: s_add_u32 s20, s20, 1
  ${body}
  s_cmp_lt_u32 s20, ${trips}
  s_cbranch_scc1 1b`;
const WAVE_IN_S21 = "v_readfirstlane_b32 s21, v0\ns_lshr_b32 s21, s21, 5";

export const RACE_IN_LOOP = {
  name: "the last wave reads the first one's word in trip 4, which that overwrites in trip 5",
  groupSize: 1024,
  fields: { group_segment_fixed_size: 4096 },
  code: `${WAVE_IN_S21}
    ${loop(
      8,
      `v_mov_b32 v2, s20
      ds_store_b32 v1, v2
      s_waitcnt lgkmcnt(0)
      s_barrier
      s_mul_i32 s22, s21, 100
      s_add_u32 s22, s22, s20
      s_cmp_eq_u32 s22, 3104
      s_cselect_b32 s22, 0, -1
      v_and_b32 v3, s22, v1
      ds_load_b32 v4, v3
      s_waitcnt lgkmcnt(0)`,
    )}`,
  ends: [
    ["fault", 0, 31, "ds_load_b32", 4],
    ["racing write", 0, 0, "ds_store_b32", 5],
  ],
};

export const RACE_OF_LATE_GROUP = {
  name: "the first group races last, and with other waves than the second",
  groups: 2,
  groupSize: 96,
  code: `${WAVE_IN_S21}
    s_cmp_eq_u32 s12, 0
    s_cbranch_scc0 2f
    ${loop(20, "s_nop 7")}
    2: ds_store_b32 v1, v0
    s_add_u32 s22, s12, s21
    s_cmp_eq_u32 s22, 2
    s_cbranch_scc0 3f
    v_mov_b32 v2, 0
    ds_load_b32 v3, v2
    3: s_waitcnt lgkmcnt(0)`,
  ends: [
    ["fault", 0, 2, "ds_load_b32", 1],
    ["racing write", 0, 0, "ds_store_b32", 1],
  ],
};

export const SKIPPED_WAIT = {
  name: "the third trip skips its wait",
  code: loop(
    5,
    `global_load_b32 v2, v1, s[8:9]
    s_cmp_eq_u32 s20, 3
    s_cbranch_scc1 2f
    s_waitcnt vmcnt(0)
    2: v_add_nc_u32 v3, 1, v2`,
  ),
  ends: [
    ["fault", 0, 0, "v_add_nc_u32", 3],
    ["load", 0, 0, "global_load_b32", 3],
  ],
};

export const SPIN_AND_BARRIER = {
  name: "a wave spins, while two wait at a barrier for it",
  groupSize: 96,
  code: `${WAVE_IN_S21}
    ${loop(3, "s_barrier")}
    s_cmp_eq_u32 s21, 1
    s_cbranch_scc0 3f
    2: global_load_b32 v2, v1, s[10:11] glc dlc
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc_lo, 0, v2
    s_cbranch_vccnz 2b
    3: s_barrier`,
  ends: [
    ["fault", 0, 1, "global_load_b32", "last"],
    ["also blocked", 0, 0, "s_barrier", 4],
    ["also blocked", 0, 2, "s_barrier", 4],
  ],
};

export const LATE_FAULTS = [
  RACE_IN_LOOP,
  RACE_OF_LATE_GROUP,
  SKIPPED_WAIT,
  SPIN_AND_BARRIER,
  {
    name: "of four direct loads in flight, the second fills the bytes that are read",
    target: "gfx942",
    groupSize: 64,
    code: `${loop(4, "s_sub_u32 s22, s20, 1\ns_lshl_b32 m0, s22, 8\ns_nop 0\nglobal_load_lds_dword v1, s[8:9]")}
      ds_read_b32 v2, v1 offset:256
      s_waitcnt vmcnt(0) lgkmcnt(0)`,
    ends: [
      ["fault", 0, 0, "ds_read_b32", 1],
      ["load", 0, 0, "global_load_lds_dword", 2],
    ],
  },
  {
    name: "a sum takes in an unset word in the second of three trips",
    code: `ds_store_b32 v1, v1 offset:128
      ds_store_b32 v1, v1 offset:384
      v_mov_b32 v4, 0
      ${loop(3, "v_lshl_add_u32 v2, s20, 7, v1\nds_load_b32 v3, v2\ns_waitcnt lgkmcnt(0)\nv_or_b32 v4, v4, v3")}
      global_store_b32 v4, v0, s[10:11]`,
    ends: [
      ["fault", 0, 0, "global_store_b32", 1],
      ["origin", 0, 0, "ds_load_b32", 2],
    ],
  },
  {
    name: "the second group reads in its third trip what the first stored in its second",
    groups: 2,
    code: loop(
      4,
      `v_lshl_add_u32 v2, s20, 7, v1
      s_cmp_eq_u32 s12, 0
      s_cbranch_scc0 2f
      global_store_b32 v2, v0, s[10:11]
      s_branch 3f
      2: s_cmp_eq_u32 s20, 3
      s_cselect_b32 s22, 256, 0
      v_add_nc_u32 v2, s22, v1
      global_load_b32 v3, v2, s[10:11]
      3: s_waitcnt vmcnt(0)`,
    ),
    ends: [
      ["fault", 1, 0, "global_load_b32", 3],
      ["racing write", 0, 0, "global_store_b32", 2],
    ],
  },
  {
    name: "a wave jumps out of the code in its second trip",
    code: loop(
      3,
      `address_of 2f
      s_cmp_eq_u32 s20, 2
      s_cselect_b32 s22, 0x100000, 0
      s_add_u32 s16, s16, s22
      s_setpc_b64 s[16:17]
      2:`,
    ),
    ends: [["fault", 0, 0, "s_setpc_b64", 2]],
  },
];
