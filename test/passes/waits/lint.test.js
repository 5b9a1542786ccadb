import { test } from "uvu";
import * as assert from "uvu/assert";
import { lint, load as loadProgram } from "#api/index.js";
import { CALL, load, program, RETURN, STORE, use } from "./support.js";

const lintText = async (text, options) => lint(await loadProgram(text, options));
/** A "?" marks a fault that is not certain. */
const summary = ({ findings }) =>
  findings.map(({ rule, certain, at }) => `${rule}${certain ? "" : "?"} ${at.instruction.split(" ")[0]}`);

const END = "s_endpgm";
const ENTER = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)";
const RELEASE = "s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)";
const SPILL = "scratch_store_b32 off, v0, s32";
const SET_STACK = "s_mov_b32 s32, 0";
const LONG_BRANCH =
  "s_getpc_b64 s[4:5]; here:; s_add_u32 s4, s4, (far-here)&4294967295; s_addc_u32 s5, s5, (far-here)>>32; s_setpc_b64 s[4:5]";
const withF = (f) => ({ functions: { f }, descriptor: { enable_private_segment: 1, private_segment_fixed_size: 16 } });

const CASES = [
  ["a read with no wait, once", "gfx1100", `${load(1)}; ${use(1)}; ${use(1)}`, ["missing-wait v_mov_b32_e32"]],
  ["an older load under a count of 1", "gfx900", `${load(1)}; ${STORE}; s_waitcnt vmcnt(1); ${use(1)}`, []],
  [
    "a store, which is not younger on gfx10",
    "gfx1030",
    `${load(1)}; ${STORE}; s_waitcnt vmcnt(1); ${use(1)}`,
    ["missing-wait v_mov_b32_e32"],
  ],
  [
    "a wait that a branch can skip",
    "gfx1100",
    `${load(1)}; s_cbranch_scc0 join; s_waitcnt 0; join:; ${use(1)}`,
    ["missing-wait? v_mov_b32_e32"],
  ],
  [
    "a load on both arms",
    "gfx1100",
    `s_cbranch_scc0 b; ${load(1)}; s_branch join; b:; ${load(1)}; join:; ${use(1)}`,
    ["missing-wait v_mov_b32_e32"],
  ],
  [
    "a load of the trip before",
    "gfx1100",
    `loop:; ${use(1)}; ${load(1)}; s_cbranch_scc0 loop`,
    ["missing-wait? v_mov_b32_e32"],
  ],
  [
    "a read after a long branch",
    "gfx900",
    `${load(1)}; ${LONG_BRANCH}; s_waitcnt 0; far:; ${use(1)}`,
    ["missing-wait v_mov_b32_e32"],
  ],
  [
    "the end of a tuple",
    "gfx900",
    "s_load_dwordx4 s[4:7], s[0:1], 0; s_mov_b32 s7, 0",
    ["overwrite-in-flight s_mov_b32"],
  ],
  [
    "a flat load with one of its two waits",
    "gfx1100",
    `flat_load_b32 v1, v[2:3]; s_waitcnt vmcnt(0); ${use(1)}`,
    ["missing-wait? v_mov_b32_e32"],
  ],
  [
    "a flat load of a callee in tgsplit mode, where there is no LDS",
    "gfx90a",
    CALL,
    [],
    {
      functions: { f: `${ENTER}; flat_load_dword v1, v[2:3]; s_waitcnt vmcnt(0); ${RETURN}` },
      descriptor: { tg_split: 1 },
    },
  ],
  [
    "an SGPR that the VALU read in the caller",
    "gfx1200",
    `v_mov_b32 v1, s8; ${CALL}`,
    ["wait-states? v_mov_b32_e32"],
    withF(`s_waitcnt 0; s_mov_b32 s8, 0; v_mov_b32 v1, s8; ${RETURN}`),
  ],
  [
    "two halves of a register",
    "gfx1100",
    "global_load_d16_b16 v1, v0, s[0:1]; global_load_d16_hi_b16 v1, v0, s[0:1]",
    [],
  ],
  [
    "a full counter of younger reads",
    "gfx900",
    `ds_read_b32 v1, v0; .rept 15; ds_read_b32 v2, v0; .endr; ${use(1)}`,
    [],
  ],
  [
    "the source of an export",
    "gfx1100",
    "exp mrt0 v1, off, off, off; v_mov_b32 v1, 0",
    ["overwrite-in-flight v_mov_b32_e32"],
  ],
  [
    "an image, which cannot be run",
    "gfx1200",
    `image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:1D; s_wait_loadcnt 0; ${use(1)}`,
    ["missing-wait v_mov_b32_e32"],
  ],
  [
    "a hazard across a back edge",
    "gfx900",
    "loop:; v_mov_b32_dpp v2, v1 row_shr:1; v_mov_b32 v1, 0; s_cbranch_scc0 loop",
    ["wait-states? v_mov_b32_dpp"],
  ],
  [
    "a callee that reads a loading argument",
    "gfx1100",
    `${load(1)}; ${CALL}`,
    ["missing-wait v_mov_b32_e32"],
    withF(`${use(1)}; ${RETURN}`),
  ],
  [
    "the same callee, with a caller that waits",
    "gfx1100",
    CALL,
    ["missing-wait? v_mov_b32_e32"],
    withF(`${use(1)}; ${RETURN}`),
  ],
  [
    "a load pending at a return",
    "gfx1100",
    CALL,
    ["return-in-flight s_setpc_b64"],
    withF(`${ENTER}; ${load(1)}; ${RETURN}`),
  ],
  ["a store pending at a return", "gfx1100", CALL, [], withF(`${ENTER}; ${STORE}; ${RETURN}`)],
  [
    "a subroutine inside its kernel, which owes no wait",
    "gfx900",
    `s_call_b64 s[8:9], .Lsub; ${END}; .Lsub:; ${ENTER}; ${load(1)}; s_setpc_b64 s[8:9]`,
    [],
  ],
  [
    "a clobbered register that the caller uses",
    "gfx1100",
    `v_mov_b32 v40, 1; ${CALL}; ${use(40)}`,
    ["callee-saved s_setpc_b64"],
    withF(`${ENTER}; v_mov_b32 v40, 0; ${RETURN}`),
  ],
  ["an internal function that skips a save", "gfx1100", CALL, [], withF(`${ENTER}; v_mov_b32 v40, 0; ${RETURN}`)],
  [
    "a release after a callee's spill",
    "gfx1100",
    `${SET_STACK}; ${CALL}; ${RELEASE}`,
    ["dealloc-scratch s_sendmsg"],
    withF(`${ENTER}; ${SPILL}; ${RETURN}`),
  ],
  [
    "a release after a callee with no spill",
    "gfx1100",
    `${CALL}; ${RELEASE}`,
    [],
    withF(`${ENTER}; ${STORE}; ${RETURN}`),
  ],
  ["a release in a callee", "gfx1100", CALL, ["dealloc-in-callee s_sendmsg"], withF(`${ENTER}; ${RELEASE}; ${END}`)],
  [
    "a release in a callee that has waited",
    "gfx1100",
    CALL,
    [],
    withF(`${ENTER}; s_waitcnt_vscnt null, 0; ${RELEASE}; ${END}`),
  ],
  ["a VGPR after the release", "gfx1200", `${RELEASE}; ${STORE}; ${STORE}`, ["use-after-dealloc global_store_b32"]],
  [
    "a call with no stack pointer",
    "gfx1100",
    CALL,
    ["stack-pointer scratch_store_b32"],
    withF(`${ENTER}; ${SPILL}; ${RETURN}`),
  ],
  [
    "a stack pointer that one path sets",
    "gfx1100",
    `s_cbranch_scc0 join; ${SET_STACK}; join:; ${SPILL}`,
    ["stack-pointer? scratch_store_b32"],
    withF(END),
  ],
  [
    "a frame that is not popped",
    "gfx1100",
    `${SET_STACK}; ${CALL}`,
    ["stack-pointer s_setpc_b64"],
    withF(`${ENTER}; ${SPILL}; s_addk_i32 s32, 32; s_add_i32 s32, s32, -16; ${RETURN}`),
  ],
  [
    "a stack pointer in bytes for each lane, where a target with buffer scratch is told to use flat scratch",
    "gfx90a",
    `s_mov_b32 s32, 16; ${CALL}`,
    [],
    {
      functions: { f: `${ENTER}; scratch_store_dword off, v0, s32; ${ENTER}; ${RETURN}` },
      descriptor: { user_sgpr_flat_scratch_init: 1, private_segment_fixed_size: 32 },
    },
  ],
  [
    "an SGPR that is spilled through a lane which is then reloaded",
    "gfx1100",
    `${SET_STACK}; ${CALL}`,
    [],
    {
      functions: {
        f: `.globl f; ${ENTER}; s_mov_b32 s4, exec_lo; s_mov_b32 exec_lo, 1; ${SPILL}; v_writelane_b32 v0, s30, 0;
          scratch_load_b32 v0, off, s32; ${ENTER}; s_mov_b32 exec_lo, s4; ${RETURN}; .protected f`,
      },
      descriptor: withF().descriptor,
    },
  ],
  [
    "a VGPR of a callee past the budget",
    "gfx1100",
    CALL,
    ["register-budget v_mov_b32_e32"],
    withF(`${ENTER}; v_mov_b32 v64, 0; ${RETURN}`),
  ],
  [
    "an AGPR past the budget",
    "gfx90a",
    "v_accvgpr_write_b32 a31, 0; v_accvgpr_write_b32 a32, 0",
    ["register-budget v_accvgpr_write_b32"],
  ],
  ["data after the end", "gfx1100", `${END}; .long 0xffffffff`, []],
];

