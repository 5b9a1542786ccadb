import { testTwins } from "./twins.js";

const RETURN = "s_setpc_b64 s[30:31]";
const RELEASE = "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)";
const FLAT_SCRATCH_POINTER = "s_mov_b64 s[14:15], src_private_base\nv_mov_b32 v4, 0\nv_mov_b32 v5, s15";

testTwins("callee-saved registers", [
  {
    rule: "callee-saved",
    name: "a tuple reaches into the saved VGPRs",
    code: "v_mov_b32 v40, 7\ncall f",
    functions: `function f
    - v_lshlrev_b64 v[39:40], 40, v[0:1]
    + v_lshlrev_b64 v[38:39], 40, v[0:1]
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "only the upper half of a wave64 is changed",
    target: "gfx942",
    code: "v_mov_b32 v56, 7\ncall f",
    functions: `function f
      v_readlane_b32 s13, v56, 40
      v_writelane_b32 v56, 1, 40
      s_nop 1
    + v_writelane_b32 v56, s13, 40
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "inactive lanes of a caller-saved VGPR are changed",
    code: "v_mov_b32 v2, 7\ns_mov_b32 exec_lo, 15\ncall f",
    functions: `function f
    - s_or_saveexec_b32 s13, -1
      v_mov_b32 v2, 1
    - s_mov_b32 exec_lo, s13
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "one lane is changed only in the thousandth call",
    needsRun: true,
    code: `v_mov_b32 v40, 7
      s_mov_b32 s20, 1000
    again:
      call f
      s_sub_u32 s20, s20, 1
      s_cmp_lg_u32 s20, 0
      s_cbranch_scc1 again`,
    functions: `function f
      s_cmp_eq_u32 s20, 1
    - s_cselect_b32 s13, 8, 7
    + s_cselect_b32 s13, 7, 7
      v_writelane_b32 v40, s13, 21
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "EXEC is not restored",
    code: "call f",
    functions: `function f
      s_and_saveexec_b32 s13, 3
    + s_mov_b32 exec_lo, s13
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "a register is changed before a tail call",
    code: "s_mov_b32 s36, 7\ncall first",
    functions: `function first
    - s_mov_b32 s36, 1
    + s_mov_b32 s40, 1
      address_of second
      s_setpc_b64 s[16:17]
      function second
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "the caller of a local function relies on what it changed",
    code: `v_mov_b32 v40, 7
      v_mov_b32 v2, 7
      call f
    - global_store_b32 v1, v40, s[10:11]
    + global_store_b32 v1, v2, s[10:11]`,
    functions: `function f, local
      v_mov_b32 v40, 1
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "a caller relies on inactive lanes of a caller-saved AGPR",
    needsRun: true,
    target: "gfx90a",
    code: `v_accvgpr_write_b32 a2, 7
      s_mov_b64 exec, 15
      call f
    - s_mov_b64 exec, -16
    - global_store_dword v1, a2, s[10:11]`,
    functions: `function f
      s_or_saveexec_b64 s[14:15], -1
      v_accvgpr_write_b32 a2, v0
      s_mov_b64 exec, s[14:15]
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "0 is written to a register that the caller never set",
    code: "call f",
    functions: `function f
    - v_mov_b32 v40, 0
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "a function answers for what a local function changes",
    code: "v_mov_b32 v40, 7\ncall outer",
    functions: `function outer
      s_mov_b64 s[20:21], s[30:31]
    + v_mov_b32 v3, v40
      call inner
    + v_mov_b32 v40, v3
      s_setpc_b64 s[20:21] <-
      function inner, local
      v_mov_b32 v40, 1
      ${RETURN}`,
  },
  {
    rule: "callee-saved",
    name: "of two local functions, the one that made the change is named",
    code: "v_mov_b32 v40, 7\ncall outer\nglobal_store_b32 v1, v40, s[10:11]",
    functions: `function outer, local
      s_mov_b64 s[20:21], s[30:31]
    + v_mov_b32 v3, v40
      call inner
    + v_mov_b32 v40, v3
      s_setpc_b64 s[20:21]
      function inner, local
      v_mov_b32 v40, 1
      ${RETURN} <-`,
  },
  {
    rule: "callee-saved",
    name: "a call overwrites a return address that was not saved",
    message: /return address/,
    code: "s_mov_b32 s32, 0\ncall outer",
    functions: `function outer
    + s_mov_b64 s[20:21], s[30:31]
      s_addk_i32 s32, 16
      call inner
      s_addk_i32 s32, -16
    + s_mov_b64 s[30:31], s[20:21]
      ${RETURN} <-
      function inner
      ${RETURN}`,
  },
  {
    name: "a function ends the wave with registers unrestored",
    code: "call f",
    functions: "function f\nv_mov_b32 v40, 1\ns_mov_b32 s32, 16\ns_endpgm",
  },
  {
    name: "a prologue saves unset registers in all lanes, and the epilogue's reload is pending for a while",
    code: "s_mov_b32 s32, 0\ns_mov_b32 exec_lo, 15\ncall f",
    functions: `function f
      s_mov_b32 s13, s33
      s_mov_b32 s33, s32
      s_or_saveexec_b32 s14, -1
      scratch_store_b32 off, v40, s33
      v_writelane_b32 v40, s30, 20
      v_readlane_b32 s30, v40, 20
      scratch_load_b32 v40, off, s33
      s_mov_b32 exec_lo, s14
      s_mov_b32 s33, s13
      s_waitcnt vmcnt(0)
      ${RETURN}`,
  },
]);

testTwins("subroutines", [
  {
    rule: "missing-wait",
    name: "a subroutine owes no wait and no saves, so its caller must wait for its load",
    code: `s_call_b64 s[20:21], 1f
    + s_waitcnt vmcnt(0)
      global_store_b32 v1, v40, s[10:11] <-
      s_endpgm
      1: global_load_b32 v40, v1, s[8:9]
      s_mov_b32 s32, 3
      s_setpc_b64 s[20:21]`,
  },
  {
    name: "a function that is called a thousand times has a subroutine of its own",
    profiles: true,
    code: `s_mov_b32 s36, 1000
    again:
      call f
      s_sub_u32 s36, s36, 1
      s_cmp_lg_u32 s36, 0
      s_cbranch_scc1 again`,
    functions: `function f
      s_call_b64 s[20:21], 1f
      s_waitcnt vmcnt(0)
      ${RETURN}
      1: global_load_b32 v2, v1, s[8:9]
      s_setpc_b64 s[20:21]`,
  },
]);

testTwins("the stack", [
  {
    rule: "stack-pointer",
    name: "s33 is not restored",
    code: "s_mov_b32 s32, 16\ns_mov_b32 s33, 0\ncall f",
    functions: `function f
      s_mov_b32 s13, s33
      s_mov_b32 s33, s32
      scratch_store_b32 off, v0, s33
    + s_mov_b32 s33, s13
      ${RETURN} <-`,
  },
  {
    rule: "stack-pointer",
    name: "an s33 that the kernel never set is left at a frame at offset 0",
    code: "s_mov_b32 s32, 0\ncall f",
    functions: `function f
      s_mov_b32 s13, s33
      s_mov_b32 s33, s32
    + s_mov_b32 s33, s13
      ${RETURN} <-`,
  },
  {
    name: "a lane mask in s33, with only some bits set, outlives a call; the store is out of bounds if it does not",
    code: `s_mov_b32 s32, 0
      s_or_b32 s33, s33, 15
      call f
      s_and_not1_b32 s13, 15, s33
      v_lshl_add_u32 v1, s13, 16, v1
      global_store_b32 v1, v0, s[10:11]`,
    functions: `function f\n${RETURN}`,
  },
  {
    rule: "stack-pointer",
    name: "s33 of a realigned frame is not restored",
    code: "s_mov_b32 s32, 16\ns_mov_b32 s33, 0\ncall f",
    functions: `function f
      s_mov_b32 s13, s33
      s_add_i32 s33, s32, 31
      s_and_b32 s33, s33, -32
      scratch_store_b32 off, v0, s33
    + s_mov_b32 s33, s13
      ${RETURN} <-`,
  },
  {
    rule: "stack-pointer",
    name: "s32 is left raised before a tail call",
    code: "s_mov_b32 s32, 0\ncall first",
    functions: `function first
      s_add_i32 s32, s32, 16
    + s_add_i32 s32, s32, -16
      address_of second
      s_setpc_b64 s[16:17]
      function second
      ${RETURN} <-`,
  },
  {
    rule: "stack-pointer",
    name: "an unset s32 reaches the access through a VGPR",
    target: "gfx900",
    code: "+ s_mov_b32 s32, 0\ncall f",
    functions: `function f
      v_lshrrev_b32 v2, 6, s32
      buffer_store_dword v0, v2, s[0:3], 0 offen <-
      buffer_load_dword v3, v2, s[0:3], 0 offen
      s_waitcnt vmcnt(0)
      global_store_dword v1, v3, s[10:11]
      s_waitcnt vmcnt(0)
      ${RETURN}`,
  },
  {
    rule: "stack-pointer",
    name: "an unset s32 is one fault, though saves and a further call use it",
    code: "+ s_mov_b32 s32, 0\ncall outer",
    functions: `function outer
      s_mov_b64 s[20:21], s[30:31]
      s_mov_b32 s22, s33
      s_mov_b32 s33, s32
      s_addk_i32 s32, 16
      scratch_store_b32 off, v40, s33 <-
      call inner
      scratch_load_b32 v40, off, s33
      s_mov_b32 s32, s33
      s_mov_b32 s33, s22
      s_waitcnt vmcnt(0)
      s_setpc_b64 s[20:21]
      function inner
      ${RETURN}`,
  },
  {
    rule: "stack-pointer",
    name: "a frame's size is not scaled by the wave size",
    target: "gfx1030",
    code: "- s_mov_b32 s32, 16\n+ s_mov_b32 s32, 512\ncall f",
    functions: `function f
      buffer_store_dword v0, off, s[0:3], s32 <-
      buffer_store_dword v0, off, s[0:3], s32 offset:4
      ${RETURN}`,
  },
  {
    rule: "stack-overlap",
    name: "s32 covers only part of the caller's frame",
    code: `scratch_store_b64 off, v[0:1], off offset:12
    - s_mov_b32 s32, 16
    + s_mov_b32 s32, 32
      call f
      scratch_load_b64 v[2:3], off, off offset:12`,
    functions: `function f
      scratch_store_b32 off, v0, s32 <-
      ${RETURN}`,
  },
  {
    rule: "stack-overlap",
    name: "a callee overwrites one byte in the middle of a live word",
    code: `scratch_store_b32 off, v1, off
    - s_mov_b32 s32, 0
    + s_mov_b32 s32, 16
      call f
      scratch_load_b32 v2, off, off`,
    functions: `function f
      scratch_store_b8 off, v0, s32 offset:2 <-
      ${RETURN}`,
  },
  {
    rule: "stack-overlap",
    name: "a tail-called function overwrites the kernel's frame through a flat pointer",
    code: `scratch_store_b32 off, v1, off
    - s_mov_b32 s32, 0
    + s_mov_b32 s32, 16
      call first
      scratch_load_b32 v2, off, off`,
    functions: `function first
      address_of second
      s_setpc_b64 s[16:17]
      function second
      ${FLAT_SCRATCH_POINTER}
      v_mov_b32 v4, s32
      flat_store_b32 v[4:5], v0 <-
      s_waitcnt lgkmcnt(0)
      ${RETURN}`,
  },
  {
    rule: "stack-overlap",
    name: "a callee overwrites a dynamic allocation that s32 was not raised past",
    fields: { uses_dynamic_stack: 1 },
    code: `s_mov_b32 s32, 16
      v_mov_b32 v2, s32
      scratch_store_b32 v2, v1, off
    + s_add_i32 s32, s32, 16
      call f
      scratch_load_b32 v3, v2, off`,
    functions: `function f
      scratch_store_b32 off, v0, s32 <-
      ${RETURN}`,
  },
  {
    rule: "stack-overlap",
    name: "a callee's frame covers a local that only the callee reads, through a pointer",
    needsRun: true,
    code: `scratch_store_b32 off, v1, off
    - s_mov_b32 s32, 0
    + s_mov_b32 s32, 16
      v_mov_b32 v2, 0
      call f`,
    functions: `function f
      scratch_store_b32 off, v0, s32 <-
      scratch_load_b32 v3, v2, off
      s_waitcnt vmcnt(0)
      ${RETURN}`,
  },
  {
    rule: "stack-overlap",
    name: "a callee puts its frame below the stack pointer",
    code: "scratch_store_b32 off, v1, off\ns_mov_b32 s32, 16\ncall f\nscratch_load_b32 v3, off, off",
    functions: `function f
    - scratch_store_b32 off, v0, s32 offset:-16 <-
    + scratch_store_b32 off, v0, s32
      ${RETURN}`,
  },
  {
    rule: "stack-overlap",
    name: "a callee stores to its allocation over its frame, before it raises s32",
    fields: { uses_dynamic_stack: 1 },
    code: "s_mov_b32 s32, 0\ns_mov_b32 s14, 64\ncall f",
    functions: `function f
      s_mov_b32 s13, s33
      s_mov_b32 s33, s32
    + s_addk_i32 s32, 16
      scratch_store_b32 off, v0, s33
      scratch_store_b32 off, v1, s32 <-
      s_add_i32 s32, s32, s14
      scratch_load_b32 v2, off, s33
      s_mov_b32 s32, s33
      s_mov_b32 s33, s13
      s_waitcnt vmcnt(0)
      ${RETURN}`,
  },
  {
    rule: "stack-overlap",
    name: "an allocation covers an array that is then read by index",
    fields: { uses_dynamic_stack: 1 },
    code: `- s_mov_b32 s32, 0
    + s_mov_b32 s32, 16
      scratch_store_b32 off, v0, off
      s_mov_b32 s13, s32
      s_add_i32 s32, s13, 512
      scratch_store_b32 off, v1, s13 <-
      v_mov_b32 v4, 0
      scratch_load_b32 v2, v4, off`,
  },
  {
    name: "a callee changes its stack argument, and reads it by index",
    code: "s_mov_b32 s32, 16\nscratch_store_b32 off, v0, s32\ncall f",
    functions: `function f
      scratch_store_b32 off, v1, s32
      v_mov_b32 v2, s32
      scratch_load_b32 v3, v2, off
      s_waitcnt vmcnt(0)
      ${RETURN}`,
  },
  {
    name: "a callee writes its stack argument, and a caller's local through a pointer",
    code: `s_mov_b32 s32, 16
      scratch_store_b32 off, v0, off offset:4
      scratch_store_b32 off, v0, s32
      v_mov_b32 v2, 4
      call f
      scratch_load_b32 v3, off, off offset:4
      scratch_store_b32 off, v0, s32
      scratch_load_b32 v4, off, s32`,
    functions: `function f
      scratch_store_b32 off, v1, s32
      scratch_store_b32 v2, v1, off
      ${RETURN}`,
  },
  {
    name: "s32 is set by v_readfirstlane, far past the segment",
    fields: { uses_dynamic_stack: 1 },
    code: "s_mov_b32 s32, 16\nscratch_store_b32 off, v0, s32\nv_mov_b32 v2, 0x100000\nv_readfirstlane_b32 s32, v2",
  },
  {
    rule: "stack-overflow",
    name: "the private segment has a size, but is not enabled",
    fields: { enable_private_segment: 0 },
    mendedFields: { enable_private_segment: 1 },
    code: "scratch_store_b32 off, v0, off <-\nscratch_load_b32 v2, off, off",
  },
  {
    rule: "stack-overflow",
    name: "the end of a tuple lies past the segment",
    code: `- scratch_store_b64 off, v[0:1], off offset:60 <-
    + scratch_store_b64 off, v[0:1], off offset:56`,
  },
  {
    rule: "stack-overflow",
    name: "a flat pointer in the upper half of a wave64 lies past the segment",
    target: "gfx942",
    code: `${FLAT_SCRATCH_POINTER}
    - v_lshlrev_b32 v4, 1, v0
    + v_mov_b32 v4, v0
      flat_store_byte v[4:5], v0 <-`,
  },
  {
    rule: "stack-overflow",
    name: "recursion runs past a fixed segment",
    needsRun: true,
    code: "s_mov_b32 s32, 0\n- s_mov_b32 s13, 5\n+ s_mov_b32 s13, 4\ncall f",
    functions: `function f, local
      scratch_store_b32 off, v0, s32 <-
      s_add_i32 s32, s32, 16
      s_sub_u32 s13, s13, 1
      s_cmp_eq_u32 s13, 0
      s_cbranch_scc1 1f
      call f
      1: s_endpgm`,
  },
]);

testTwins("releasing VGPRs", [
  {
    rule: "dealloc-scratch",
    name: "a flat store to scratch is pending",
    code: `${FLAT_SCRATCH_POINTER}
      flat_store_b32 v[4:5], v0
      global_store_b32 v1, v0, s[10:11]
    + s_waitcnt_vscnt null, 1
      s_nop 0
      ${RELEASE} <-`,
  },
  {
    name: "a scratch load and a flat store to global memory are pending",
    code: `scratch_load_b32 v2, off, off
      v_mov_b32 v4, s10
      v_mov_b32 v5, s11
      flat_store_b32 v[4:5], v4
      s_nop 0
      ${RELEASE}`,
  },
  {
    rule: "dealloc-in-callee",
    name: "a tail-called function ends the wave without waiting for stores",
    code: "call first",
    functions: `function first
      address_of second
      s_setpc_b64 s[16:17]
      function second
    + s_waitcnt_vscnt null, 0
      s_nop 0
      s_nop 0
      ${RELEASE} <-
      s_endpgm`,
  },
  {
    rule: "dealloc-in-callee",
    name: "a function returns after the message, and its caller is not blamed",
    code: "call f\nglobal_store_b32 v1, v0, s[10:11]",
    functions: `function f
      s_waitcnt_vscnt null, 0
      s_nop 0
    - ${RELEASE} <-
      ${RETURN}`,
  },
  {
    rule: "use-after-dealloc",
    name: "a branch leads to v_readlane",
    code: `s_nop 0
      ${RELEASE}
      s_branch 1f
      s_endpgm
      1:
    - v_readlane_b32 s13, v0, 0 <-
    - v_mov_b32 v2, 0`,
  },
]);
