import { copyFileSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratchDirectory, wavesan } from "./support.js";

const SOURCE = "programs/kernels/missing-wait.s";
/** What version 0.1 wrote for that kernel with these flags. */
const RELEASED = "test/cli/fixtures/profile-0.1.json";
const profile = (file, ...flags) =>
  wavesan([
    "profile",
    file,
    "--launch",
    "programs/kernels/add.json",
    "--checks",
    "none",
    "--completion",
    "earliest",
    ...flags,
  ]);

const scratch = scratchDirectory();

test("a report of version 0.1 is a baseline for its cycles, lines and causes", () => {
  const { report } = profile(SOURCE, "--baseline", RELEASED, "--format", "json");
  const [old] = JSON.parse(readFileSync(RELEASED, "utf8")).profiles;
  const [{ before, after, notes, breakdown }] = report.baseline.launches;
  assert.equal([report.baseline.file, before.cycles, after.cycles], [RELEASED, old.cycles, report.stats.cycles]);
  assert.match(notes[0], "it has no loops, pipes or limit");
  assert.is(breakdown.lines.filter((line) => line.before.line === line.after.line).length, old.lines.length);
  const memory = breakdown.causes.find(({ cause }) => cause === "vector-memory");
  assert.is(memory.before, old.stalls["vector-memory"] / old.waves);
});

test("in a renamed and edited file, only the new line has changed", () => {
  const [baseline, edited] = ["before.json", "edited.s"].map((name) => join(scratch, name));
  writeFileSync(baseline, profile(SOURCE, "--format", "json").stdout);
  const source = readFileSync(SOURCE, "utf8").replaceAll(/\badd\b/g, "sum");
  writeFileSync(edited, `// Two lines\n// more.\n${source.replace("\tv_add_f32", "\ts_nop 9\n$&")}`);
  const { stdout } = profile(edited, "--baseline", baseline);
  assert.match(stdout, /^against the baseline, sum \(was add\): from \d+ to \d+ cycles \(\+/m);
  // `s_nop 9` takes ten cycles.
  assert.match(stdout, /^changes by line.*\n.*\n +\+10 +- +10 +edited.s:17 \(new\) +s_nop 9\n\n/m);
});

test("a baseline that is missing or huge is refused before the code is read", () => {
  const huge = join(scratch, "huge.json");
  writeFileSync(huge, "{");
  truncateSync(huge, 2 ** 29);
  assert.match(
    profile("no.s", "--baseline", "no.json").stderr,
    /^wavesan: error: cannot read no.json: no such file.*\n$/,
  );
  assert.match(profile("no.s", "--baseline", huge).stderr, /huge.json is larger than the limit of 256 MiB\n$/);
});

test("no output replaces the baseline", () => {
  const baseline = join(scratch, "kept.json");
  copyFileSync(RELEASED, baseline);
  assert.match(profile(SOURCE, "--baseline", baseline, "--trace", baseline).stderr, "over the input");
  assert.equal(readFileSync(baseline), readFileSync(RELEASED));
});

test.run();
