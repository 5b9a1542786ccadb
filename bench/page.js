// Times the page of `--html` in Chromium while it zooms and pans, after `npm run build`.
//   node bench/page.js
// The same launch is recorded with few events and with a million, so that the ratio shows what the events cost.
// Each is timed with nothing chosen, and with a loop chosen, which fades the rest and outlines a trip.
import { statSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { scratchDirectory, wavesan } from "../test/cli/support.js";
import { closeBrowser, openPage, processorClockOf } from "../test/support/browser.js";

const WORKLOAD = "../shared/workloads/sgemm";
const EVENT_LIMITS = [10_000, 1_000_000];
/** Zooms in by 1.5 a key, pans both ways, and zooms out. */
const KEYS = `${"wdd".repeat(16)}${"saa".repeat(16)}`.repeat(3);
const WHOLE_VIEW = "f".repeat(100);

/** Presses a key for each frame. It runs in the page. */
async function pressEach(keys) {
  for (const key of keys) {
    dispatchEvent(new KeyboardEvent("keydown", { key }));
    await new Promise(requestAnimationFrame);
  }
}

const round = (value) => Number(value.toFixed(1));

async function frameTime(page, millisecondsUsed, keys) {
  const before = await millisecondsUsed();
  await page.evaluate(pressEach, keys);
  return round(((await millisecondsUsed()) - before) / keys.length);
}

/** The track under the wave's activity has its trips. */
async function chooseLoop(page) {
  await page.locator(".one-wave").focus();
  for (const key of ["ArrowDown", "Home", "Enter"]) await page.keyboard.press(key);
  await page.getByLabel("Next occurrence").click();
}

const directory = scratchDirectory();
const rows = [];
for (const events of EVENT_LIMITS) {
  const file = join(directory, `${events}.html`);
  const launch = [`${WORKLOAD}/gfx1100.hsaco`, "--launch", `${WORKLOAD}/launch.json`, "--groups", "0-63"];
  const { stderr } = wavesan(["profile", ...launch, "--checks", "none", "--max-events", `${events}`, "--html", file]);
  if (!stderr.includes("--max-events")) throw new Error(`the launch did not give ${events} events\n${stderr}`);

  const { page } = await openPage(file);
  await page.locator("body[aria-busy=false]").waitFor();
  const opening = await page.evaluate(() => performance.now());
  const millisecondsUsed = await processorClockOf(page);
  const facts = {
    events,
    "file, MB": round(statSync(file).size / 1e6),
    "opening by the clock, ms": Math.round(opening),
  };
  for (const chosen of ["nothing", "a loop"]) {
    if (chosen === "a loop") await chooseLoop(page);
    rows.push({
      ...facts,
      chosen,
      "frame while zooming and panning, ms": await frameTime(page, millisecondsUsed, KEYS),
      "frame with all in view, ms": await frameTime(page, millisecondsUsed, WHOLE_VIEW),
    });
  }
  await page.close();
}
await closeBrowser();
console.table(rows);
console.log(`load of the machine: ${round(loadavg()[0])}`);
