// Compares a pass with llc-22's on MIR as people write it by hand: node tools/hand-mir.js insert-waits --count 500
//
// A seed fixes one function. Each difference must be of a kind that the pass's recipe lists, and our output must have no fault.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { wholeNumber } from "#cli/parsers.js";
import { isSurprise, trials } from "./hand-mir/trial.js";

const RECIPES = new URL("hand-mir/recipes/", import.meta.url);
const passes = readdirSync(RECIPES).map((file) => file.replace(/\.js$/, ""));

const command = new Command("hand-mir")
  .addArgument(new Argument("<pass>").choices(passes))
  .option("--seed <number>", "the first function's seed", wholeNumber, 1)
  .option("--count <number>", "how many functions", wholeNumber, 200)
  .option("--keep <folder>", "where to save each surprise, with both outputs")
  .parse();
const options = command.opts();

function keep({ seed, target, mir, llvm, ours = "" }) {
  mkdirSync(options.keep, { recursive: true });
  for (const [side, text] of Object.entries({ input: mir, llvm, ours })) {
    writeFileSync(join(options.keep, `${seed}-${target}.${side}.mir`), text);
  }
}

const { recipe } = await import(new URL(`${command.args[0]}.js`, RECIPES));
const { outcomes, equalShare } = await trials(recipe, options.seed, options.count);
const surprises = outcomes.filter(isSurprise);
for (const outcome of surprises) {
  console.log(`seed ${outcome.seed}, ${outcome.target}: ${outcome.fault ?? outcome.kind}`);
  if (options.keep) keep(outcome);
}
for (const name of new Set(outcomes.map(({ kind }) => kind))) {
  const why = recipe.kinds.find((kind) => kind.name === name)?.why;
  console.log(`${outcomes.filter(({ kind }) => kind === name).length}\t${name}${why ? `: ${why}` : ""}`);
}
console.log(`${(100 * equalShare).toFixed(1)}% equal`);
process.exitCode = surprises.length > 0 ? 1 : 0;
