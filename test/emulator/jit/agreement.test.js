import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { EXEC, M0, SCC, VCC } from "#isa/registers.js";
import { DEFAULT_MODE, execute } from "../../support/execute.js";
import { picker } from "../../support/picker.js";
import { EDGE_VALUES, FIRST_SGPR, FIRST_VGPR, instructionMaker, POOL } from "./random-code.js";

const RUNS = Number(process.env.AGREEMENT_RUNS ?? 40);
const SEED = 20260101;
const SHAPES = [
  ["gfx90a", 64],
  ["gfx950", 64],
  ["gfx1030", 32],
  ["gfx1100", 32],
  ["gfx1100", 64],
  ["gfx1200", 32],
];
const SGPRS = [...Array.from({ length: POOL }, (_, index) => FIRST_SGPR + index), VCC, VCC + 1, M0];
const VGPRS = Array.from({ length: POOL }, (_, index) => FIRST_VGPR + index);
const FLUSHING_MODE = 0x300;
const TRIPS = 60;

function randomState(pick, waveSize, leavesSomeUnset) {
  const word = () => (pick(3) === 0 ? pick(2 ** 32) : EDGE_VALUES[pick(EDGE_VALUES.length)]);
  const isSet = () => !leavesSomeUnset || pick(4) > 0;
  const randomMask = (BigInt(pick(2 ** 32)) << 32n) | BigInt(pick(2 ** 32));
  return {
    scalars: Object.fromEntries([
      ...SGPRS.filter(isSet).map((register) => [register, word()]),
      [SCC, pick(2)],
      [TRIPS, 16],
    ]),
    vectors: Object.fromEntries(
      VGPRS.filter(isSet).map((register) => [register, Array.from({ length: waveSize }, word)]),
    ),
    exec: BigInt.asUintN(waveSize, [-1n, -1n, randomMask, 1n << BigInt(pick(waveSize)), 0n][pick(5)]),
    mode: pick(4) === 0 ? FLUSHING_MODE : DEFAULT_MODE,
  };
}

async function stateAfter(engine, test) {
  const { wave, scalar, vector } = await execute({ ...test, engine });
  const scalars = [...SGPRS, SCC, EXEC, EXEC + 1];
  const unsetBits = (register) =>
    Array.from({ length: wave.size }, (_, lane) => wave.unsetBits("vector", register, lane));
  return {
    values: [scalars.map(scalar), VGPRS.map(vector)],
    unset: [scalars.map((register) => wave.unsetBits("scalar", register, 0)), VGPRS.map(unsetBits)],
    instructions: wave.instructions,
  };
}

/** Repeats the code, so that the JIT translates it again once the interpreter has shown it what is unset. */
function repeated(body) {
  const tail = [`s_sub_u32 s${TRIPS}, s${TRIPS}, 1`, `s_cmp_lg_u32 s${TRIPS}, 0`];
  const dwords = body.reduce((total, bytes) => total + bytes.length / 4, 0) + tail.length + 1;
  return [...body, ...tail, `s_cbranch_scc1 ${65536 - dwords}`];
}

for (const [target, waveSize] of SHAPES) {
  for (const followsUnset of [false, true]) {
    test(`${target} wave${waveSize}: both engines give the same ${followsUnset ? "unset bits" : "bits"} for random instructions`, async () => {
      const make = await instructionMaker(target, waveSize);
      const property = fc.asyncProperty(fc.noShrink(fc.noBias(fc.integer())), async (seed) => {
        const pick = picker(seed);
        const instructions = Array.from({ length: 1 + pick(pick(2) ? 6 : 16) }, () => make(pick));
        const body = instructions.map(({ bytes }) => bytes);
        const test = {
          target,
          waveSize,
          ...randomState(pick, waveSize, followsUnset),
          code: followsUnset ? repeated(body) : body,
          checks: followsUnset ? ["uninitialized"] : [],
        };
        const [interpreted, translated] = [await stateAfter("interpreter", test), await stateAfter("jit", test)];
        assert.equal(translated, interpreted, instructions.map(({ text }) => text).join("\n"));
      });
      await fc.assert(property, {
        seed: SEED + waveSize,
        numRuns: followsUnset ? RUNS / 2 : RUNS,
        includeErrorInReport: true,
      });
    });
  }
}

test("the JIT runs a hot loop as WebAssembly", async () => {
  const { engine, wave, vector } = await execute({
    engine: "jit",
    scalars: { [TRIPS]: 1000 },
    vectors: { 1: 0 },
    code: repeated([Uint8Array.of(0x83, 0x02, 0x02, 0x4a)]),
  });
  assert.equal(vector(1), new Array(32).fill(3000), "the bytes are v_add_nc_u32 v1, 3, v1");
  assert.ok(engine.translatedInstructions > 0.99 * wave.instructions);
});

test.run();
