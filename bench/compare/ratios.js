// What the rows measure. Each function takes the run's Measurements and a workload, and gives a ratio with the figures
// behind it.
import { execFileSync } from "node:child_process";
import { COMMAND, processSeconds } from "./wavesan.js";
import { fromRoot, ofKinds } from "./workloads.js";

const MB = 1e6;
const MEMORY_ALLOWANCE = 200 * MB;
const START_UP_CASE = "../shared/cases/gfx1100-kernarg-no-wait";
/** A start takes so little time that it needs more samples than the other rows. */
const STARTS_PER_ROUND = 5;
/** The cycle engine may take this many times as long as the interpreter. */
export const CYCLE_ALLOWANCE = 3;

const ofSeconds = (time, baseline) => ({
  ratio: time / baseline,
  figures: `${time.toFixed(3)} s against ${baseline.toFixed(3)} s`,
});
const rateOf = ({ instructions, seconds }) => instructions / seconds;

export const againstPocl = (checks) => (measured, workload) =>
  ofSeconds(measured.wavesan(workload, { checks }).seconds, measured.pocl(workload));

/** Oclgrind's time is scaled up by the instructions of the two launches, since their work-items differ in length. */
export function againstOclgrind(measured, workload) {
  const { seconds, instructions } = measured.wavesan(workload);
  const scale = instructions / measured.wavesan(workload, { size: "small" }).instructions;
  return ofSeconds(measured.oclgrind(workload) * scale, seconds);
}

export const againstFirstTarget = (target) => (measured, workload) =>
  ofSeconds(measured.wavesan(workload, { target }).seconds, measured.wavesan(workload).seconds);

export const againstSharedRate = (checks) => (measured, workload) => {
  const [rate, ...others] = [workload, ...ofKinds("shared")].map((each) => rateOf(measured.wavesan(each, { checks })));
  const mean = others.reduce((sum, other) => sum + other) / others.length;
  return { ratio: rate / mean, figures: `${(rate / 1e6).toFixed(1)} against ${(mean / 1e6).toFixed(1)} million` };
};

export const gainOverBaseline = (options) => (measured, workload) => {
  const seconds = (checkout) => measured.wavesan(workload, { ...options, checkout }).seconds;
  return ofSeconds(seconds(measured.baseline), seconds(undefined));
};

/** Compares two of the times that `realSizeSeconds` names. */
export const atRealSize = (part, otherPart) => (measured, workload) => {
  const seconds = measured.realSize(workload);
  return ofSeconds(seconds[part], seconds[otherPart]);
};

/** Both runs must be free of findings, so they have the same ones. */
export function twoThreads(measured, workload) {
  const [one, two] = [1, 2].map((threads) => measured.wavesan(workload, { size: "long", threads }).seconds);
  return ofSeconds(one, two);
}

/** The time is scaled to exactly ten times the instructions. */
export function tenTimesTheWork(measured, workload) {
  const base = measured.wavesan(workload);
  return ofSeconds((10 * base.instructions) / rateOf(measured.wavesan(workload, { size: "tenfold" })), base.seconds);
}

/** There are two goals, so the ratio is the cycle engine's time over what the tighter of them allows. */
export function cycleEngine(measured, workload) {
  const best = (engine) => measured.wavesan(workload, { engine, size: "small" }).seconds;
  const cycle = best("cycle");
  const peers = { interpreter: best("interpreter"), ...(workload.peer && { Oclgrind: measured.oclgrind(workload) }) };
  const against = Object.entries(peers).map(
    ([name, seconds]) => `${name} ${seconds.toFixed(3)} s (${(cycle / seconds).toFixed(2)})`,
  );
  return {
    ratio: cycle / Math.min(CYCLE_ALLOWANCE * peers.interpreter, peers.Oclgrind ?? Infinity),
    figures: `${cycle.toFixed(3)} s against ${against.join(" and ")}`,
  };
}

export function peakMemory(measured, workload) {
  const { peakBytes } = measured.wavesan(workload);
  const { bytes } = measured.output(workload);
  const figures = `${(peakBytes / MB).toFixed(0)} MB with ${(bytes / MB).toFixed(1)} MB of buffers`;
  return { ratio: peakBytes / (4 * bytes + MEMORY_ALLOWANCE), figures };
}

export function startUp(measured) {
  const best = (...args) =>
    measured.bestSeconds(args, () => Math.min(...Array.from({ length: STARTS_PER_ROUND }, () => processSeconds(args))));
  const [code, launch] = ["good.s", "launch.json"].map((file) => fromRoot(START_UP_CASE, file));
  return ofSeconds(best(COMMAND, "run", code, "--launch", launch), best("-e", "0"));
}

export function lintTime(measured) {
  const { seconds, objdump } = measured.best(["lint"], () => {
    const options = { encoding: "utf8", env: { ...process.env, RUNS: 1 } };
    const printed = execFileSync(process.execPath, [fromRoot("bench/lint.js")], options);
    const [, lint, objdump] = /lint (\S+) s, objdump (\S+) s/.exec(printed).map(Number);
    return { seconds: lint, objdump };
  });
  return ofSeconds(
    seconds,
    measured.bestSeconds(["objdump"], () => objdump),
  );
}

export function differentOutputs(measured, workload) {
  const { digest } = measured.output(workload, ["--engine", "interpreter", "--checks", "none"]);
  const outputs = {
    checked: measured.output(workload),
    unchecked: measured.output(workload, ["--checks", "none", "--threads", "1"]),
    "without FMA": measured.output(workload, [], ["--no-enable-fma3"]),
  };
  const names = Object.keys(outputs);
  const different = names.filter((name) => outputs[name].digest !== digest);
  const figures = different.length > 0 ? `different: ${different.join(", ")}` : `equal: ${names.join(", ")}`;
  return { ratio: different.length, figures };
}
