// Looks for false alarms and refusals on small functions of every calling convention: node tools/conventions.js --count 500
//
// A seed fixes one module. Each complaint must come from a fault of llc's that conventions/llvm-faults.js lists.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { wholeNumber } from "#cli/parsers.js";
import { trial } from "./conventions/trial.js";

const options = new Command("conventions")
  .option("--seed <number>", "the first module's seed", wholeNumber, 1)
  .option("--count <number>", "how many modules", wholeNumber, 100)
  .option("--keep <folder>", "where to leave the modules")
  .parse()
  .opts();

const folder = options.keep ?? mkdtempSync(join(tmpdir(), "conventions-"));
mkdirSync(folder, { recursive: true });
const totals = new Map();
const count = (what) => totals.set(what, (totals.get(what) ?? 0) + 1);

for (let seed = options.seed; seed < options.seed + options.count; seed++) {
  const { functions, complaints } = await trial(seed, folder);
  count(functions.length > 0 ? "modules that llc takes" : "modules that llc refuses");
  for (const { convention } of functions) count(`functions: ${convention}`);
  for (const fault of new Set(complaints.flatMap(({ llvmFault }) => llvmFault ?? [])))
    count(`modules with a true fault: ${fault}`);
  for (const { way, text } of complaints.filter(({ llvmFault }) => !llvmFault)) {
    console.log(`seed ${seed}, ${way}: ${text}`);
    count("unexplained");
    process.exitCode = 1;
  }
}
for (const what of [...totals.keys()].sort()) console.log(`${totals.get(what)}\t${what}`);
if (!options.keep) rmSync(folder, { recursive: true });
