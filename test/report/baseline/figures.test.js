import { test } from "uvu";
import * as assert from "uvu/assert";
import { compareReports } from "#report/baseline/compare.js";
import { baselineRankings } from "#report/baseline/rankings.js";
import { readBaseline } from "#report/baseline/read.js";
import { rankingText } from "#report/profile/text.js";
import { changeOf, compared, linesOf, profileOf } from "./support.js";

const limited = (by) => ({ by, sentence: `Limited by ${by}.` });
const textOf = (baseline, top = 10) => baselineRankings(baseline, top).map(rankingText).join("\n");

const HEADLINES = [
  [{ cycles: 500 }, "k: from 1000 to 500 cycles (-50.0%), 2.00 times as fast"],
  [{ cycles: 1500 }, "k: from 1000 to 1500 cycles (+50.0%), 1.50 times as slow"],
  [{ cycles: 999 }, "k: from 1000 to 999 cycles (-0.1%), about as fast"],
  [{ cycles: 0, waves: 0, waveCycles: 0 }, "k: from 1000 to 0 cycles"],
  [{ kernel: "_Z2k2Pf" }, "k2 (was k): 1000 cycles, as before"],
  [{ limit: limited("matrix") }, "k: 1000 cycles, as before; the limit was lds, and is matrix"],
];
for (const [after, headline] of HEADLINES) {
  test(`a headline says "${headline}"`, () => assert.is(changeOf({ limit: limited("lds") }, after).headline, headline));
}

/** Each wave lives for 100 cycles, of which 60 are at a barrier, and makes five trips. */
const ofWaves = (waves, parts) => ({
  waves,
  waveCycles: 100 * waves,
  stalls: { barrier: 60 * waves },
  lines: [{ file: "k.cl", line: 1, text: "barrier();", runs: 5 * waves, cost: 65 * waves }],
  loops: [{ number: 1, depth: 0, head: 0, trips: 5 * waves, cycles: 80 * waves, cyclesPerTrip: 16 }],
  ...parts,
});

test("a sample of a grid compares equal to the whole of it", () => {
  const { breakdown, notes } = changeOf(ofWaves(4000), ofWaves(40, { sample: { groups: 10, ofGroups: 1000 } }));
  const { unit, loops, lines, causes } = breakdown;
  assert.equal(notes, ["this run's cycles are estimated from 10 of 1000 work-groups"]);
  assert.equal([unit, loops[0].after.tripsPerWave, loops[0].after.cycles, lines[0].after.cycles], ["wave", 5, 80, 65]);
  for (const { before, after } of [...loops, ...lines, ...causes]) assert.equal(after, before);
});

for (const [name, after] of [
  ["other waves", ofWaves(2, { cycles: 500 })],
  ["more waves at once", ofWaves(8, { cycles: 500, occupancy: { wavesPerSimd: 8, achieved: 2 } })],
]) {
  test(`with ${name}, the causes add up to the cycles of each launch`, () => {
    const { unit, causes } = changeOf(ofWaves(8), after).breakdown;
    assert.is(unit, "launch");
    assert.equal(causes, [
      { cause: "barrier", before: 600, after: 300 },
      { cause: "issue", before: 400, after: 200 },
    ]);
  });
}

test("notes say what else differs, and when a run is not to be trusted", () => {
  const before = { target: "gfx90a", expectations: [{ passed: false }], profiles: [profileOf(ofWaves(8))] };
  const after = { target: "gfx942", error: "interrupted", profiles: [profileOf({ waves: 2, computeUnits: 9 })] };
  assert.equal(compareReports(before, after, "old.json").launches[0].notes, [
    "the target differs: gfx90a before, and gfx942 now",
    "the baseline's run gave wrong results",
    "this run did not finish, so some of its cycles are missing",
    "the grid differs: 8 waves before, and 2 now",
    "the device differs: 4 units before, and 9 now",
    "this code has no source lines, so none are compared",
  ]);
});