for (const [name, target, body, expected, options] of CASES) {
  test(`${name}: ${expected.join(", ") || "clean"}`, async () => {
    const result = await lintText(program(target, `${body}; ${END}`, options));
    assert.equal([summary(result), result.skipped], [expected, []]);
  });
}

test("a finding names the load, the cure and the branch that leads past the wait", async () => {
  const body = `${load(1)}; ${load(2)}; s_cbranch_scc0 join; s_waitcnt 0; join:; ${use(1)}; ${END}`;
  const [{ at, related, fix, path }] = (await lintText(program("gfx900", body))).findings;
  assert.equal(
    [at.line, related[0].role, related[0].line, fix, path.map(({ line }) => line)],
    [12, "load", 7, "s_waitcnt vmcnt(1)", [9]],
  );
});

test("a function that cannot be decoded is counted, and does not stop the rest", async () => {
  const result = await lintText(
    program("gfx1100", `${load(1)}; ${use(1)}; ${END}`, { functions: { f: ".long 0xffffffff" } }),
  );
  assert.equal([result.findings.length, result.checked.functions, result.skipped.length], [1, 1, 1]);
  assert.match(result.skipped[0].reason, "no instruction");
});

test("bare functions need no descriptor, and may call what is not defined", async () => {
  const lines = (text) => text.replaceAll("; ", "\n");
  const shader = `.type main,@function; main:; ${use(1)}; ${CALL}; ${END}; .hidden f`;
  const callable = `.type g,@function; g:; ${use(1)}; ${RETURN}`;
  const { findings } = await lintText(lines(`${shader}; ${callable}`), { target: "gfx1100" });
  assert.equal(
    findings.map(({ rule, at, certain }) => [rule, at.function, certain]),
    [["missing-wait", "g", true]],
  );
});

test.run();
