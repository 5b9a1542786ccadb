import { test } from "uvu";
import * as assert from "uvu/assert";
import { profileRow } from "./support.js";

/** Each group waits for the flag of the one before, and then sets its own to that plus one. */
const chain = (eachTrip) => `s_lshl_b32 s13, s12, 2
    v_mov_b32 v3, s13
    v_mov_b32 v2, 0
    s_mov_b32 s14, 0
    s_cmp_eq_u32 s12, 0
    s_cbranch_scc1 2f
  1:
    ${eachTrip}
    global_load_b32 v2, v3, s[10:11] offset:-4 glc
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc_lo, 0, v2
    s_cbranch_vccnz 1b
  2:
    v_add_nc_u32 v2, 1, v2
    global_store_b32 v3, v2, s[10:11]`;

for (const [name, eachTrip] of [
  ["spins", "s_sleep 1"],
  ["counts its tries", "s_add_u32 s14, s14, 1"],
]) {
  test(`a group that ${name} lets in the groups that it waits for`, async () => {
    const row = { code: chain(eachTrip), groups: 100, groupSize: 1 };
    const { finished, out } = await profileRow(row, { completion: "latest", timing: { computeUnits: 4 } });
    assert.ok(finished);
    assert.is(out[99], 100);
  });
}

test("a spin that nothing can end is a deadlock", async () => {
  const code = `1: global_load_b32 v2, v1, s[10:11] glc
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc_lo, 0, v2
    s_cbranch_vccnz 1b`;
  const { findings, finished } = await profileRow({ code, groups: 3 }, { checks: ["deadlock"] });
  assert.not.ok(finished);
  assert.match(findings[0].at.instruction, "global_load_b32");
});

test("a loop that changes nothing is cut short", async () => {
  const { error } = await profileRow({ code: "1: s_branch 1b" });
  assert.match(error.message, "never ends");
});

test("the limit on instructions ends a long run, which still has a profile", async () => {
  const code = "1: s_add_u32 s12, s12, 1\ns_branch 1b";
  const { error, profile } = await profileRow({ code }, { maxInstructions: 500 });
  assert.is(error.kind, "limit");
  assert.ok(profile.cycles > 500);
});

test.run();
