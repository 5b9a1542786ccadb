import { testTwins } from "./twins.js";

const STORE_V2 = "global_store_b32 v1, v2, s[10:11]";
/** s[16:19] describes the first 256 bytes of `out`. */
const DESCRIPTOR = "s_mov_b64 s[16:17], s[10:11]\ns_mov_b32 s18, 256\ns_mov_b32 s19, 0x31016000";
const metadata = (counts) => `.amdgpu_metadata
  { amdhsa.version: [1, 2], amdhsa.kernels: [{ .name: k, .symbol: k.kd, .kernarg_segment_size: 16,
  .kernarg_segment_align: 8, .group_segment_fixed_size: 1024, .private_segment_fixed_size: 64,
  .max_flat_workgroup_size: 256, .wavefront_size: 64, ${counts} }] }
  .end_amdgpu_metadata`;

testTwins("unset values", [
  {
    rule: "uninitialized",
    name: "the upper half of a wave64 was inactive at the write",
    compares: true,
    target: "gfx90a",
    code: `- s_mov_b32 exec_hi, 0
      v_mov_b32 v2, 1
      s_mov_b64 exec, -1
      global_store_dword v1, v2, s[10:11] <-`,
  },
  {
    rule: "uninitialized",
    name: "the only write is in a block that is skipped",
    compares: true,
    code: `+ v_mov_b32 v2, 0
      s_cbranch_execnz 1f
      v_mov_b32 v2, 1
      1: ${STORE_V2} <-
      global_store_b32 v1, v2, s[10:11] offset:256`,
  },
  ...[
    ["v_ctz_i32_b32 v2, v2", "0xffff0000", "0x100"],
    ["v_clz_i32_u32 v2, v2", "0xff", "0x100"],
    ["v_min_u32 v2, 200, v2", "0xff", "0x100"],
    ["v_max_i32 v2, -1, v2", "0x7fffffff", "0x80000000"],
  ].map(([instruction, unsetBits, decidingBit]) => ({
    rule: "uninitialized",
    name: `no written bit decides ${instruction}`,
    compares: true,
    code: `v_and_b32 v2, ${unsetBits}, v3
    + v_or_b32 v2, ${decidingBit}, v2
      ${instruction}
      ${STORE_V2} <-`,
  })),
  {
    rule: "uninitialized",
    name: "an accumulator is never cleared",
    code: `+ v_mov_b32 v2, 0
      v_fmac_f32 v2, v0, v0
      ${STORE_V2} <-`,
  },
  {
    rule: "uninitialized",
    name: "the value passes through LDS and scratch",
    compares: true,
    code: `+ v_mov_b32 v3, 0
      ds_store_b32 v1, v3
      ds_load_b32 v4, v1
      s_waitcnt lgkmcnt(0)
      scratch_store_b32 off, v4, off
      scratch_load_b32 v2, off, off
      s_waitcnt vmcnt(0)
      ${STORE_V2} <-`,
    message: /v3/,
  },
  {
    rule: "uninitialized",
    name: "the high word of an address is unset",
    code: `v_mov_b32 v4, s8
    + v_mov_b32 v5, s9
      flat_load_b32 v2, v[4:5] <-
      s_waitcnt vmcnt(0) lgkmcnt(0)
      ${STORE_V2}`,
  },
  {
    rule: "uninitialized",
    name: "the half that a d16 load left alone is stored",
    compares: true,
    code: `global_load_d16_b16 v2, v1, s[8:9]
      s_waitcnt vmcnt(0)
    - global_store_d16_hi_b16 v1, v2, s[10:11] <-
    + global_store_b16 v1, v2, s[10:11]`,
  },
  {
    rule: "uninitialized",
    name: "v_readlane takes a lane that v_writelane did not set",
    code: `v_writelane_b32 v3, 1, 4
    - v_readlane_b32 s13, v3, 5
    + v_readlane_b32 s13, v3, 4
      s_cmp_eq_u32 s13, 0
      s_cbranch_scc1 1f <-
      1:`,
  },
  {
    rule: "uninitialized",
    name: "an unset value decides EXEC, and so which lanes store",
    code: `+ v_mov_b32 v3, 0
      v_cmpx_eq_u32 0, v3
      global_store_b32 v1, v0, s[10:11] <-`,
  },
  {
    rule: "uninitialized",
    name: "a carry comes from an unset VCC",
    code: `+ s_mov_b32 vcc_lo, 0
      v_add_co_ci_u32 v2, vcc_lo, v0, v0, vcc_lo
      ${STORE_V2} <-`,
  },
  {
    rule: "uninitialized",
    name: "an atomic adds an unset value",
    code: "+ v_mov_b32 v2, 1\nglobal_atomic_add_u32 v1, v2, s[10:11] <-",
  },
  {
    rule: "uninitialized",
    name: "an LDS counter is never cleared",
    code: `+ ds_store_b32 v1, v0
      ds_add_u32 v1, v0
      ds_load_b32 v2, v1
      s_waitcnt lgkmcnt(0)
      ${STORE_V2} <-`,
  },
  {
    rule: "uninitialized",
    name: "DPP keeps an unset old value in some lanes",
    compares: true,
    code: `- v_mov_b32_dpp v2, v0 row_shr:1
    + v_mov_b32_dpp v2, v0 row_mirror
      ${STORE_V2} <-`,
  },
  {
    rule: "uninitialized",
    name: "v_cndmask picks its unset arm",
    compares: true,
    code: `- s_mov_b32 vcc_lo, 1
    + s_mov_b32 vcc_lo, 0
      v_cndmask_b32 v2, v0, v3, vcc_lo
      ${STORE_V2} <-`,
  },
  {
    rule: "uninitialized",
    name: "the excess of a widened scalar load is used",
    compares: true,
    code: `s_load_b64 s[14:15], s[8:9], 4092
      s_waitcnt lgkmcnt(0)
    - v_mov_b32 v2, s15
    + v_mov_b32 v2, s14
      ${STORE_V2} <-`,
  },
  {
    rule: "uninitialized",
    name: "a whole buffer store is computed from unset values, and not just its padding",
    groupSize: 8,
    code: `${DESCRIPTOR}
      v_lshlrev_b32 v2, 4, v0
      v_add_nc_u32 v7, 1, v7
    + v_mov_b32 v5, 1
      buffer_store_b128 v[4:7], v2, s[16:19], 0 offen <-`,
  },
  {
    rule: "uninitialized",
    name: "padding that was stored to a device global is read back as a result",
    compares: true,
    code: `address_of variable
      v_mov_b32 v3, 0
      global_store_b32 v3, v4, s[16:17]
      global_store_b32 v3, v3, s[16:17] offset:4
    - global_load_b32 v2, v3, s[16:17]
    + global_load_b32 v2, v3, s[16:17] offset:4
      s_waitcnt vmcnt(0)
      ${STORE_V2} <-`,
    functions: ".data\nvariable: .quad 0\n.text",
  },
  {
    rule: "uninitialized",
    name: "an unset comparison picks one of two small constants",
    code: `+ v_mov_b32 v3, 0
      v_cmp_lt_u32 vcc_lo, 5, v3
      v_cndmask_b32 v4, 0, 1, vcc_lo
      v_mov_b32 v2, v4
      ${STORE_V2} <-`,
  },
  {
    rule: "uninitialized",
    name: "an unset SCC picks one of two small constants",
    code: `+ s_mov_b32 s13, 0
      s_cmp_eq_u32 s13, 0
      s_cselect_b32 s14, 3, 4
      v_mov_b32 v2, s14
      ${STORE_V2} <-`,
  },
  {
    name: "a bit-field is stored with its padding, and an unset flag with other fields",
    code: `v_and_or_b32 v2, v3, -4096, 5
      ${STORE_V2}
      v_cndmask_b32 v2, 0, 1, vcc_lo
      v_lshl_or_b32 v2, v2, 8, v0
      ${STORE_V2}`,
  },
  {
    rule: "uninitialized",
    name: "an unset short is widened to a dword",
    code: `- ds_load_u16 v2, v1
    + v_and_b32 v2, 0xffff, v3
      s_waitcnt lgkmcnt(0)
      ${STORE_V2} <-`,
  },
  {
    rule: "uninitialized",
    name: "the flags of a buffer descriptor are unset",
    code: `s_mov_b64 s[16:17], s[10:11]
      s_mov_b32 s18, 256
    + s_mov_b32 s19, 0x31016000
      buffer_load_b32 v2, v1, s[16:19], 0 offen <-`,
  },
  {
    rule: "uninitialized",
    name: "one register of a matrix accumulator is never cleared",
    target: "gfx90a",
    code: `v_accvgpr_write_b32 a0, 0
    + v_accvgpr_write_b32 a1, 0
      s_nop 1
      v_mfma_f32_4x4x1f32 a[0:3], v0, v0, a[0:3]
      s_nop 4
      global_store_dword v1, a0, s[10:11]
      global_store_dword v1, a1, s[10:11] <-`,
  },
  {
    rule: "uninitialized",
    name: "a buffer's base is unset, which matters only if the resource is bound",
    target: "gfx90a",
    code: `s_and_b32 s17, s17, 0xffff
      s_add_u32 s17, s17, 0x40000
      s_mov_b32 s18, 64
      s_mov_b32 s19, 0
    - s_mov_b32 s19, 0x20000
      buffer_load_dword v2, v0, s[16:19], 0 idxen <-`,
  },
  {
    rule: "uninitialized",
    name: "one register of a matrix factor is unset",
    target: "gfx90a",
    code: `v_mov_b32 v2, 0
    + v_mov_b32 v3, 0
      s_nop 1
      v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], 0
      s_nop 4
      global_store_dword v1, a0, s[10:11] <-`,
  },
  {
    rule: "uninitialized",
    name: "an atomic on a byte of LDS swaps its unset neighbours too",
    code: `+ ds_store_b8 v1, v0
      ds_load_b32 v2, v1
      1: s_waitcnt lgkmcnt(0)
      v_mov_b32 v3, v2
      v_xor_b32 v2, 1, v3
      ds_cmpstore_rtn_b32 v2, v1, v2, v3
      s_waitcnt lgkmcnt(0)
      v_cmp_ne_u32 vcc_lo, v2, v3
      s_cbranch_vccnz 1b <-`,
  },
  {
    name: "padding is stored with data",
    code: "v_lshlrev_b32 v2, 4, v0\nv_mov_b32 v4, 1\nglobal_store_b128 v2, v[4:7], s[10:11]",
  },
  {
    name: "v_readfirstlane reads the one lane that was written",
    code: `s_mov_b32 exec_lo, 1
      v_mov_b32 v3, 5
      s_mov_b32 exec_lo, -1
      v_readfirstlane_b32 s13, v3
      v_mov_b32 v2, s13
      ${STORE_V2}`,
  },
  {
    name: "the high half of an addend is unset and only the low result is used",
    code: `v_mov_b32 v4, 1\nv_mad_u64_u32 v[2:3], null, v0, v0, v[4:5]\n${STORE_V2}`,
  },
  {
    name: "op_sel reads one register of a pair",
    target: "gfx90a",
    code: `v_mov_b32 v4, 1.0
      v_pk_add_f32 v[2:3], v[4:5], v[4:5] op_sel_hi:[0,0]
      global_store_dword v1, v3, s[10:11]`,
  },
  {
    name: "a lane mask is merged into an unset one",
    code: `v_cmp_gt_u32 vcc_lo, 9, v0
      s_and_not1_b32 s13, s13, exec_lo
      s_or_b32 s13, s13, vcc_lo
      v_cndmask_b32 v2, 0, 1, s13
      ${STORE_V2}`,
  },
]);

