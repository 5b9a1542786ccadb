import fc from "fast-check";
import { test } from "uvu";
import { assertCleanAndRight, compile, execute } from "./compile.js";
import { expectedResults, programAsMir, randomProgram } from "./random-program.js";

const RUNS = Number(process.env.PROGRAM_RUNS ?? 3);
const SEEDS = [1, 2, 3];
const MODES = [
  ["gfx900", 64],
  ["gfx908", 64],
  ["gfx90a", 64],
  ["gfx942", 64],
  ["gfx1030", 32],
  ["gfx1100", 32],
  ["gfx1100", 64],
  ["gfx1200", 32],
];
/** More than one wave, and the last not full. */
const INPUTS = Array.from({ length: 70 }, (_, id) => Math.imul(id + 1, 0x9e3779b1) >>> 0);

for (const [seed, [target, waveSize]] of MODES.entries()) {
  test(`random programs go through all passes and run clean and right on ${target} in wave${waveSize}`, async () => {
    const property = fc.asyncProperty(randomProgram, async (functions) => {
      const code = await compile(programAsMir(functions, target, waveSize));
      const output = { buffer: { dtype: "u32", count: INPUTS.length }, expect: expectedResults(functions, INPUTS) };
      const launch = {
        groups: [1],
        groupSize: [INPUTS.length],
        args: [{ buffer: { dtype: "u32", values: INPUTS } }, output],
      };
      for (const seed of SEEDS)
        assertCleanAndRight(await execute(code, launch, { engine: "cycle", seed }), `seed ${seed}`);
    });
    await fc.assert(property, { seed, numRuns: RUNS, includeErrorInReport: true });
  });
}

test.run();
