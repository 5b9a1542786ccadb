// Two versions of a kernel as clang compiles them, compared in the JSON and in the page.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPageTests, saved, view, writePage } from "../report/page/support.js";
import { accessibilityFaults } from "../support/browser.js";
import { wavesan } from "./support.js";

const MARKUP = "<img src=x onerror=alert(1)></script>";

const FIRST = `kernel void sums(global const float *in, global float *out, int rows, int columns) {
  float total = 0;
  #pragma nounroll
  for (int row = 0; row < rows; row++) {
    #pragma nounroll
    for (int column = 0; column < columns; column++)
      total += in[(row * columns + column) * 64 + get_local_id(0)]; // ${MARKUP}
  }
  out[get_local_id(0)] = total;
}`;
const UNROLLED = `// Two lines\n// of comment\n${FIRST}`
  .replace("sums", "unrolled")
  .replace("    #pragma nounroll", "    #pragma unroll 4")
  .replace(` // ${MARKUP}`, "");

const [ROWS, COLUMNS] = [3, 18];
const floats = (count) => ({ buffer: { dtype: "f32", count, fill: 1 } });
const args = [floats(ROWS * COLUMNS * 64), floats(64), { i32: ROWS }, { i32: COLUMNS }];
const flags = ["--target", "gfx942", "--launch", saved("launch.json", JSON.stringify({ groupSize: 64, args }))];
const first = wavesan(["profile", saved("first.cl", FIRST), ...flags, "--format", "json"]);
const second = writePage(
  "profile",
  saved("second.cl", UNROLLED),
  ...flags,
  "--baseline",
  saved("first.json", first.stdout),
);
const [{ headline, breakdown }] = second.report.baseline.launches;

test("an unrolled loop is compared with the loop that it was, and its remainder is new", () => {
  const trips = breakdown.loops.map(({ before, after }) => [before?.tripsPerWave, after.tripsPerWave]);
  assert.equal(trips, [
    [ROWS, ROWS],
    [ROWS * COLUMNS, ROWS * Math.floor(COLUMNS / 4)],
    [undefined, ROWS * (COLUMNS % 4)],
  ]);
  assert.match(headline, /^unrolled \(was sums\): .* times as fast/);
});

test("each line is compared with the one two lines above it, and the load has gained most", () => {
  const pairs = breakdown.lines.filter(({ before, after }) => before && after);
  assert.equal(new Set(pairs.map(({ before, after }) => after.line - before.line)), new Set([2]));
  assert.is(breakdown.lines[0].after.line, 9);
});

test("the page has the headline, and the baseline's text as text", async () => {
  const page = await view(second);
  await page.getByRole("tab", { name: "Baseline" }).click();
  const shown = await page.getByRole("tabpanel", { name: "Baseline" }).textContent();
  assert.match(shown, headline);
  assert.match(shown, MARKUP);
  assert.equal(await accessibilityFaults(page), []);
});

runPageTests(test);
