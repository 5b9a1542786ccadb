import { test } from "uvu";
import * as assert from "uvu/assert";
import { countingFrom, GROUPS, INCREMENT, idle, sampled, words } from "./large-grids.js";

const LARGE = { code: `${idle(1000)}\n${INCREMENT}` };
/** The prologue, the loop, the increment and the end. */
const INSTRUCTIONS_OF_GROUP = 4 + 3001 + 5 + 1;
/** Enough for the surveys and the sample on a device of four units, but not for the grid. */
const SAMPLE_ONLY = { maxInstructions: 4_000_000, timing: { computeUnits: 8 } };

test("a small launch of many waves runs whole", async () => {
  const { profile, notes } = await sampled({ code: INCREMENT }, { launch: { groups: 100 } });
  assert.equal([profile.sample, profile.waves, notes], [undefined, 100, undefined]);
});

test("a sample gives the times, and all groups the results, the findings and the input of a later launch", async () => {
  const stray = "s_cmp_eq_u32 s12, 1501\ns_cbranch_scc0 1f\nglobal_store_b32 v2, v3, s[10:11] offset:4092\n1:";
  const launch = {
    buffers: { first: { buffer: words("iota") }, second: { buffer: words(0) }, third: { buffer: words(0) } },
    launches: [
      { args: [{ pointer: "first" }, { pointer: "second" }] },
      { groups: 2, args: [{ pointer: "second", offset: 4000 }, { pointer: "third" }] },
    ],
  };
  const result = await sampled({ code: `${LARGE.code}\n${stray}` }, { launch, timelineEvents: 1e4 });
  const { profile, profiles, findings, buffers, timelines, stats } = result;
  assert.equal([profile.sample.ofGroups, profile.sample.othersRan, profile.busyUnits], [GROUPS, true, 48]);
  assert.is(profile.waves, profile.sample.groups);
  assert.not.ok(timelines[0].waves.group.includes(1501));
  assert.equal(
    findings.map(({ rule, where, count }) => [rule, where.group, count]),
    [["out-of-bounds", [1501, 0, 0], 1]],
  );
  assert.equal([...buffers.second.data], countingFrom(1));
  assert.equal([...buffers.third.data.slice(0, 3)], [1002, 1003, 0]);
  assert.equal([stats.waves, stats.cycles], [GROUPS + 2, profile.cycles + profiles[1].cycles]);
});

test("where only the sample runs, the report says so, and compares what it alone decides", async () => {
  const expect = countingFrom(1).with(GROUPS - 1, 0);
  const { profile, notes, expectations, notCompared, stats } = await sampled(LARGE, { ...SAMPLE_ONLY, expect });
  const { groups, othersRan } = profile.sample;
  assert.not.ok(othersRan);
  assert.match(notes[0], `only ${groups} of the 2048 work-groups of k ran, and the others were not checked`);
  assert.is(stats.instructions, groups * INSTRUCTIONS_OF_GROUP);
  assert.equal([expectations[0].compared, expectations[0].mismatch.count], [groups, 1]);
  assert.is(notCompared[0].elements, GROUPS - groups);
});

test("a caller that needs the buffers never gets those of a sample", async () => {
  const { error } = await sampled(LARGE, { ...SAMPLE_ONLY, needsBuffers: true });
  assert.match(error.message, "did not finish in 4000000 instructions");
});

test("in a grid that fits the device, the longest group sets the time", async () => {
  const oneIsLong = `s_cmp_eq_u32 s12, 77\ns_cselect_b32 s21, 4, 1\ns_mul_i32 s21, s21, 10000\n${idle("s21")}`;
  const timing = { computeUnits: 200, launchLatency: 0, scalarToBranch: 1, branchTaken: 8 };
  const { profile } = await sampled({ code: oneIsLong }, { launch: { groups: 100 }, timing });
  assert.ok(profile.sample.groups < 20);
  // A cycle for each of the two scalar instructions, and eight for the branch.
  assert.is(Math.round(profile.cycles / 40_000), 10);
});

test.run();
