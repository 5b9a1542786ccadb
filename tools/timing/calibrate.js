// Prints how far the cycle engine is from each SQ thread trace in a folder. docs/timing.md quotes the range.
//   node tools/timing/calibrate.js ../shared/timing
//
// `GPU` and `model` are median spans in cycles, from a wave's first timed instruction to its last, and errors are of
// each wave's span. `fit only` uses no value that was read from an `other` file. `pauses left in` replays nothing but
// waits and barriers: the model has no instruction cache, and predicts no long stall of the memory queue.
//
// The `fit` files give the costs of issue, interlocks, LDS and branches not taken. The `other` files are no independent
// test, since they give those that FIT_ONLY replaces, and gfx1100's latencies of barriers and memory. Transcendentals
// and multiplication are from LLVM's SISchedule.td, `s_sleep` is the middle of the RDNA4 guide's range, and WMMA is
// from https://gpuopen.com/learn/using_matrix_core_amd_rdna4. No trace says which cache served an access.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { targetNamed } from "#isa/targets.js";
import { errorsOf, median, replay } from "./replay.js";

const FITTED = /gemm32|plus|ldssync/;

/**
 * What the costs that were read from other files would be without them. A taken branch has LLVM's latency. The queue
 * is the shortest that lets `ldssync` issue as it does, a branch waits like other readers of a scalar, and no fitted
 * file shows a held source.
 */
const LLVM_BRANCH = { branchTaken: 32 };
const RDNA_FIT_ONLY = { ...LLVM_BRANCH, aluQueue: 2, scalarToBranch: 9, memorySourceHold: 0 };
const FIT_ONLY = { gfx1100: RDNA_FIT_ONLY, gfx1200: RDNA_FIT_ONLY, gfx950: LLVM_BRANCH };

const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

function tally(causes) {
  const countOf = (cause) => causes.filter((other) => other === cause).length;
  return [...new Set(causes)].map((cause) => `${countOf(cause)} ${cause}`).join(", ");
}

async function rowOf(path) {
  const file = JSON.parse(readFileSync(path, "utf8"));
  const spans = await replay(file);
  const medianWith = async (options) => percent(median(errorsOf(await replay(file, options))));
  return {
    trace: `\`${basename(path, ".json")}\``,
    set: FITTED.test(basename(path)) ? "fit" : "other",
    waves: spans.length,
    GPU: median(spans.map(({ real }) => real)),
    model: median(spans.map(({ model }) => model)),
    "median error": percent(median(errorsOf(spans))),
    worst: percent(Math.max(...errorsOf(spans))),
    "fit only": await medianWith({ timing: FIT_ONLY[targetNamed(file.target).family] }),
    "pauses left in": await medianWith({ pauses: false }),
    "long pauses": tally(spans.flatMap(({ pauses }) => pauses)),
  };
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: node tools/timing/calibrate.js FOLDER");
const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
const rows = await Promise.all(names.sort().map((name) => rowOf(join(folder, name))));
const heading = Object.keys(rows[0]);
const lines = rows.sort((a, b) => a.set.localeCompare(b.set)).map(Object.values);
for (const cells of [heading, heading.map(() => "---"), ...lines]) console.log(`| ${cells.join(" | ")} |`);
