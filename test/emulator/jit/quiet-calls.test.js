// The JIT makes frequent calls inside WebAssembly. Here only a late one of many is faulty.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { linesOf, testTwins } from "../checks/twins.js";

const CALLS = 700;
const LATE = { profiles: true, needsRun: true, groupSize: 32 };

/** Calls `f` many times. s20 is 1 in one late call of the faulty kernel, and otherwise 0. */
const callMany = (before = "", after = "") => `
  s_mov_b32 s32, 16
  s_mov_b32 s33, 0
  v_mov_b32 v40, 7
  s_mov_b32 s36, 0
  again:
  s_cmp_eq_u32 s36, ${CALLS - 20}
  - s_cselect_b32 s20, 1, 0
  + s_mov_b32 s20, 0
  ${before}
  call f
  ${after}
  s_add_u32 s36, s36, 1
  s_cmp_lt_u32 s36, ${CALLS}
  s_cbranch_scc1 again`;
const returningAfter = (body) => `function f\n${body}\ns_setpc_b64 s[30:31] <-`;

testTwins("faults of a late call", [
  {
    ...LATE,
    rule: "callee-saved",
    name: "a saved VGPR",
    code: callMany(),
    functions: returningAfter("v_add_nc_u32 v40, s20, v40"),
  },
  {
    ...LATE,
    rule: "callee-saved",
    name: "a saved SGPR that only that call writes",
    code: `s_mov_b32 s37, 1\n${callMany()}`,
    functions: returningAfter("s_cmp_eq_u32 s20, 0\ns_cbranch_scc1 skip\ns_mov_b32 s37, 5\nskip:"),
  },
  {
    ...LATE,
    rule: "callee-saved",
    name: "an inactive lane",
    code: `v_mov_b32 v2, 0\ns_mov_b32 exec_lo, 0xffff\n${callMany()}`,
    functions: returningAfter("s_or_saveexec_b32 s0, -1\nv_add_nc_u32 v2, s20, v2\ns_mov_b32 exec_lo, s0"),
  },
  {
    ...LATE,
    rule: "callee-saved",
    name: "EXEC",
    code: callMany(),
    functions: returningAfter("s_xor_b32 exec_lo, exec_lo, s20"),
  },
  {
    ...LATE,
    rule: "stack-pointer",
    name: "s32 is not restored",
    code: callMany(),
    functions: returningAfter("s_lshl4_add_u32 s32, s20, s32"),
  },
  {
    ...LATE,
    rule: "return-in-flight",
    name: "a wait is skipped",
    code: callMany(),
    functions: returningAfter(`global_load_b32 v2, v1, s[8:9]
      s_cmp_eq_u32 s20, 1
      s_cbranch_scc1 skip
      s_waitcnt vmcnt(0)
      skip:`),
  },
  {
    ...LATE,
    rule: "stack-overlap",
    name: "the callee's frame lies over the caller's",
    code: callMany(
      "scratch_store_b32 off, v0, off offset:8\ns_lshl_b32 s21, s20, 3\ns_sub_u32 s32, 16, s21",
      "scratch_load_b32 v3, off, off offset:8\ns_waitcnt vmcnt(0)",
    ),
    functions: "function f\nscratch_store_b32 off, v1, s32 <-\ns_setpc_b64 s[30:31]",
  },
]);

test("a finding inside late nested calls has its whole call stack, and the returns after it are clean", async () => {
  const functions = `function f
    s_mov_b64 s[22:23], s[30:31]
    call g
    s_setpc_b64 s[22:23]
    .size f, .-f
    function g
    v_lshl_add_u32 v2, s20, 20, v1
    global_load_b32 v2, v2, s[8:9]
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
    .size g, .-g`;
  const program = await load(linesOf({ code: callMany(), functions }, true).join("\n"), { name: "nested.s" });
  const launch = { groups: 1, groupSize: 32, args: [{ buffer: { dtype: "u32", count: 32 } }, { buffer: null }] };
  const { findings } = await run(program, { launch });
  const described = findings.map(({ rule, at, stack }) => [rule, at.function, ...stack.map((call) => call.function)]);
  assert.equal(described, [["out-of-bounds", "g", "f", "k"]]);
});

test.run();
