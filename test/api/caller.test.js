import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { assertClean, assertRejects } from "./support.js";

const WAIT_FOR_ALL = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)";
const GFX12_WAIT_FOR_ALL = "s_wait_loadcnt_dscnt 0\ns_wait_kmcnt 0";
const TARGETS = ["gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200"];

const functionText = (name, body) =>
  [`.globl ${name}`, `.type ${name},@function`, `${name}:`, ...body, "s_setpc_b64 s[30:31]"].join("\n");

async function call(target, body, options = {}, waveSize = undefined) {
  return run(await load(functionText("f", body), { target, waveSize }), options);
}

async function rulesBroken(...args) {
  const { findings, error } = await call(...args);
  assert.is(error?.message, undefined);
  assert.equal(
    findings.filter(({ at }) => at.function !== "f"),
    [],
  );
  return [...new Set(findings.map(({ rule }) => rule))];
}

for (const target of TARGETS) {
  const wait = target === "gfx1200" ? GFX12_WAIT_FOR_ALL : WAIT_FOR_ALL;

  test(`${target}: the caller itself breaks no rule, and passes arguments in order`, async () => {
    const args = [{ i8: -2 }, { buffer: { dtype: "i32", count: 1 }, expect: [-2] }];
    const body = [wait, "v_mov_b32 v4, v1", "v_mov_b32 v5, v2", "global_store_dword v[4:5], v0, off", wait];
    assertClean(await call(target, body, { launch: { groupSize: 1, args } }));
  });

  test(`${target}: arguments are still loading on entry`, async () => {
    assert.equal(await rulesBroken(target, ["v_mov_b32 v48, v0", wait]), ["missing-wait"]);
  });
}

const FAULTS = [
  ["leaves the LDS and scalar counter pending", ["s_waitcnt vmcnt(0)"], ["return-in-flight"]],
  ["reads a scalar argument early", ["s_mov_b32 s40, s16", WAIT_FOR_ALL], ["missing-wait"]],
  ["changes a callee-saved SGPR", [WAIT_FOR_ALL, "s_mov_b32 s34, 0"], ["callee-saved"]],
  ["swaps two callee-saved VGPRs", [WAIT_FOR_ALL, "v_swap_b32 v40, v41"], ["callee-saved"]],
  [
    "changes inactive lanes",
    [WAIT_FOR_ALL, "s_or_saveexec_b32 s0, -1", "v_mov_b32 v1, 0", "s_mov_b32 exec_lo, s0"],
    ["callee-saved"],
  ],
  ["moves the stack pointer", [WAIT_FOR_ALL, "s_add_u32 s32, s32, 16"], ["stack-pointer"]],
  ["changes only what it may", [WAIT_FOR_ALL, "v_mov_b32 v1, 0", "s_mov_b32 s40, 0"], []],
];
for (const [behaviour, body, rules] of FAULTS) {
  test(`a function that ${behaviour} gets [${rules}]`, async () =>
    assert.equal(await rulesBroken("gfx1100", body), rules));
}

test("releasing VGPRs under the caller's scratch stores is found", async () => {
  const body = [WAIT_FOR_ALL, "s_nop 0", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", "s_endpgm"];
  assert.ok((await rulesBroken("gfx1100", body)).includes("dealloc-scratch"));
});

test("a wave64 function gets a wave64 caller, which does not count towards coverage", async () => {
  const { guess, findings } = await call("gfx1100", [WAIT_FOR_ALL], {}, 64);
  assert.equal([guess.launch.groupSize, guess.coverage, findings], [[64, 1, 1], { executed: 2, total: 2 }, []]);
});

test("one of several functions must be chosen", async () => {
  const program = await load(["one", "two"].map((name) => functionText(name, [WAIT_FOR_ALL])).join("\n"), {
    target: "gfx942",
  });
  await assertRejects(run(program), /several callable functions; choose one with --kernel:\n {2}one\n {2}two/);
  assert.is((await run(program, { kernel: "two" })).kernel, "two");
});

test.run();
