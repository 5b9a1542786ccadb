// Needs only Node, but its nine profiles take too long for `npm test`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { wavesan } from "../cli/support.js";
import { follow } from "./follow.js";
import { blocksIn, TUNING_GUIDE } from "./pages.js";

const STEPS = ["0-first", "1-padded", "2-late-wait", "3-double-buffered"].map((name) => `programs/gemm/${name}.s`);
const [WAVES, TRIPS] = [4 * 4, 512 / 32];
/** Sixteen products of 32 by 32 by 2, with 16 passes of four cycles. */
const MATRIX_CYCLES_OF_TRIP = 16 * 16 * 4;

/** Without the comment that says which step it is. */
const codeOf = (step) => readFileSync(STEPS[step], "utf8").replace(/.*\n/, "");
const instructionAt = ({ instructions }, address) => instructions.find(({ at }) => at.address === address).at;

function sourceAt(profile, address) {
  const { line } = instructionAt(profile, address).inlinedAt?.at(-1) ?? instructionAt(profile, address);
  return profile.lines.find((cost) => cost.line === line).text;
}

let profiles = [];
let lastChange;

test(`the commands of ${TUNING_GUIDE} end and print as it says`, () => {
  const scratch = follow(TUNING_GUIDE);
  const saved = [0, 1, 2].map((step) => join(scratch, `${step}.json`));
  const flags = ["--launch", "programs/gemm/launch.json", "--baseline", saved[2], "--format", "json"];
  const { report } = wavesan(["profile", STEPS[3], ...flags]);
  const reports = [...saved.map((path) => JSON.parse(readFileSync(path, "utf8"))), report];
  for (const { findings, expectations } of reports) {
    assert.equal([findings, expectations[0].passed, expectations[0].compared], [[], true, 128 * 128]);
  }
  profiles = reports.map(({ profiles: [only] }) => only);
  lastChange = report.baseline.launches[0].breakdown;
});

test("the guide shows the code that it runs", () => {
  const sideOf = (diff, dropped) => diff.replace(new RegExp(`^[${dropped}].*\n`, "gm"), "").replace(/^./gm, "");
  const diffs = blocksIn(TUNING_GUIDE, "diff");
  const patched = (step) => codeOf(step).replace(sideOf(diffs[step], "+"), sideOf(diffs[step], "-"));
  assert.fixture(patched(0), codeOf(1));
  assert.fixture(patched(1), codeOf(2));
  assert.match(codeOf(3), sideOf(diffs[2], "-"));
  const [firstLoop, lastLoop] = blocksIn(TUNING_GUIDE, "asm");
  assert.match(codeOf(0), firstLoop);
  assert.match(codeOf(3), lastLoop);
});

test("each step does the same products, in at least a tenth fewer cycles", () => {
  for (const [step, { cycles, loops }] of profiles.entries()) {
    assert.equal([loops[0].trips, loops[0].busyCycles.matrix], [WAVES * TRIPS, WAVES * TRIPS * MATRIX_CYCLES_OF_TRIP]);
    if (step > 0) assert.ok(cycles < 0.9 * profiles[step - 1].cycles, STEPS[step]);
  }
});

test("the bank conflicts are those of the reads, and padding ends them", () => {
  const [{ bankConflicts, limit }, padded] = profiles;
  assert.match(limit.sentence, "bank conflicts");
  // Eight lanes take turns in each of a read's eight passes.
  const found = bankConflicts.map(({ address, cycles }) => [sourceAt(profiles[0], address).split(" ")[0], cycles]);
  assert.equal(found, Array(8).fill(["read_half", WAVES * TRIPS * 8 * 7]));
  assert.equal(padded.bankConflicts, []);
});

test("the costliest wait is too early for the tile's loads, until it moves", () => {
  const [, early, late] = profiles;
  const isEarlyForTile = (profile) => (wait) =>
    wait.tooEarly !== undefined && sourceAt(profile, wait.tooEarly.operation).startsWith("load_tile");
  assert.is(early.limit.by, "vector-memory");
  assert.is(early.waits.findIndex(isEarlyForTile(early)), 0);
  assert.not.ok(late.waits.some(isEarlyForTile(late)));
});

test("LDS and barriers keep the matrix pipe idle, until there are two buffers", () => {
  const [, , single, double] = profiles;
  const held = ({ loops: [{ stalls }] }) => stalls.lds + stalls.barrier;
  assert.equal([single.limit.by, double.limit.by], ["lds", "matrix"]);
  assert.ok(held(double) < held(single) / 2);
  assert.equal(
    lastChange.causes.slice(0, 2).map(({ cause }) => cause),
    ["lds", "barrier"],
  );
});

test("a line of the loop is compared with itself, and not with its new copy before the loop", () => {
  const writes = lastChange.lines.filter(({ after }) => after?.text === "write_tile");
  assert.equal(
    writes.map(({ before, after }) => [before?.line, after.line]),
    [
      [10, 20],
      [undefined, 9],
    ],
  );
});

test.run();
