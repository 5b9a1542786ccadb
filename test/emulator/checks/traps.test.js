import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { rulesOf } from "../device/support.js";
import { ENGINES, runOn } from "./engines.js";
import { linesOf } from "./twins.js";

const programOf = (row) => load(linesOf(row, true).join("\n"), { name: "k.s" });
const numbers = { dtype: "u32", count: 64 };
const launch = { groups: 2, groupSize: 128, args: [{ buffer: numbers }, { buffer: numbers, expect: [1] }] };

/** What LLVM emits for `llvm.trap` on gfx11, where `s_trap` may do nothing. */
const SIMULATED_TRAP = `s_trap 2
  s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)
  s_waitcnt lgkmcnt(0)
  s_sendmsg sendmsg(MSG_INTERRUPT)
  1: s_sethalt 5
  s_branch 1b`;

const TRAPS = [
  ...["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1200"].map((target) => [target, "s_trap 2"]),
  ["gfx1100", SIMULATED_TRAP],
  ["gfx1100", "s_sethalt 1"],
];

for (const engine of ENGINES) {
  for (const [target, code] of TRAPS) {
    const [first] = code.split("\n");
    test(`${engine}: ${first} ends a launch on ${target} with one finding, and nothing is compared`, async () => {
      const { findings, expectations, finished } = await runOn(engine, await programOf({ target, code }), { launch });
      assert.equal(
        findings.map(({ rule, count, at }) => [rule, count, at.instruction]),
        [["trap", 1, first]],
      );
      assert.equal([expectations, finished], [[], false]);
    });
  }

  test(`${engine}: llvm.debugtrap does not end a wave`, async () => {
    const { findings, finished } = await runOn(engine, await programOf({ code: "s_trap 3" }), { launch });
    assert.equal([findings, finished], [[], true]);
  });

  test(`${engine}: waves that wait at a barrier for one that traps are no deadlock`, async () => {
    const code = "v_cmp_eq_u32 vcc_lo, 127, v0\ns_cbranch_vccz 1f\ns_trap 2\n1: s_barrier";
    assert.equal(rulesOf(await runOn(engine, await programOf({ code }), { launch })), ["trap"]);
  });
}

test("a trap is an error where its rule is off", async () => {
  const program = await programOf({ code: "s_trap 2" });
  for (const options of [{ launch, checks: "none" }, { launch, checks: ["deadlock"] }, { checks: "none" }]) {
    const { findings, error } = await run(program, options);
    assert.equal(findings, []);
    assert.match(error.message, "trapped");
  }
});

test("a guessed launch only notes a trap, unless the rule is named", async () => {
  const program = await programOf({ code: "s_trap 2" });
  const { findings, error, guess } = await run(program);
  assert.equal([findings, error], [[], undefined]);
  assert.match(guess.trap, "trapped");
  assert.equal(rulesOf(await run(program, { checks: ["trap"] })), ["trap"]);
});

test.run();
