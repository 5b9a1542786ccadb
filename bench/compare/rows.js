// The goals. A row measures each of its `workloads`, or one thing if it has none.
// The goal, `atMost` or `atLeast`, is for every ratio, or for their geometric mean if the row says `ofMean`.
// A row that `isLong` takes seconds for each measurement, and so has its own number of repeats.
import * as ratios from "./ratios.js";
import { LONG_NAMES } from "./scaled.js";
import { named, ofKinds, REAL_SIZES, TARGETS, WORKLOADS } from "./workloads.js";

/** The goals of the rows that need a baseline are gains over this build. */
export const BASELINE_RELEASE = "release 0.1.0 (commit 5171c71)";

const SHARED = ofKinds("shared");

const realSizeRow = (title, part, otherPart) => ({
  title: `real sizes, ${title}`,
  workloads: REAL_SIZES,
  isLong: true,
  measure: ratios.atRealSize(part, otherPart),
});

const targetRow = (target) => ({
  title: `${target} against ${TARGETS[0]}, all checks`,
  workloads: WORKLOADS,
  atMost: 1.5,
  measure: ratios.againstFirstTarget(target),
});

const callsRow = (checks) => ({
  title: `instructions a second against the mean of the shared workloads, --checks ${checks}`,
  workloads: ofKinds("calls"),
  atLeast: 0.2,
  measure: ratios.againstSharedRate(checks),
});

const baselineRow = (checks, threads) => ({
  title: `the baseline against this build, --checks ${checks} --threads ${threads}`,
  needsBaseline: true,
  measure: ratios.gainOverBaseline({ checks, threads }),
});

const unchecked = { title: "no checks, against PoCL", measure: ratios.againstPocl("none") };
const checked = { title: "all checks, against PoCL", measure: ratios.againstPocl("all") };

export const ROWS = {
  "real-unchecked": { ...realSizeRow("no checks, against NumPy", "unchecked", "numpy"), ofMean: true },
  "real-checked": { ...realSizeRow("all checks, against NumPy", "checked", "numpy"), ofMean: true },
  "real-overhead": { ...realSizeRow("all checks against none", "checked", "unchecked"), atMost: 1.6 },
  "baseline-real": {
    ...realSizeRow("the baseline against this build, no checks", "baseline", "unchecked"),
    needsBaseline: true,
    atLeast: 2,
    ofMean: true,
  },
  "baseline-unchecked": { ...baselineRow("none", 1), workloads: SHARED, atLeast: 1.3, ofMean: true },
  "baseline-checked": { ...baselineRow("all", 1), workloads: SHARED, atLeast: 1.5, ofMean: true },
  "baseline-threads": { ...baselineRow("all", 2), workloads: SHARED, atLeast: 1, ofMean: true },
  "baseline-other": { ...baselineRow("all", 1), workloads: ofKinds("other", "calls"), atLeast: 1 },
  unchecked: { ...unchecked, workloads: SHARED, atMost: 1, ofMean: true },
  checked: { ...checked, workloads: SHARED, atMost: 2.5, ofMean: true },
  "hard-unchecked": {
    ...unchecked,
    workloads: named("collatz", "division", "five-point", "gather", "scan", "transpose"),
    atMost: 4,
  },
  "other-unchecked": { ...unchecked, workloads: named("lds-atomics", "stencil", "triton-matmul"), atMost: 2 },
  "other-checked": {
    ...checked,
    workloads: named("collatz", "gather", "lds-atomics", "stencil", "triton-matmul"),
    atMost: 5,
  },
  oclgrind: {
    title: "oclgrind --data-races against all checks, for the same work",
    workloads: ofKinds("shared", "other"),
    atLeast: 100,
    measure: ratios.againstOclgrind,
  },
  gfx90a: targetRow("gfx90a"),
  gfx1200: targetRow("gfx1200"),
  "calls-unchecked": callsRow("none"),
  "calls-checked": callsRow("all"),
  threads: {
    title: "one thread against two, all checks, on launches of several seconds",
    workloads: named(...LONG_NAMES),
    isLong: true,
    atLeast: 1.7,
    measure: ratios.twoThreads,
  },
  tenfold: { title: "ten times the work, all checks", workloads: SHARED, atMost: 11, measure: ratios.tenTimesTheWork },
  cycle: {
    title: `the cycle engine on small launches, against the lesser of ${ratios.CYCLE_ALLOWANCE} times the interpreter and Oclgrind`,
    workloads: ofKinds("shared", "calls"),
    atMost: 1,
    measure: ratios.cycleEngine,
  },
  memory: {
    title: "peak memory with all checks, against 4 times the buffers plus 200 MB",
    workloads: WORKLOADS,
    atMost: 1,
    measure: ratios.peakMemory,
  },
  "start-up": { title: "the whole process on a small case, against node -e 0", atMost: 5, measure: ratios.startUp },
  lint: { title: "lint on a large code object, against llvm-objdump-22 -d", atMost: 2, measure: ratios.lintTime },
  output: {
    title: "runs whose whole output differs from the interpreter's",
    workloads: WORKLOADS,
    atMost: 0,
    measure: ratios.differentOutputs,
  },
};
