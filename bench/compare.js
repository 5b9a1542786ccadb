// Runs wavesan, NumPy, PoCL and Oclgrind side by side, checks every result, and prints each ratio against its goal.
// See README.md. It exits with 1 if a goal is missed or a result is wrong.
import { cpus } from "node:os";
import { resolve } from "node:path";
import { Command, Option } from "commander";
import { Measurements } from "./compare/measurements.js";
import { BASELINE_RELEASE, ROWS } from "./compare/rows.js";
import { REAL_SIZES, WORKLOADS } from "./compare/workloads.js";

const ROW_NAMES = Object.keys(ROWS);
const WORKLOAD_NAMES = [...WORKLOADS, ...REAL_SIZES].map(({ name }) => name);

const options = new Command("bench")
  .addOption(new Option("--rows <names...>", "the rows to measure").choices(ROW_NAMES).default(ROW_NAMES, "all"))
  .addOption(new Option("--workloads <names...>", "what to run").choices(WORKLOAD_NAMES).default(WORKLOAD_NAMES, "all"))
  .option("--repeats <n>", "each time is the best of this many rounds", Number, 3)
  .option("--long-repeats <n>", "the same for the real sizes and the threads row, up to --repeats", Number, 1)
  .option("--baseline <checkout>", `another build; the goals are for ${BASELINE_RELEASE}`, (path) => resolve(path))
  .option("--small", "use the small launches, to try the benchmark itself")
  .parse()
  .opts();

const measured = new Measurements(options.small ? "small" : "large", options.baseline);
const rows = options.rows.filter((name) => options.baseline || !ROWS[name].needsBaseline);
const NAME_WIDTH = Math.max(...WORKLOAD_NAMES.map((name) => name.length)) + 1;
const totals = { met: 0, MISSED: 0, FAILED: 0 };

function goalOf({ atMost, atLeast }) {
  if (atMost !== undefined) return `at most ${atMost}`;
  return atLeast === undefined ? undefined : `at least ${atLeast}`;
}

function verdictOn(ratio, row) {
  if (!goalOf(row)) return "";
  const { atMost = Infinity, atLeast = 0 } = row;
  const verdict = ratio <= atMost && ratio >= atLeast ? "met" : "MISSED";
  totals[verdict]++;
  return verdict;
}

const printLine = (name, ratio, verdict, figures = "") =>
  console.log(`  ${name.padEnd(NAME_WIDTH)}${ratio.toFixed(2).padStart(9)}  ${verdict.padEnd(8)}${figures}`.trimEnd());

/** A wrong result or a finding counts as a failure, and gives NaN. */
function attempt(workload, measure) {
  try {
    return measure();
  } catch (error) {
    totals.FAILED++;
    printLine(workload?.name ?? "", Number.NaN, "FAILED", error.message);
    return Number.NaN;
  }
}

/** Prints one ratio, and gives it. */
function measureLine(row, workload) {
  const { ratio, figures } = row.measure(measured, workload);
  printLine(workload?.name ?? "", ratio, row.ofMean ? "" : verdictOn(ratio, row), figures);
  return ratio;
}

const workloadsOf = (row) => row.workloads?.filter(({ name }) => options.workloads.includes(name)) ?? [undefined];

/** A round before the last prints only its failures. */
function sampleRow(row) {
  for (const workload of workloadsOf(row)) attempt(workload, () => row.measure(measured, workload));
}

function measureRow(name, row) {
  const workloads = workloadsOf(row);
  if (workloads.length === 0) return;
  console.log(`\n${name}: ${row.title} (${goalOf(row) ?? "no goal"})`);
  const ratios = workloads.map((workload) => attempt(workload, () => measureLine(row, workload)));
  if (!row.ofMean) return;
  const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
  printLine("geometric mean", mean, verdictOn(mean, row));
}

console.log(`${cpus()[0].model}, Node ${process.version}, ${measured.size} launches, best of ${options.repeats}`);
if (options.baseline) console.log(`The baseline is ${options.baseline}. Its goals are for ${BASELINE_RELEASE}.`);
for (let round = 1; round < options.repeats; round++) {
  console.log(`round ${round}`);
  const isRepeated = (name) => !ROWS[name].isLong || round < options.longRepeats;
  for (const name of rows.filter(isRepeated)) sampleRow(ROWS[name]);
  measured.startRound();
}
for (const name of rows) measureRow(name, ROWS[name]);
console.log(`\n${totals.met} met, ${totals.MISSED} missed, ${totals.FAILED} failed`);
process.exitCode = totals.MISSED + totals.FAILED > 0 ? 1 : 0;
