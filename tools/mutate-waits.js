// Tests the checks by taking waits out of correct code. `docs/rules.md` has the method and the figures.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Command, Option } from "commander";
import fc from "fast-check";
import { Subject } from "./mutation/subject.js";

const LISTED_INSTRUCTIONS = 12;
const SCHEDULES = [
  { completion: "latest", seed: 0 },
  { completion: "random", seed: 1 },
  { completion: "random", seed: 2 },
];

const command = new Command("mutate-waits")
  .argument("<folder>", "holds a folder for each kernel, with launch.json and a .hsaco file for each target")
  .addOption(
    new Option("--mode <mode>", "change each wait alone; delete all at once; or compare each with the cycle engine")
      .choices(["each", "all", "cycle"])
      .default("each"),
  )
  .option("--only <pattern>", "take only the objects whose folder/file matches", "")
  .option("--engine <engine>", "the engine that looks for findings", "interpreter")
  .option("--sample <count>", "mutants of each kind for each object (default: all)", Number)
  .option("--seed <number>", "picks the sample", Number, 1)
  .option("--groups <count>", "work-groups to run", Number, 1)
  .option("--survivors", "print each mutant with no finding, and the code that follows it")
  .parse();
const options = command.opts();

/** By target, then by column: how many trials there were, and how many ended in a finding. */
const tallies = new Map();

function tally({ job }, column, isCaught) {
  const row = tallies.get(job.code.target.name) ?? {};
  tallies.set(job.code.target.name, row);
  row[column] ??= { trials: 0, caught: 0 };
  row[column].trials++;
  row[column].caught += Number(isCaught);
}

function fail({ job }, reason) {
  console.log(`FAIL ${job.code.name}: ${reason}`);
  process.exitCode = 1;
}

function sampleOf(patches) {
  const count = Math.min(options.sample ?? patches.length, patches.length);
  const samples = fc.shuffledSubarray(patches, { minLength: count, maxLength: count });
  return fc.sample(samples, { seed: options.seed + patches.length, numRuns: 1 })[0];
}

const mutantsOf = (subject) => [...sampleOf(subject.deletions()), ...sampleOf(subject.weakenings())];
const describe = ({ kind, counter = "wait", address }) => `${counter} ${kind} at 0x${address.toString(16)}`;

async function isCaught(subject, mutant) {
  const { findings } = await subject.run([mutant]);
  tally(subject, mutant.kind, findings.length > 0);
  if (findings.length === 0 && options.survivors) {
    const listing = subject.listing(mutant.address, LISTED_INSTRUCTIONS).join("\n  ");
    console.log(`${subject.job.code.name}: ${describe(mutant)}\n  ${listing}`);
  }
  return findings.length > 0;
}

const haveSameBuffers = (a, b) => [...a.buffers].every(([name, bytes]) => !Buffer.compare(bytes, b.buffers.get(name)));

/** Whether some legal timing makes a mutant's results differ from those of the original under that timing. */
async function changesResults(subject, mutant) {
  for (const schedule of SCHEDULES) {
    const timed = { engine: "cycle", checks: new Set(), ...schedule };
    const mutated = await subject.run([mutant], timed);
    if (!mutated.finished) return true;
    if (haveSameBuffers(mutated, subject.original)) continue;
    // The order of atomics may change the original's results too.
    if (!haveSameBuffers(mutated, await subject.run([], timed))) return true;
  }
  return false;
}

const MODES = {
  async each(subject) {
    for (const mutant of mutantsOf(subject)) await isCaught(subject, mutant);
  },

  async all(subject) {
    const { findings } = await subject.run(subject.deletions());
    const isFound = findings.some(({ rule }) => rule === "missing-wait");
    tally(subject, "all deleted", isFound);
    if (!isFound) fail(subject, "no missing-wait with every wait deleted");
  },

  async cycle(subject) {
    for (const mutant of mutantsOf(subject)) {
      const hasFinding = await isCaught(subject, mutant);
      if (!(await changesResults(subject, mutant))) continue;
      tally(subject, "results change", hasFinding);
      if (!hasFinding) fail(subject, `${describe(mutant)} changes the results, with no finding`);
    }
  },
};

const [folder] = command.args;
const files = readdirSync(folder, { recursive: true })
  .filter((file) => file.endsWith(".hsaco") && new RegExp(options.only).test(file))
  .sort();
for (const file of files) {
  const launches = [`launch-${basename(file, ".hsaco")}.json`, "launch.json"];
  const launch = launches.map((name) => join(folder, dirname(file), name)).find(existsSync);
  const subject = await Subject.open(join(folder, file), launch, options);
  const { findings, error } = subject.original;
  if (findings.length > 0 || error) fail(subject, `the original is not clean: ${(error ?? findings[0]).message}`);
  else await MODES[options.mode](subject);
}

const share = ({ caught, trials }) => `${caught} of ${trials} (${Math.round((100 * caught) / trials)}%)`;
const shares = (row) => Object.fromEntries(Object.entries(row).map(([column, counts]) => [column, share(counts)]));
console.table(Object.fromEntries([...tallies].map(([target, row]) => [target, shares(row)])));
