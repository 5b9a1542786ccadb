import { availableParallelism } from "node:os";
import { type Command, Option } from "commander";
import { wholeNumber as atLeast } from "../../api/run-options.js";
import { optimizeJavaScriptLess } from "../../emulator/wasm/v8-flags.js";
import { flagsIn, switchValue } from "../../isa/lit/flags.js";
import { Campaign } from "../fuzz/campaign.js";
import { CaseFiles } from "../fuzz/case-files.js";
import { targetsFor } from "../fuzz/llc.js";
import { showProgress } from "../fuzz/progress.js";
import { summaryOf, summaryText } from "../fuzz/summary.js";
import { Thread } from "../fuzz/thread.js";
import { wholeNumber } from "../parsers.js";
import { watched } from "../progress.js";
import { findTool } from "../source/llvm.js";
import { printParts } from "../standard-output.js";
import { EXIT_CLEAN, EXIT_FINDING, EXIT_INTERRUPTED } from "../status.js";

interface FuzzFlags {
  readonly count?: number;
  readonly seconds?: number;
  readonly seed: number;
  readonly out: string;
  readonly keepAll?: boolean;
  readonly target?: readonly string[];
  readonly llvm?: string;
  readonly threads?: number;
  readonly format: "text" | "json";
}

const DEFAULT_COUNT = 100;
/** How long after `--seconds` the reductions at hand may go on. */
const GRACE_SECONDS = 20;
const MOST_THREADS = 256;
const SELECTOR_FLAG = /^--?global-isel(=|$)/;

const list = (text: string, earlier: readonly string[] = []): string[] => [
  ...earlier,
  ...text.split(",").map((one) => one.trim()),
];

async function fuzz(llcFlags: readonly string[], flags: FuzzFlags, signal: AbortSignal): Promise<void> {
  const { seed, llvm } = flags;
  const seconds = atLeast("--seconds", flags.seconds, 1) ?? Number.POSITIVE_INFINITY;
  const count = atLeast("--count", flags.count, 1) ?? (flags.seconds ? Number.POSITIVE_INFINITY : DEFAULT_COUNT);
  const length = Math.min(atLeast("--threads", flags.threads, 1) ?? availableParallelism(), count, MOST_THREADS);
  const llc = { path: findTool("llc", llvm), flags: llcFlags.filter((flag) => !SELECTOR_FLAG.test(flag)) };
  const globalIsel = switchValue(flagsIn(llcFlags), "global-isel");
  const targets = targetsFor(llc, flags.target);
  const files = new CaseFiles(flags.out, llc, llvm);

  const start = Date.now();
  const stopFlag = new Int32Array(new SharedArrayBuffer(4));
  signal.addEventListener("abort", () => Atomics.store(stopFlag, 0, 1));
  const setup = { seed, targets, globalIsel, llc, stopFlag, deadline: start + 1000 * (seconds + GRACE_SECONDS) };
  const campaign = new Campaign(count, {
    mayStartProgram: () => !signal.aborted && Date.now() < start + 1000 * seconds,
    onReduced(reduced, outdone) {
      if (flags.keepAll || reduced !== outdone) files.write(reduced);
      if (!flags.keepAll && outdone) files.remove(outdone);
    },
  });
  optimizeJavaScriptLess();
  const threads = Array.from({ length }, () => new Thread(setup));
  const endProgress = showProgress(campaign, count);
  try {
    await Promise.all(threads.map((thread) => campaign.keepBusy(thread)));
  } finally {
    endProgress();
    await Promise.all(threads.map((thread) => thread.close()));
  }

  const summary = summaryOf(campaign, files, seed, (Date.now() - start) / 1000);
  printParts([flags.format === "json" ? `${JSON.stringify(summary, null, 2)}\n` : summaryText(summary)]);
  if (summary.failures.length > 0) process.exitCode = EXIT_FINDING;
  else process.exitCode = signal.aborted ? EXIT_INTERRUPTED : EXIT_CLEAN;
}

export function define(command: Command): void {
  command
    .argument("[llc-flags...]", "after --, flags for every build")
    .option("--count <n>", `how many programs (default: ${DEFAULT_COUNT}, or no limit with --seconds)`, wholeNumber)
    .option("--seconds <n>", "start no program after this long", wholeNumber)
    .option("--seed <n>", "fixes the programs and their builds", wholeNumber, 0)
    .option("--out <dir>", "where to write the failures", "fuzz-failures")
    .option("--keep-all", "write every reduced program, and not only the shortest of each kind")
    .option("--target <gfx,...>", "the processors to draw from (default: one of each family)", list)
    .option("--llvm <dir>", "the LLVM to test (default: the one on PATH)")
    .option("--threads <n>", "default: all cores", wholeNumber)
    .addOption(
      new Option("--format <format>", "the summary, on standard output").choices(["text", "json"]).default("text"),
    )
    .action((llcFlags: string[], flags: FuzzFlags) => watched(({ signal }) => fuzz(llcFlags, flags, signal)));
}
