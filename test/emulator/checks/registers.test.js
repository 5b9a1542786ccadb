import { testTwins } from "./twins.js";

const STORE = "global_store_b32 v1, v2, s[10:11]";

testTwins("registers that are named but decide nothing", [
  {
    rule: "register-budget",
    name: "a source is masked with 0",
    mendedFields: { next_free_vgpr: 71 },
    code: `v_and_b32 v2, 0, v70 <-
      ${STORE}`,
  },
  {
    rule: "register-budget",
    name: "a source cancels itself",
    mendedFields: { next_free_vgpr: 71 },
    code: "v_xor_b32 v2, v70, v70 <-",
  },
  {
    rule: "use-after-dealloc",
    name: "a comparison that is always false has a VGPR source",
    code: `s_nop 0
    - s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
      v_cmp_f_u32 vcc_lo, 0, v0 <-`,
  },
]);

testTwins("registers that M0 picks", [
  {
    rule: "uninitialized",
    name: "an unset M0 picks a VGPR",
    message: /m0/,
    code: `+ s_mov_b32 m0, 1
      v_movrels_b32 v2, v0
      ${STORE} <-`,
  },
  {
    rule: "uninitialized",
    name: "an unset M0 picks an SGPR",
    message: /m0/,
    code: `+ s_mov_b32 m0, 1
      s_movrels_b32 s20, s8
      v_mov_b32 v2, s20
      ${STORE} <-`,
  },
  {
    rule: "uninitialized",
    name: "index mode starts from an unset SGPR",
    target: "gfx900",
    message: /s20/,
    code: `+ s_mov_b32 s20, 1
      s_set_gpr_idx_on s20, gpr_idx(SRC0)
      v_mov_b32 v2, v0
      s_set_gpr_idx_off
      global_store_dword v1, v2, s[10:11] <-`,
  },
  { name: "what an unset M0 picked is never used", code: "v_movrels_b32 v2, v0" },
]);
