// Runs wavesan, PoCL and Oclgrind side by side, checks every result, and prints each ratio against its goal.
// See README.md. It exits with 1 if a goal is missed or a result is wrong.
import { cpus } from "node:os";
import { Command, Option } from "commander";
import { Measurements } from "./compare/measurements.js";
import { ROWS } from "./compare/rows.js";
import { commandIn } from "./compare/wavesan.js";
import { WORKLOADS } from "./compare/workloads.js";

const ROW_NAMES = Object.keys(ROWS);
const WORKLOAD_NAMES = WORKLOADS.map(({ name }) => name);

const options = new Command("bench")
  .addOption(new Option("--rows <names...>", "the rows to measure").choices(ROW_NAMES).default(ROW_NAMES, "all"))
  .addOption(new Option("--workloads <names...>", "what to run").choices(WORKLOAD_NAMES).default(WORKLOAD_NAMES, "all"))
  .option("--repeats <n>", "each time is the best of this many rounds", Number, 3)
  .option("--baseline <checkout>", "another built checkout, for the rows that compare with one", commandIn)
  .option("--small", "use the small launches, to try the benchmark itself")
  .parse()
  .opts();

const measured = new Measurements(options.small ? "small" : "large", options.baseline);
const rows = options.rows.filter((name) => options.baseline || !ROWS[name].needsBaseline);
const totals = { met: 0, MISSED: 0, FAILED: 0 };

function verdictOn(ratio, { atMost = Infinity, atLeast = 0 }) {
  const verdict = ratio <= atMost && ratio >= atLeast ? "met" : "MISSED";
  totals[verdict]++;
  return verdict;
}

const printLine = (name, ratio, verdict, figures = "") =>
  console.log(`  ${name.padEnd(15)}${ratio.toFixed(2).padStart(9)}  ${verdict.padEnd(8)}${figures}`.trimEnd());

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

function workloadsOf(row) {
  const isChosen = (workload) => row.kinds.includes(workload.kind) && options.workloads.includes(workload.name);
  return row.kinds ? WORKLOADS.filter(isChosen) : [undefined];
}

/** A round before the last prints only its failures. */
function sampleRow(row) {
  for (const workload of workloadsOf(row)) attempt(workload, () => row.measure(measured, workload));
}

function measureRow(name, row) {
  const workloads = workloadsOf(row);
  if (workloads.length === 0) return;
  console.log(`\n${name}: ${row.title} (${"atMost" in row ? `at most ${row.atMost}` : `at least ${row.atLeast}`})`);
  const ratios = workloads.map((workload) => attempt(workload, () => measureLine(row, workload)));
  if (!row.ofMean) return;
  const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
  printLine("geometric mean", mean, verdictOn(mean, row));
}

console.log(`${cpus()[0].model}, Node ${process.version}, ${measured.size} launches, best of ${options.repeats}`);
for (let round = 1; round < options.repeats; round++) {
  console.log(`round ${round}`);
  for (const name of rows) sampleRow(ROWS[name]);
  measured.startRound();
}
for (const name of rows) measureRow(name, ROWS[name]);
console.log(`\n${totals.met} met, ${totals.MISSED} missed, ${totals.FAILED} failed`);
process.exitCode = totals.MISSED + totals.FAILED > 0 ? 1 : 0;