test("two kernels that are fused into one are compared by their total", () => {
  const text = textOf(
    compared([{ kernel: "scale", cycles: 200 }, { kernel: "gemm" }], [{ kernel: "fused", cycles: 800 }]),
  );
  assert.match(text, "fused (was gemm): from 1000 to 800 cycles");
  assert.match(text, "all launches against the baseline: from 1200 to 800 cycles (-33.3%), 1.50 times as fast");
  assert.match(text, /-200 +200 +- +1, of scale \(gone\)/);
});

test("the page of one launch has its own tables, and the costliest of all launches", () => {
  const launches = [1, 30, 20].map((cycles) => ({ kernel: `k${cycles}`, cycles }));
  const [head, all] = baselineRankings(compared(launches, launches), 2, 1);
  assert.is(head.title, "against the baseline, k30: 30 cycles, as before");
  assert.match(all.title, "51 cycles, as before");
  assert.equal(
    all.rows.map(({ cells }) => cells.at(-1)),
    ["2, of k30", "3, of k20"],
  );
});

test("a table of lines has the largest changes, and its rows lead only to lines that still exist", () => {
  const costing = (costs, texts) => linesOf(texts).map((line, index) => ({ ...line, cost: costs[index] }));
  const before = { lines: costing([5, 70, 9, 3], ["a = 1;", "wait();", "b = f(a);", "return;"]) };
  const after = { lines: costing([6, 40, 3], ["a = 1;", "b = f(a, 2);", "return;"]) };
  const { rows } = baselineRankings(compared([before], [after]), 2).find(({ title }) => title.includes("by line"));
  assert.equal(rows, [
    { cells: ["-70", "70", "-", "k.cl:2 (gone)", "wait();"], subject: undefined, details: [] },
    {
      cells: ["+31", "9", "40", "k.cl:2 (was 3)", "b = f(a, 2);"],
      subject: { file: "k.cl", line: 2 },
      details: [{ text: "was: b = f(a);" }],
    },
  ]);
});

test("a baseline's text can neither drive the terminal nor start a line", () => {
  const odd = "\u001b[2J\nerror: x";
  const before = { kernel: odd, stalls: { [odd]: 1, constructor: 2 }, limit: limited(odd), lines: linesOf([odd], odd) };
  const text = textOf(compared([before], [{ limit: limited("lds"), lines: linesOf(["x = 1;"]) }]));
  assert.match(text, "\\u001b[2J error: x");
  assert.match(text, /-2 +2 +0 +constructor/);
  assert.not.ok(text.includes("\u001b") || /^error/m.test(text));
});

const reportWith = (parts) => JSON.stringify({ profiles: [profileOf(parts)] }, null, 1);
const REFUSALS = [
  ["empty", "", /the baseline old.json is empty; a shell empties/],
  ["a text report", "k: an estimated 7 cycles", /^old.json:1:1: this is not JSON/],
  ["cut short", reportWith().slice(0, 50), /^old.json:\d+:\d+: /],
  ["a list", "[]", /^old.json:1: must be an object/],
  ["a report of run", '{ "findings": [] }', /old.json has no profiles; write one with `wavesan profile --format json`/],
  ["a report of a failure", '{ "error": "no kernel" }', /has no profiles, as its run failed with "no kernel"/],
  ["wrong in a type", reportWith({ cycles: "9" }), /^old.json:5: profiles\[0\].cycles: must be a number/],
  ["negative in a cost", reportWith({ stalls: { lds: -1 } }), /profiles\[0\].stalls.lds: must be at least 0/],
  ["UTF-16", Buffer.from(`\uFEFF${reportWith()}`, "utf16le"), /^old.json: this is not UTF-8 text/],
];
for (const [name, contents, message] of REFUSALS) {
  test(`a baseline that is ${name} is refused`, () => {
    assert.throws(() => readBaseline(Buffer.from(contents), "old.json"), message);
  });
}

test("a baseline may have a byte order mark, CRLF and keys of a later version", () => {
  const saved = `\uFEFF${reportWith({ novelty: 1 }).replaceAll("\n", "\r\n")}`;
  assert.equal(readBaseline(Buffer.from(saved), "old.json"), { profiles: [profileOf()] });
});

test.run();