testTwins("bounds", [
  {
    rule: "out-of-bounds",
    name: "the last dword of a tuple lies past the buffer",
    groupSize: 1,
    code: `- global_load_b128 v[4:7], v1, s[8:9] offset:4084 <-
    + global_load_b128 v[4:7], v1, s[8:9] offset:4080`,
  },
  {
    rule: "out-of-bounds",
    name: "a load before the buffer, whose result is then stored",
    code: `- global_load_b32 v2, v1, s[8:9] offset:-4 <-
    + global_load_b32 v2, v1, s[8:9]
      s_waitcnt vmcnt(0)
      ${STORE_V2}`,
  },
  {
    rule: "out-of-bounds",
    name: "a flat pointer leaves LDS in the upper half of a wave64",
    target: "gfx942",
    code: `s_mov_b64 s[14:15], src_shared_base
      v_mov_b32 v4, v1
      v_mov_b32 v5, s15
    - flat_store_dword v[4:5], v0 offset:896 <-
    + flat_store_dword v[4:5], v0 offset:768`,
  },
  {
    rule: "out-of-bounds",
    name: "the second address of a pair lies past LDS, and is read back",
    code: `- ds_store_2addr_b32 v1, v0, v0 offset1:255 <-
    - ds_load_b32 v2, v1 offset:1020
    + ds_store_2addr_b32 v1, v0, v0 offset1:64`,
  },
  {
    rule: "out-of-bounds",
    name: "a scalar load starts past the buffer",
    code: "- s_load_b32 s13, s[8:9], 4096 <-\n+ s_load_b128 s[16:19], s[8:9], 4092",
  },
  {
    name: "a negative LDS base is brought back by the offset",
    code: "v_subrev_nc_u32 v2, 512, v1\nds_store_b32 v2, v0 offset:512",
  },
  {
    name: "a buffer access past num_records is dropped",
    code: `${DESCRIPTOR}\nv_lshlrev_b32 v2, 12, v0\nbuffer_store_b32 v0, v2, s[16:19], 0 offen`,
  },
  { name: "a prefetch runs past the end", target: "gfx1200", code: "s_prefetch_data s[8:9], 0x10000, null, 7" },
  {
    name: "inactive lanes hold wild addresses, and a constant is read relative to the PC",
    code: `v_lshlrev_b32 v2, 20, v0
      v_cmpx_eq_u32 0, v0
      address_of table
      global_load_b32 v3, v2, s[16:17]`,
    functions: ".rodata\ntable: .long 1",
  },
]);

