import { test } from "uvu";
import * as assert from "uvu/assert";
import { runJob } from "#emulator/device/run-job.js";
import { culprits } from "../../tools/mutation/batches.js";
import { Trial } from "../../tools/mutation/trial.js";

const CORPUS = "../shared/corpus";
const open = (kernel, build) => Trial.open(`${CORPUS}/${kernel}/${build}.hsaco`, `${CORPUS}/${kernel}/launch.json`);

/** The plain way: a whole run for each mutant, which shares nothing with another. */
async function survivorsOfSingleRuns({ subject, mutants }) {
  const names = [];
  for (const { name, address, wait } of mutants) {
    const code = subject.codeWith(new Map([[address, wait]]));
    const { findings } = await runJob({ ...subject.job, code }, subject.options);
    if (findings.length === 0) names.push(name);
  }
  return names;
}

const OBJECTS = [
  ["lds-in-callee", "gfx1200", "calls and barriers"],
  ["flat-pointers", "gfx900", "flat accesses"],
];

for (const [kernel, build, feature] of OBJECTS) {
  test(`with ${feature}, batches on both engines give the verdicts of single runs`, async () => {
    const trial = await open(kernel, build);
    const expected = await survivorsOfSingleRuns(trial);
    assert.ok(expected.length > 0 && expected.length < trial.mutants.length);
    const [interpreted, translated] = [await trial.verdicts("interpreter"), await trial.verdicts("jit")];
    assert.equal(interpreted.survivors, expected);
    assert.equal(translated.survivors, expected);
    assert.ok(interpreted.runs < trial.mutants.length / 2);
    assert.ok(translated.jitInstructions.translated > 0);
    assert.equal(await trial.changingResults(expected), []);
  });
}

test("the cycle engine picks out each deletion that lets saxpy read a stale value", async () => {
  const trial = await open("saxpy", "gfx1100");
  const names = trial.deletions.map(({ name }) => name);
  assert.equal(await trial.changingResults(names), names);
});

test("halving blames the members that fail alone, and not those that fail only together", async () => {
  const fails = (batch) => batch.includes(5) || (batch.includes(1) && batch.includes(2));
  assert.equal(await culprits([[1, 2, 3, 4, 5], [6]], fails), [5]);
});

test.run();
