// Looks for mutants whose results depend on when memory operations complete.
import { batchesOfHarmless, culprits } from "./batches.js";

const SCHEDULES = [
  { completion: "latest", seed: 0 },
  { completion: "random", seed: 1 },
  { completion: "random", seed: 2 },
];
/** A mutant that reads stale values may loop for ever. */
const MOST_SLOWDOWN = 4;

const haveSameBuffers = (a, b) =>
  [...a.buffers].every(([name, { bytes }]) => !Buffer.compare(bytes, b.buffers.get(name).bytes));

/** Those whose results differ from the `original` outcome under some schedule of the cycle engine, with no check on. */
export function changingResults(subject, original, mutants) {
  const maxInstructions = MOST_SLOWDOWN * original.stats.instructions;
  return culprits(batchesOfHarmless(mutants), async (batch) => {
    for (const schedule of SCHEDULES) {
      const timed = { engine: "cycle", checks: new Set(), maxInstructions, ...schedule };
      const mutated = await subject.run(batch, timed);
      if (!mutated.finished) return true;
      if (haveSameBuffers(mutated, original)) continue;
      // The order of atomics may change the original's results too.
      if (!haveSameBuffers(mutated, await subject.run([], timed))) return true;
    }
    return false;
  });
}
