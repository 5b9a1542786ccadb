// Translated code does not store what nothing reads. What is read must still be there, in inactive lanes too.
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { M0, SCC, VCC } from "#isa/registers.js";
import { execute } from "../../support/execute.js";
import { range } from "../../support/lists.js";
import { picker } from "../../support/picker.js";
import { EDGE_VALUES, FIRST_SGPR, FIRST_VGPR, instructionMaker, POOL } from "./random-code.js";

const RUNS = Number(process.env.AGREEMENT_RUNS ?? 25);
const [OUT, TRIPS, MASKS] = [40, 42, 44];
const dwordsOf = (lines) => lines.reduce((total, line) => total + (typeof line === "string" ? 1 : line.length / 4), 0);

/** A loop whose blocks run under different masks, and of which one is skipped in every second trip. */
function randomCode(pick, make) {
  const setExec = (first) => `s_mov_b64 exec, s[${first}:${first + 1}]`;
  const block = () => [setExec(MASKS + 2 * pick(3)), ...range(1 + pick(4), () => make(pick).bytes)];
  const skipped = block();
  const body = [
    ...block(),
    `s_bitcmp1_b32 s${TRIPS}, 0`,
    `s_cbranch_scc1 ${dwordsOf(skipped)}`,
    ...skipped,
    ...block(),
  ];
  const loop = [...body, `s_sub_u32 s${TRIPS}, s${TRIPS}, 1`, `s_cmp_lg_u32 s${TRIPS}, 0`];
  const store = (register, row) => `global_store_dword v0, v${register}, s[${OUT}:${OUT + 1}] offset:${256 * row}`;
  return [
    ...loop,
    `s_cbranch_scc1 ${65536 - dwordsOf(loop) - 1}`,
    "s_mov_b64 exec, -1",
    `v_mov_b32 v1, s${FIRST_SGPR + pick(8)}`,
    ...[1, FIRST_VGPR + pick(8), FIRST_VGPR + pick(8)].map(store),
  ];
}

function randomCase(pick, make) {
  const word = () => (pick(2) ? pick(2 ** 32) : EDGE_VALUES[pick(EDGE_VALUES.length)]);
  const sgprs = [...range(POOL, (index) => FIRST_SGPR + index), VCC, VCC + 1, M0, ...range(4, (at) => MASKS + 2 + at)];
  const scalars = Object.fromEntries(sgprs.map((register) => [register, word()]));
  const vectors = Object.fromEntries(range(POOL, (index) => [FIRST_VGPR + index, range(64, word)]));
  return {
    code: randomCode(pick, make),
    scalars: (addressOf) => ({
      ...scalars,
      [OUT]: addressOf("out"),
      [OUT + 1]: Math.floor(addressOf("out") / 2 ** 32),
      [TRIPS]: 6,
      [MASKS]: -1,
      [MASKS + 1]: -1,
      [SCC]: 0,
    }),
    vectors: { ...vectors, 0: (lane) => 4 * lane },
    buffers: { out: new Uint32Array(3 * 64) },
    dropsDeadRegisters: true,
  };
}

for (const target of ["gfx90a", "gfx1030"]) {
  test(`${target}: both engines store the same, though the JIT drops dead values`, async () => {
    const make = await instructionMaker(target, 64);
    const property = fc.asyncProperty(fc.noShrink(fc.noBias(fc.integer())), async (seed) => {
      const testCase = { target, waveSize: 64, ...randomCase(picker(seed), make) };
      const storedBy = async (engine) => (await execute({ ...testCase, engine })).buffer("out");
      assert.equal(await storedBy("jit"), await storedBy("interpreter"));
    });
    await fc.assert(property, { seed: 5, numRuns: RUNS, includeErrorInReport: true });
  });
}

test.run();
