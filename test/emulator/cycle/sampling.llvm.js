// The tests of sampling that run millions of instructions under the clock, or the command on compiler output.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratchDirectory, wavesan } from "../../cli/support.js";
import { countingFrom, GROUPS, INCREMENT, idle, sampled, words } from "./large-grids.js";

const directory = scratchDirectory();
const amountOf = ({ throughput }, work) => throughput.find(({ name }) => name === work).amount;

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual / expected - 1) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

function saved(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

test("saxpy takes as long as its bytes do, and the text, the page and the files all have the whole grid", () => {
  const count = 2 ** 23;
  const vector = (fill) => ({ buffer: { dtype: "f32", count, fill } });
  const args = [{ f32: 2 }, vector(3), vector(1), { u32: count }];
  const launch = saved("saxpy.json", JSON.stringify({ groups: count / 256, groupSize: 256, args }));
  const [page, out] = [join(directory, "page.html"), join(directory, "out")];
  const flags = ["--launch", launch, "--html", page, "--max-events", "1000", "--out", out];
  const { status, stdout } = wavesan(["profile", "programs/kernels/saxpy-gfx1100.hsaco", ...flags]);
  assert.is(status, 0);
  // Two vectors of four bytes, at 400 bytes in a cycle.
  assertNear(Number(/estimated (\d+) cycles for 32768 work-groups/.exec(stdout)[1]), (8 * count) / 400, 0.1);
  assert.match(stdout, "Limited by the bandwidth of device memory");
  assert.match(stdout, /sample of \d+ of 32768 work-groups/);
  assert.match(readFileSync(page, "utf8"), /sample of \d+ of 32768 work-groups/);
  const y = new Float32Array(new Uint8Array(readFileSync(join(out, "arg2.npy")).subarray(-4 * count)).buffer);
  assert.ok(y.every((value) => value === 7));
});

/** Each group reads the 32 lines of a row. */
const readsRow = (row) => `${row}
  s_lshl_b32 s21, s21, 12
  v_lshl_add_u32 v2, v0, 7, s21
  global_load_b32 v3, v2, s[8:9]
  s_waitcnt vmcnt(0)
  ${idle(400)}`;

// The device holds 256 groups at once, and its cache 16 rows.
const SHARING = [
  ["rows of their own", "s_mov_b32 s21, s12", GROUPS],
  ["a row for each 16 neighbours", "s_lshr_b32 s21, s12, 4", GROUPS / 16],
  ["rows that come again after the cache has lost them", "s_and_b32 s21, s12, 511", GROUPS],
];

for (const [name, row, rowsFetched] of SHARING) {
  test(`groups that read ${name} fetch ${rowsFetched} rows`, async () => {
    const launch = { groupSize: 32, args: [{ buffer: words(1, 1024 * GROUPS) }, { buffer: words(0) }] };
    const timing = { computeUnits: 16, secondLevelBytes: 2 ** 16 };
    const { profile } = await sampled(
      { code: readsRow(row), fields: { group_segment_fixed_size: 4096 } },
      { launch, timing },
    );
    assertNear(amountOf(profile, "device memory bytes"), 4096 * rowsFetched, 0.15);
  });
}

test("a sample of groups whose lengths come round with the units agrees with the whole grid", async () => {
  const row = { code: `s_and_b32 s21, s12, 3\ns_mul_i32 s21, s21, 220\ns_add_u32 s21, s21, 10\n${idle("s21")}` };
  const options = { timing: { computeUnits: 8 } };
  const [part, whole] = [await sampled(row, options), await sampled(row, { ...options, sample: false })];
  assert.equal([whole.profile.sample, whole.profile.waves], [undefined, GROUPS]);
  assertNear(part.profile.cycles, whole.profile.cycles, 0.1);
});

test("a sample has whole clusters, each group on a unit of its own", async () => {
  const meet = "s_barrier_signal -3\ns_barrier_wait -3";
  const launch = { groups: [64, 32], clusterSize: [2, 2] };
  const row = { target: "gfx1250", code: `${idle(400)}\n${meet}` };
  const { profile, findings, timelines } = await sampled(row, {
    launch,
    timing: { computeUnits: 16 },
    timelineEvents: 1e7,
  });
  assert.equal([findings, profile.sample.units], [[], 4]);
  const groups = [...timelines[0].waves.group];
  assert.equal(groups.slice(0, 4), [0, 1, 64, 65]);
  assert.ok(groups.every((group) => groups.includes(group ^ 1) && groups.includes(group ^ 64)));
});

const WAITS_FOR_NEIGHBOUR = `v_lshlrev_b32 v3, 2, s12
  v_mov_b32 v2, 0
  s_cmp_eq_u32 s12, 0
  s_cbranch_scc1 2f
  1: global_load_b32 v2, v3, s[10:11] offset:-4 glc dlc
  s_waitcnt vmcnt(0)
  v_cmp_eq_u32 vcc_lo, 0, v2
  s_cbranch_vccnz 1b
  2: v_add_nc_u32 v2, 1, v2
  global_store_b32 v3, v2, s[10:11]`;

const TAKES_TICKETS = `v_mov_b32 v4, 1
  1: global_atomic_add_u32 v5, v1, v4, s[8:9] glc
  s_waitcnt vmcnt(0)
  v_readfirstlane_b32 s21, v5
  s_cmp_ge_u32 s21, 100
  s_cbranch_scc1 2f
  ${idle(100)}
  s_branch 1b
  2:`;

const RUN_WHOLE = [
  ["wait for each other", `${idle(8000)}\n${WAITS_FOR_NEIGHBOUR}`, {}],
  ["take their work from a queue", TAKES_TICKETS, { groups: 1000 }],
  ["are launched cooperatively", idle(8000), { cooperative: true }],
];

for (const [name, code, launch] of RUN_WHOLE) {
  test(`groups that ${name} all run under the clock`, async () => {
    const options = { launch: { groups: 100, ...launch }, checks: ["deadlock"] };
    const { profile, findings, finished } = await sampled({ code }, options);
    assert.equal([findings, finished, profile.sample, profile.waves], [[], true, undefined, options.launch.groups]);
  });
}

test("groups that count with atomics are sampled, and their sum is whole", async () => {
  const code = `${idle(400)}\nv_mov_b32 v4, 1\nglobal_atomic_add_u32 v1, v4, s[10:11]`;
  const { profile, expectations } = await sampled({ code }, { expect: [GROUPS] });
  assert.ok(profile.sample.groups < GROUPS / 2);
  assert.ok(expectations[0].passed);
});

test("a fault in every group is counted for all, and shown in the sample's timeline", async () => {
  const code = `${idle(400)}\n${INCREMENT.replace("s_waitcnt vmcnt(0)", "")}`;
  const { findings, timelines } = await sampled({ code }, { timelineEvents: 1e7, expect: countingFrom(1) });
  assert.equal(
    findings.map(({ rule, count }) => [rule, count]),
    [["missing-wait", GROUPS]],
  );
  assert.ok(timelines[0].sightings[0].ends[0].issue);
});

test("what any group prints is printed once", () => {
  const source = saved(
    "prints.cl",
    `kernel void prints(global uint *out) {
      uint value = __builtin_amdgcn_workgroup_id_x();
      for (uint trip = 0; trip < out[0]; trip++) value = value * value + trip;
      if (__builtin_amdgcn_workgroup_id_x() % 1001 == 0) printf("group %u\\n", __builtin_amdgcn_workgroup_id_x());
      out[1 + __builtin_amdgcn_workgroup_id_x()] = value;
    }`,
  );
  const args = [{ buffer: words(400, GROUPS + 1) }];
  const launch = saved("prints.json", JSON.stringify({ groups: GROUPS, groupSize: 1, args }));
  const { report, stderr } = wavesan([
    "profile",
    source,
    "--target",
    "gfx1100",
    "--launch",
    launch,
    "--format",
    "json",
  ]);
  assert.ok(report?.profiles[0].sample.othersRan, stderr);
  assert.is(report.printed.map(({ text }) => text).join(""), "group 0\ngroup 1001\ngroup 2002\n");
});

test.run();
