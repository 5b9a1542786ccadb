// Prints the table of docs/timing.md: how far the cycle engine is from each thread trace in a folder.
//   node tools/timing/calibrate.js ../shared/timing
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { errorsOf, median, replay } from "./replay.js";

const FITTED = /gemm32|plus|ldssync/;
const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

async function rowOf(path) {
  const file = JSON.parse(readFileSync(path, "utf8"));
  const spans = await replay(file, { lds: true, pauses: true });
  const medianWith = async (replayed) => percent(median(errorsOf(await replay(file, replayed))));
  return [
    `\`${basename(path, ".json")}\``,
    FITTED.test(basename(path)) ? "fit" : "other",
    spans.length,
    median(spans.map(({ real }) => real)),
    median(spans.map(({ model }) => model)),
    percent(median(errorsOf(spans))),
    percent(Math.max(...errorsOf(spans))),
    await medianWith({ lds: false, pauses: true }),
    await medianWith({ lds: true, pauses: false }),
  ];
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: node tools/timing/calibrate.js FOLDER");
const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
const rows = await Promise.all(names.sort().map((name) => rowOf(join(folder, name))));
const heading = ["trace", "set", "waves", "GPU", "model", "median error", "worst", "LDS modelled", "pauses left in"];
for (const row of [heading, heading.map(() => "---"), ...rows.sort((a, b) => a[1].localeCompare(b[1]))]) {
  console.log(`| ${row.join(" | ")} |`);
}
