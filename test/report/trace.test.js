import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, profile } from "#api/index.js";
import { traceParts } from "#report/trace.js";
import { scratchDirectory, wavesan } from "../cli/support.js";

const KERNELS = "programs/kernels";
const ADD = [`${KERNELS}/missing-wait.s`, "--launch", `${KERNELS}/add.json`];
const ADD_LAUNCH = JSON.parse(readFileSync(ADD[2], "utf8"));
const directory = scratchDirectory();

async function traceOf(file, launch) {
  const result = await profile(await load(readFileSync(file)), { launch, listing: true, timelineEvents: 10_000 });
  const { traceEvents, metadata } = JSON.parse([...traceParts(result, result, "1.2.3")].join(""));
  const where = (wanted) =>
    traceEvents.filter((event) => Object.entries(wanted).every(([key, value]) => event[key] === value));
  return { result, metadata, where };
}

const namesOf = (events) => events.map(({ args }) => args.name);

test("a work-group is a process, and a wave and its operations in flight are threads", async () => {
  const { where } = await traceOf(ADD[0], ADD_LAUNCH);
  assert.equal(namesOf(where({ name: "process_name" })), ["add, group (0, 0, 0)"]);
  const [wave, ...inFlight] = namesOf(where({ name: "thread_name" })).filter((name) => name.startsWith("wave 1"));
  assert.match(wave, /^wave 1 \(CU \d+, SIMD \d+\)$/);
  const counters = ["vmcnt", "vmcnt", "lgkmcnt", "lgkmcnt", "vscnt"];
  assert.equal(inFlight.sort(), counters.map((counter) => `wave 1 ${counter} in flight`).sort());
});

test("every issue is a slice, and a stall names its load", async () => {
  const { result, where } = await traceOf(ADD[0], ADD_LAUNCH);
  assert.is(where({ cat: "issue" }).length, 2 * 10);
  assert.is(where({ name: "stall: vector-memory" })[0].args.waitsFor, "global_load_b32 v1, v0, s[4:5]");
  const lived = [...where({ cat: "issue" }), ...where({ cat: "stall" })].reduce((sum, { dur }) => sum + dur, 0);
  assert.is(lived, result.profiles[0].waveCycles);
});

// Perfetto drops a slice that partly overlaps another of its thread, and merges threads that share an id.
const LAUNCHES = [
  ["missing-wait.s", "add.json"],
  ["saxpy-gfx1100.hsaco", "saxpy.json"],
  ["block-sum-race-gfx942.hsaco", "block-sum.json"],
];
for (const [file, launch] of LAUNCHES) {
  test(`in the trace of ${file}, ids are distinct and no slices of a thread overlap`, async () => {
    const { where } = await traceOf(`${KERNELS}/${file}`, readFileSync(`${KERNELS}/${launch}`));
    const threads = where({ name: "thread_name" }).map(({ tid }) => tid);
    const ids = [0, ...threads, ...where({ name: "process_name" }).map(({ pid }) => pid)];
    assert.is(new Set(ids).size, ids.length);
    const ends = new Map(threads.map((tid) => [tid, 0]));
    for (const { tid, ts, dur } of where({ ph: "X" })) {
      assert.ok(ts >= ends.get(tid) && dur >= 0);
      ends.set(tid, ts + dur);
    }
  });
}

test("work-groups are sorted by their place in the grid, whichever starts first", async () => {
  const { where } = await traceOf(ADD[0], { ...ADD_LAUNCH, groups: [64] });
  const placeOf = ({ pid }) => where({ name: "process_sort_index", pid })[0].args.sort_index;
  const sorted = where({ name: "process_name" }).sort((a, b) => placeOf(a) - placeOf(b));
  assert.equal(
    namesOf(sorted),
    Array.from({ length: 64 }, (_, group) => `add, group (${group}, 0, 0)`),
  );
});

test("a counter's level is the number of its operations in flight", async () => {
  const { where } = await traceOf(ADD[0], ADD_LAUNCH);
  const threads = where({ name: "thread_name" }).filter(({ args }) => args.name === "wave 0 vmcnt in flight");
  const loads = threads.flatMap(({ tid }) => where({ ph: "X", tid }));
  const changes = where({ ph: "C", name: "wave 0 vmcnt" });
  assert.equal(
    changes.map(({ ts }) => ts),
    [...new Set(loads.flatMap(({ ts, dur }) => [ts, ts + dur]))].sort((a, b) => a - b),
  );
  for (const { ts: cycle, args } of changes) {
    assert.is(args.level, loads.filter(({ ts, dur }) => ts <= cycle && cycle < ts + dur).length);
  }
});

const FINDINGS = [
  { file: "missing-wait.s", launch: "add.json", rule: "missing-wait" },
  { file: "block-sum-race-gfx942.hsaco", launch: "block-sum.json", rule: "lds-race" },
];

