// Times the page of `--html` in Chromium while it zooms and pans, after `npm run build`.
//   node bench/page.js
// The same launch is recorded with few events and with a million, so that the ratio shows what the events cost.
import { statSync } from "node:fs";
import { join } from "node:path";
import { scratchDirectory, wavesan } from "../test/cli/support.js";
import { closeBrowser, openPage } from "../test/support/browser.js";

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

/** The processor time of the page's thread, which other work on the machine disturbs less than it does a clock. */
async function millisecondsUsed(session) {
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
}

const directory = scratchDirectory();
const rows = [];
for (const events of EVENT_LIMITS) {
  const file = join(directory, `${events}.html`);
  const launch = [`${WORKLOAD}/gfx1100.hsaco`, "--launch", `${WORKLOAD}/launch.json`, "--groups", "0-63"];
  const { stderr } = wavesan(["profile", ...launch, "--checks", "none", "--max-events", `${events}`, "--html", file]);
  if (!stderr.includes("--max-events")) throw new Error(`the launch did not give ${events} events\n${stderr}`);

  const { page } = await openPage(file);
  await page.getByText(/^cycles [\d,]+ to/).waitFor();
  const opening = await page.evaluate(() => performance.now());
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const opened = await millisecondsUsed(session);
  await page.evaluate(pressEach, KEYS);
  const moved = await millisecondsUsed(session);
  await page.evaluate(pressEach, WHOLE_VIEW);
  const redrawn = await millisecondsUsed(session);
  const round = (value) => Number(value.toFixed(1));
  rows.push({
    events,
    "file, MB": round(statSync(file).size / 1e6),
    "opening by the clock, ms": Math.round(opening),
    "frame while zooming and panning, ms": round((moved - opened) / KEYS.length),
    "frame with all in view, ms": round((redrawn - moved) / WHOLE_VIEW.length),
  });
  await page.close();
}
await closeBrowser();
console.table(rows);