testTwins("register budgets", [
  {
    rule: "register-budget",
    name: "the end of an SGPR tuple is past the descriptor's count",
    target: "gfx900",
    fields: { next_free_sgpr: 16, reserve_vcc: 0, reserve_flat_scratch: 0 },
    mendedFields: { next_free_sgpr: 28 },
    code: "s_load_dwordx16 s[12:27], s[8:9], 0 <-",
  },
  {
    rule: "register-budget",
    name: "the descriptor leaves no room for VCC",
    target: "gfx900",
    fields: { next_free_sgpr: 12, reserve_vcc: 0, reserve_flat_scratch: 0 },
    code: "- s_mov_b32 s15, 0 <-\n+ s_mov_b32 s13, 0\nv_cmp_eq_u32 vcc, 0, v0",
  },
  {
    rule: "register-budget",
    name: "under --strict, the metadata leaves no room for VCC",
    target: "gfx900",
    strict: true,
    metadata: metadata(".sgpr_count: 16, .vgpr_count: 4"),
    code: "- s_mov_b32 s15, 0 <-\n+ s_mov_b32 s13, 0\nv_cmp_eq_u32 vcc, 0, v0",
  },
  {
    name: "the metadata leaves out VCC, for which the descriptor has room",
    target: "gfx900",
    metadata: metadata(".sgpr_count: 16, .vgpr_count: 4"),
    code: "s_mov_b32 s15, 0\nv_cmp_eq_u32 vcc, 0, v0",
  },
  {
    rule: "register-budget",
    name: "a VGPR lies past accum_offset, and an AGPR is used only later",
    target: "gfx90a",
    code: "v_mov_b32 v64, 0 <-\n- v_accvgpr_write_b32 a0, v0",
  },
  {
    rule: "register-budget",
    name: "an AGPR is past the metadata's count",
    target: "gfx90a",
    metadata: metadata(".sgpr_count: 32, .vgpr_count: 66, .agpr_count: 2"),
    code: "- v_accvgpr_write_b32 a2, v0 <-\n+ v_accvgpr_write_b32 a1, v0",
  },
  {
    rule: "register-budget",
    name: "a tail-called function uses more VGPRs than the kernel counted",
    mendedFields: { next_free_vgpr: 66 },
    code: "call first",
    functions: `function first
      address_of second
      s_setpc_b64 s[16:17]
      function second
      v_lshlrev_b64 v[64:65], 1, v[0:1] <-
      v_mov_b32 v2, v64
      s_setpc_b64 s[30:31]`,
  },
  {
    rule: "register-budget",
    name: "M0 indexes past the last VGPR",
    needsRun: true,
    code: "- s_mov_b32 m0, 62\n+ s_mov_b32 m0, 61\nv_movreld_b32 v2, v0 <-",
  },
  { name: "a register in code that does not run is not counted", code: "s_branch 1f\nv_mov_b32 v200, 0\n1:" },
]);
