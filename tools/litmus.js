// Tests the memory model with generated kernels and their mutants: node tools/litmus.js --count 200
//
// A seed fixes a kernel in LLVM IR, which hands data between work-groups or waves, and how llc-22 compiles it. Mutants
// drop or narrow a fence, bit or wait. An oracle that shares nothing with wavesan says which of them are broken.
// Every engine must flag those. The rest must be silent and right, also on the cycle engine with no checks.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { Devices } from "./litmus/devices.js";
import { keep } from "./litmus/keep.js";
import { describeRecipe, recipeFor } from "./litmus/recipe.js";
import { TARGETS } from "./litmus/targets.js";
import { Totals } from "./litmus/totals.js";
import { casesOf } from "./litmus/trial.js";

function wholeNumber(text) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

function targetList(text) {
  const targets = text.split(",");
  if (targets.every((target) => TARGETS.includes(target))) return targets;
  throw new InvalidArgumentError(`The targets are ${TARGETS.join(", ")}.`);
}

const options = new Command("litmus")
  .option("--seed <number>", "the first kernel's seed", wholeNumber, 1)
  .option("--count <number>", "how many kernels", wholeNumber, 100)
  .option("--targets <list>", "targets to take in turn, with commas between", targetList, TARGETS)
  .option("--mutants <number>", "the most mutants of one kernel (default: all)", wholeNumber)
  .option("--jit-mode <mode>", "eager has the default engine translate even such short kernels")
  .option("--keep <folder>", "where to save each surprise (default: a new temporary folder)")
  .parse()
  .opts();

const devices = new Devices({ jitMode: options.jitMode });
const totals = new Totals();
let surprises = 0;

function report(outcome) {
  const { recipe, name, surprise } = outcome;
  options.keep ??= mkdtempSync(join(tmpdir(), "wavesan-litmus-"));
  const folder = join(options.keep, `${recipe.seed}-${recipe.target}-${++surprises}`);
  keep(folder, outcome);
  console.log(`seed ${recipe.seed}, ${describeRecipe(recipe)}\n  ${name}\n  ${surprise}\n  saved in ${folder}`);
}

for (let seed = options.seed; seed < options.seed + options.count; seed++) {
  const recipe = recipeFor(seed, options.targets[seed % options.targets.length]);
  for await (const outcome of casesOf(recipe, devices, options.mutants)) {
    totals.add(outcome);
    if (outcome.surprise) report(outcome);
  }
}
devices.close();
console.table(totals.table);
process.exitCode = surprises > 0 ? 1 : 0;
