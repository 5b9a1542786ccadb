// When and where a timeline says that a finding's fault took place.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, profile, run } from "#api/index.js";
import { LATE_FAULTS, RACE_IN_LOOP, RACE_OF_LATE_GROUP, SPIN_AND_BARRIER } from "./late-faults.js";
import { profileRow, programOf } from "./support.js";

const RECORDED = { checks: undefined, listing: true, timelineEvents: 1_000_000 };
const SAMPLES = "programs/rules";

/** In the form of a row's `ends`. */
function described({ listing, timelines: [{ issues }] }, { role, group, index, address, issue }, wanted) {
  const mnemonicAt = (place) =>
    listing[0].instructions.find((line) => line.address === place).instruction.match(/^\w+?(?=_e32| |$)/)[0];
  const isRun = (_, row) => issues.wave[row] === issue.wave && mnemonicAt(issues.address[row]) === mnemonicAt(address);
  const cycles = [...issues.start.filter(isRun)];
  const number = cycles.indexOf(issue.cycle) + 1;
  return [role, group, index, mnemonicAt(address), wanted[4] === "last" && number === cycles.length ? "last" : number];
}

for (const row of LATE_FAULTS) {
  test(`the ends are the very runs: ${row.name}`, async () => {
    const result = await profileRow(row, RECORDED);
    const [{ ends }] = result.timelines[0].sightings;
    assert.is(result.findings.length, 1);
    assert.equal(
      ends.map((end, place) => described(result, end, row.ends[place])),
      row.ends,
    );
  });
}

test("each end of each rule's sample is an issue of its instruction, and the first is in the finding's wave", async () => {
  for (const rule of readdirSync(SAMPLES).filter((name) => existsSync(`${SAMPLES}/${name}/faulty.s`))) {
    const program = await load(readFileSync(`${SAMPLES}/${rule}/faulty.s`, "utf8"));
    const launch = JSON.parse(readFileSync(`${SAMPLES}/${rule}/launch.json`, "utf8"));
    const { findings, timelines } = await profile(program, { launch, ...RECORDED });
    const [{ at, related, where }] = findings;
    const [{ waves, issues, sightings }] = timelines;
    const [{ ends }] = sightings;
    for (const [place, { address }] of [at, ...related].entries()) {
      const { wave, cycle } = ends[place].issue;
      const row = issues.start.findIndex((start, row) => start === cycle && issues.wave[row] === wave);
      assert.is(issues.address[row], address, rule);
    }
    const { wave } = ends[0].issue;
    assert.equal([waves.group[wave], waves.index[wave]], [where.group[0], where.wave], rule);
  }
});

test("waves that are blocked for ever stall up to the end of the timeline", async () => {
  const [{ waves, end }] = (await profileRow(SPIN_AND_BARRIER, RECORDED)).timelines;
  assert.equal([waves.end[0], waves.end[2]], [end, end]);
});

test("a timeline that stops before the fault names the waves, and gives no cycle", async () => {
  const { timelines } = await profileRow(RACE_IN_LOOP, { ...RECORDED, timelineEvents: 2500 });
  const [{ sightings, issues }] = timelines;
  const [{ ends }] = sightings;
  assert.ok(issues.address.includes(ends[0].address), "an earlier trip is recorded");
  assert.equal(
    ends.map(({ index, issue }) => [index, issue]),
    [
      [31, undefined],
      [0, undefined],
    ],
  );
});

for (const options of [{ engine: "interpreter" }, { engine: "jit", threads: 2 }, { engine: "cycle" }]) {
  test(`${options.engine}: a race's message and its wave are of the lowest group, whichever races first`, async () => {
    const { program, launch } = await programOf(RACE_OF_LATE_GROUP);
    const [{ message, where, count }] = (await run(program, { launch, ...options })).findings;
    assert.match(message, "the read by wave 2 races with the write by wave 0");
    assert.equal([where.group, where.wave, count], [[0, 0, 0], 2, 2]);
  });

  test(`${options.engine}: a race between groups is reported for the wave that its message names`, async () => {
    const code = `global_load_b32 v2, v1, s[10:11]\ns_waitcnt vmcnt(0)\nv_add_nc_u32 v2, 1, v2\nglobal_store_b32 v1, v2, s[10:11]`;
    const { program, launch } = await programOf({ code, groups: 8, groupSize: 128 });
    const [{ message, where }] = (await run(program, { launch, ...options })).findings;
    assert.ok(message.startsWith(`the write by wave ${where.wave} of work-group ${where.group} races`), message);
  });
}

test.run();