for (const { file, launch, rule } of FINDINGS) {
  test(`a finding of ${rule} is an instant at its instruction`, async () => {
    const { result, where } = await traceOf(`${KERNELS}/${file}`, readFileSync(`${KERNELS}/${launch}`));
    const [{ tid, ts }] = where({ ph: "i", name: rule });
    assert.is(
      where({ cat: "issue", tid, ts })[0].name,
      result.findings.find((one) => one.rule === rule).at.instruction,
    );
  });
}

test("each end of a race is an instant in its own wave", async () => {
  const sample = "programs/rules/lds-race";
  const { where } = await traceOf(`${sample}/faulty.s`, readFileSync(`${sample}/launch.json`));
  const ends = [...where({ cat: "finding" }), ...where({ cat: "related" })].map(({ name, tid, ts }) => [
    name,
    where({ name: "thread_name", tid })[0].args.name.split(" (")[0],
    where({ cat: "issue", tid, ts })[0].name,
  ]);
  assert.equal(ends, [
    ["lds-race", "wave 0", "ds_load_b32 v2, v3"],
    ["lds-race: racing write", "wave 1", "ds_store_b32 v1, v0"],
    ["lds-race: barrier", "wave 1", "s_barrier"],
  ]);
});

test("trips are slices, with a thread for each depth of loops", async () => {
  const loop = (name, register, trips, body) =>
    `s_mov_b32 ${register}, ${trips}\n${name}: s_add_i32 ${register}, ${register}, -1\n${body}\ns_cmp_lg_u32 ${register}, 0\ns_cbranch_scc1 ${name}\n`;
  const file = join(directory, "nest.s");
  const nest = loop("outer", "s2", 2, loop("inner", "s3", 3, "s_nop 0"));
  writeFileSync(file, readFileSync(ADD[0], "utf8").replace("\ts_endpgm", `${nest}$&`));
  const { where } = await traceOf(file, ADD_LAUNCH);
  const threads = where({ name: "thread_name" }).filter(({ args }) => args.name === "wave 0 trips");
  const trips = threads.map(({ tid }) => where({ cat: "trip", tid }).map(({ name, args }) => `${name}.${args.trip}`));
  assert.equal(trips, [
    ["loop 1.1", "loop 1.2"],
    ["loop 2.1", "loop 2.2", "loop 2.3", "loop 2.1", "loop 2.2", "loop 2.3"],
  ]);
});

test("launches follow one another, and an instant marks each one's cycle 0", async () => {
  const { result, where } = await traceOf(ADD[0], { launches: [ADD_LAUNCH, ADD_LAUNCH] });
  const [, second] = where({ name: "process_name" });
  assert.is(second.args.name, "launch 2: add, group (0, 0, 0)");
  assert.ok(where({ ph: "X", pid: second.pid }).every(({ ts }) => ts >= result.profiles[0].cycles));
  assert.equal(
    where({ ph: "i", s: "g" }).map(({ ts }) => ts),
    [0, result.profiles[0].cycles],
  );
});

test("the listing has labels, the targets of branches, and what did not run", async () => {
  const source = readFileSync(ADD[0], "utf8").replace("\ts_endpgm", "s_branch done\ns_nop 1\ndone:\n$&");
  const { listing } = await profile(await load(source), { launch: ADD_LAUNCH, listing: true });
  const [branch, skipped, end] = listing[0].instructions.slice(-3);
  assert.is(branch.instruction, `s_branch 0x${end.address.toString(16)}`);
  assert.equal([skipped.ran, end.ran, end.labels], [false, true, ["done"]]);
});

test("--trace writes a file with our format's version, and leaves the report as it is", () => {
  const file = join(directory, "new", "trace.json");
  const args = ["run", ...ADD, "--engine", "cycle", "--format", "json"];
  const { status, report } = wavesan([...args, "--trace", file]);
  assert.is(status, 1);
  assert.equal(Object.keys(report), Object.keys(wavesan(args).report));
  const { format, formatVersion, target, truncated } = JSON.parse(readFileSync(file, "utf8")).metadata;
  assert.equal([format, formatVersion, target, truncated], ["wavesan-trace", 1, "gfx1100", false]);
});

const out = join(directory, "out");
const REFUSALS = [
  { args: ["run", "--trace", out], message: "--trace needs --engine cycle" },
  { args: ["profile", "--html", "-"], message: "It must name a file" },
  { args: ["profile", "--html", out, "--trace", out], message: "--html and --trace both name" },
  { args: ["profile", "--max-events", "0"], message: "It must be from 1 to" },
  { args: ["profile", "--html", directory], message: "it is a directory" },
];

for (const { args, message } of REFUSALS) {
  test(`refuses with "${message}"`, () => {
    const { status, stderr } = wavesan([...args, ...ADD]);
    assert.is(status, 2);
    assert.match(stderr, message);
  });
}

test.run();
