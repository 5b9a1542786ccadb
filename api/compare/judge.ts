import { badInput, limitReached, type WavesanError } from "../../isa/errors.js";
import type { Rule } from "../../isa/finding.js";
import { hasFailed } from "../results.js";
import { sift } from "../suppressions.js";
import { type Ended, runToEndings } from "./endings.js";
import { compareFindings, findingsDiffer } from "./findings.js";
import { givesTolerance } from "./floats.js";
import type { CompareOptions } from "./options.js";
import { errorInBuild, type PreparedBuilds, RULES_OF_BOUNDS } from "./prepare-builds.js";
import type { BuildResult, CompareResult } from "./result.js";
import { compareResults, type Results } from "./results.js";

function resultOf(run: Ended, rules: ReadonlySet<Rule>, { suppressions = [] }: CompareOptions): BuildResult {
  const { build, outcome, ending, error } = run;
  const { job, entry, transfer } = build.prepared;
  const wanted = outcome.findings.filter(({ rule }) => rules.has(rule));
  return {
    name: build.name,
    target: job.code.targetId,
    kernel: entry.kernel.name,
    ending,
    cause: error?.message,
    findings: sift(wanted, suppressions).kept,
    expectations: outcome.finished ? transfer.judge(outcome).expectations : [],
    stats: outcome.stats,
  };
}

/** The buffers whose `expect` every build that finished meets, and those on which they are split. */
function expectedBuffers(builds: readonly BuildResult[]): { met: Set<string>; split: string[] } {
  const all = builds.flatMap(({ expectations }) => expectations);
  const failed = new Set(all.filter(hasFailed).map(({ buffer }) => buffer));
  const passed = all.filter((one) => !hasFailed(one)).map(({ buffer }) => buffer);
  return { met: new Set(passed.filter((name) => !failed.has(name))), split: passed.filter((name) => failed.has(name)) };
}

/** A build that alone fails an `expect` is wrong even where it left bytes unset, unless luck or the user's tolerance is why. */
function resultsDiffer(
  { differences, printed, tally }: Results,
  split: readonly string[],
  options: CompareOptions,
): boolean {
  const isExcused = (name: string): boolean =>
    tally.leftOut.some(({ buffer, reason }) => buffer === name && reason !== "unset") ||
    (givesTolerance(options) && Boolean(tally.tolerated.get(name)));
  return differences.length > 0 || printed !== undefined || !split.every(isExcused);
}

const leavesBounds = ({ outcome }: Ended): boolean =>
  outcome.findings.some(({ rule }) => RULES_OF_BOUNDS.includes(rule));

function notesOf(runs: readonly Ended[], results: Results | undefined, isGuess: boolean): string[] {
  const [{ build: first }] = runs;
  const strays = isGuess ? runs.filter(leavesBounds).map(({ build }) => build.name) : [];
  const haveSameCode = runs.every(({ build }) => Buffer.compare(build.job.code.bytes, first.job.code.bytes) === 0);
  const notes = [
    haveSameCode && "the builds have the same code",
    strays.length > 0 && `the guessed input leads out of bounds in: ${strays.join("; ")}`,
    first.prepared.entry.call && !first.returns && "a return value is compared only if --returns gives its type",
    results?.areUntouched && "no build changed any result on this input",
    ...new Set(runs.flatMap(({ outcome }) => outcome.notes ?? [])),
  ];
  return notes.filter((note) => typeof note === "string");
}

/** Why the builds cannot be said to agree, though nothing differs. */
function doubtOf(runs: readonly Ended[], compared: number): WavesanError | undefined {
  const stopped = runs.find(({ ending }) => ending === "unknown") ?? runs.find(({ error }) => error);
  if (stopped?.error) return errorInBuild(stopped.build.name, stopped.error);
  return compared === 0
    ? badInput("nothing could be compared: the builds leave no result that has a value")
    : undefined;
}

const BAD_GUESS =
  "every build leaves its bounds on the guessed input, so their differences prove nothing; give --launch";

export async function judge({ builds, rules, guess }: PreparedBuilds, options: CompareOptions): Promise<CompareResult> {
  const runs = await runToEndings(builds, options);
  const ofBuilds = runs.map((run) => resultOf(run, rules, options));
  const finished = runs.filter(({ ending }) => ending === "finished");
  const { met, split } = expectedBuffers(ofBuilds);
  const found = finished.length > 1 ? await compareResults(finished, met, options) : undefined;
  // Runs that were cut short cannot have told a difference from a race.
  const isInterrupted = options.signal?.aborted ?? false;
  const results = isInterrupted ? undefined : found;
  const findings = compareFindings(ofBuilds);
  const compared = results?.tally.compared ?? 0;

  const endingsDiffer = finished.length > 0 && runs.some(({ ending }) => ending !== "finished" && ending !== "unknown");
  const behavioursDiffer = endingsDiffer || (results !== undefined && resultsDiffer(results, split, options));
  const isBadGuess = behavioursDiffer && guess !== undefined && runs.every(leavesBounds);
  const differs = findingsDiffer(findings, ofBuilds) || (behavioursDiffer && !isBadGuess);
  const doubt = isBadGuess ? badInput(BAD_GUESS) : doubtOf(runs, compared);
  const error = differs ? undefined : isInterrupted ? limitReached("interrupted") : doubt;
  return {
    verdict: differs ? "differ" : error ? "unknown" : "agree",
    builds: ofBuilds,
    differences: results?.differences ?? [],
    printed: results?.printed,
    findings,
    compared,
    tolerated: [...(results?.tally.tolerated.values() ?? [])].reduce((sum, count) => sum + count, 0),
    leftOut: results?.tally.leftOut ?? [],
    guess,
    notes: notesOf(runs, results, guess !== undefined),
    error,
  };
}
