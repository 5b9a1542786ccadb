// The goals. A row measures each workload of its `kinds`, and gives a ratio with the figures behind it.
// The goal, `atMost` or `atLeast`, is for every ratio, or for their geometric mean if the row says `ofMean`.
import { execFileSync } from "node:child_process";
import { COMMAND, processSeconds } from "./wavesan.js";
import { fromRoot, TARGETS, WORKLOADS } from "./workloads.js";

const MB = 1e6;
const MEMORY_ALLOWANCE = 200 * MB;
const START_UP_CASE = "../shared/cases/gfx1100-kernarg-no-wait";
/** A start takes so little time that it needs more samples than the other rows. */
const STARTS_PER_ROUND = 5;
/** The cycle engine may take this many times as long as the interpreter. */
const CYCLE_ALLOWANCE = 3;
const ALL_KINDS = ["shared", "other", "calls"];

const ofSeconds = (time, baseline) => ({
  ratio: time / baseline,
  figures: `${time.toFixed(3)} s against ${baseline.toFixed(3)} s`,
});
const rateOf = ({ instructions, seconds }) => instructions / seconds;

const againstPocl = (checks) => (measured, workload) =>
  ofSeconds(measured.wavesan(workload, { checks }).seconds, measured.pocl(workload));

/** Oclgrind's time is scaled up by the instructions of the two launches, since their work-items differ in length. */
function againstOclgrind(measured, workload) {
  const { seconds, instructions } = measured.wavesan(workload);
  const scale = instructions / measured.wavesan(workload, { size: "small" }).instructions;
  return ofSeconds(measured.oclgrind(workload) * scale, seconds);
}

const targetRow = (target) => ({
  title: `${target} against ${TARGETS[0]}, all checks`,
  kinds: ALL_KINDS,
  atMost: 1.5,
  measure: (measured, workload) =>
    ofSeconds(measured.wavesan(workload, { target }).seconds, measured.wavesan(workload).seconds),
});

const callsRow = (checks) => ({
  title: `instructions a second against the mean of the shared workloads, --checks ${checks}`,
  kinds: ["calls"],
  atLeast: 0.2,
  measure(measured, workload) {
    const [rate, ...others] = [workload, ...WORKLOADS.filter(({ kind }) => kind === "shared")].map((each) =>
      rateOf(measured.wavesan(each, { checks })),
    );
    const mean = others.reduce((sum, other) => sum + other) / others.length;
    return { ratio: rate / mean, figures: `${(rate / 1e6).toFixed(1)} against ${(mean / 1e6).toFixed(1)} million` };
  },
});

const baselineRow = (checks, threads) => ({
  title: `against the build of --baseline, --checks ${checks} --threads ${threads}`,
  kinds: ALL_KINDS,
  atMost: 1,
  ofMean: true,
  needsBaseline: true,
  measure(measured, workload) {
    const seconds = (command) => measured.wavesan(workload, { checks, threads, command }).seconds;
    return ofSeconds(seconds(undefined), seconds(measured.baseline));
  },
});

/** Both runs must be free of findings, so they have the same ones. */
function twoThreads(measured, workload) {
  const [one, two] = [1, 2].map((threads) => measured.wavesan(workload, { size: "tenfold", threads }).seconds);
  return ofSeconds(one, two);
}

/** The time is scaled to exactly ten times the instructions. */
function tenTimesTheWork(measured, workload) {
  const base = measured.wavesan(workload);
  return ofSeconds((10 * base.instructions) / rateOf(measured.wavesan(workload, { size: "tenfold" })), base.seconds);
}

/** There are two goals, so the ratio is the cycle engine's time over what the tighter of them allows. */
function cycleEngine(measured, workload) {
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

function peakMemory(measured, workload) {
  const { peakBytes } = measured.wavesan(workload);
  const { bytes } = measured.output(workload);
  const figures = `${(peakBytes / MB).toFixed(0)} MB with ${(bytes / MB).toFixed(1)} MB of buffers`;
  return { ratio: peakBytes / (4 * bytes + MEMORY_ALLOWANCE), figures };
}

function startUp(measured) {
  const best = (...args) =>
    measured.bestSeconds(args, () => Math.min(...Array.from({ length: STARTS_PER_ROUND }, () => processSeconds(args))));
  const [code, launch] = ["good.s", "launch.json"].map((file) => fromRoot(START_UP_CASE, file));
  return ofSeconds(best(COMMAND, "run", code, "--launch", launch), best("-e", "0"));
}

function lintTime(measured) {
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

function differentOutputs(measured, workload) {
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

const unchecked = { title: "no checks, against PoCL", measure: againstPocl("none") };
const checked = { title: "all checks, against PoCL", measure: againstPocl("all") };

export const ROWS = {
  unchecked: { ...unchecked, kinds: ["shared"], atMost: 1, ofMean: true },
  checked: { ...checked, kinds: ["shared"], atMost: 2.5, ofMean: true },
  "other-unchecked": { ...unchecked, kinds: ["other"], atMost: 2 },
  "other-checked": { ...checked, kinds: ["other"], atMost: 5 },
  oclgrind: {
    title: "oclgrind --data-races against all checks, for the same work",
    kinds: ["shared", "other"],
    atLeast: 100,
    measure: againstOclgrind,
  },
  gfx90a: targetRow("gfx90a"),
  gfx1200: targetRow("gfx1200"),
  "calls-unchecked": callsRow("none"),
  "calls-checked": callsRow("all"),
  threads: {
    title: "one thread against two, all checks, on ten times the work",
    kinds: ["shared"],
    atLeast: 1.6,
    measure: twoThreads,
  },
  tenfold: { title: "ten times the work, all checks", kinds: ["shared"], atMost: 11, measure: tenTimesTheWork },
  cycle: {
    title: `the cycle engine on small launches, against the lesser of ${CYCLE_ALLOWANCE} times the interpreter and Oclgrind`,
    kinds: ["shared", "calls"],
    atMost: 1,
    measure: cycleEngine,
  },
  memory: {
    title: "peak memory with all checks, against 4 times the buffers plus 200 MB",
    kinds: ALL_KINDS,
    atMost: 1,
    measure: peakMemory,
  },
  "baseline-unchecked": baselineRow("none", 1),
  "baseline-checked": baselineRow("all", 1),
  "baseline-threads": baselineRow("all", 2),
  "start-up": { title: "the whole process on a small case, against node -e 0", atMost: 5, measure: startUp },
  lint: { title: "lint on a large code object, against llvm-objdump-22 -d", atMost: 2, measure: lintTime },
  output: {
    title: "runs whose whole output differs from the interpreter's",
    kinds: ALL_KINDS,
    atMost: 0,
    measure: differentOutputs,
  },
};
