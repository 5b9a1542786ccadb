import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { targetNamed } from "#isa/targets.js";
import { execute } from "../../support/execute.js";
import { picker } from "../../support/picker.js";

const RUNS = Number(process.env.AGREEMENT_RUNS ?? 40);
const LDS_BYTES = 2048;
const TRIPS = 80;
/** By this trip the loop has been translated for the addresses that it had until then. */
const CHANGING_TRIP = 60;
const RESULTS = [4, 8, 9, 10, 11];

const REGULAR = [(lane) => 4 * lane, (lane) => 4 * (lane & 15), () => 32, (lane) => 64 * (lane >> 4)];
const IRREGULAR = [
  (lane) => 8 * lane,
  (lane) => 4 * lane + 2,
  (lane) => (lane === 21 ? 0 : 4 * lane),
  (lane) => LDS_BYTES - 128 + 4 * lane,
  () => LDS_BYTES - 4,
  () => -4,
];
const LOADS = [
  (pick) => `ds_load_b32 v8, v1 offset:${4 * pick(40)}`,
  (pick) => `ds_load_b64 v[8:9], v1 offset:${8 * pick(20)}`,
  (pick) => `ds_load_b128 v[8:11], v1 offset:${16 * pick(10)}`,
  (pick) => `ds_load_2addr_b32 v[10:11], v1 offset0:${pick(40)} offset1:${pick(40)}`,
  (pick) => `ds_load_b32 v1, v1 offset:${4 * pick(40)}`,
];
const CHECKS = [[], ["out-of-bounds", "lds-race", "missing-wait"]];

/** A loop that loads through v1, which is v0 at first and v2 later, and that sometimes stores between its loads. */
function loopOf(pick) {
  const load = () => [
    "v_mov_b32 v1, v0",
    LOADS[pick(LOADS.length)](pick),
    "s_waitcnt lgkmcnt(0)",
    "v_add3_u32 v4, v4, v8, v11",
  ];
  const [first, second] = [load(), load()];
  return [
    `s_cmp_eq_u32 s4, ${CHANGING_TRIP}`,
    "s_cselect_b32 s5, -1, 0",
    "v_bfi_b32 v0, s5, v2, v0",
    ...first,
    ...(pick(3) === 0 ? ["ds_store_b32 v3, v4"] : []),
    ...second.slice(first[1].startsWith("ds_load_b32 v1") ? 0 : 1),
    "s_add_u32 s4, s4, 1",
    `s_cmp_lg_u32 s4, ${TRIPS}`,
  ];
}

async function outcomeOn(engine, { body, ...testCase }) {
  const set = await loadInstructionSet(targetNamed("gfx1100"));
  const bytes = body.map((line) => set.encode(set.parseText(line, testCase.waveSize)));
  const dwords = bytes.reduce((total, { length }) => total + length / 4, 1);
  const code = [...bytes, `s_cbranch_scc1 ${65536 - dwords}`];
  const { vector, lds, findings } = await execute({ ...testCase, code, engine, profiles: true });
  return { results: RESULTS.map(vector), lds, findings };
}

test("both engines agree on LDS loads whose addresses are regular, and then perhaps no longer", async () => {
  const property = fc.asyncProperty(fc.noShrink(fc.noBias(fc.integer())), async (seed) => {
    const pick = picker(seed);
    const later = [...REGULAR, ...IRREGULAR];
    const testCase = {
      waveSize: pick(2) ? 32 : 64,
      body: loopOf(pick),
      scalars: { 4: 0 },
      vectors: { 0: REGULAR[pick(REGULAR.length)], 2: later[pick(later.length)], 3: REGULAR[0], 4: 0 },
      lds: new Uint8Array(Uint32Array.from({ length: LDS_BYTES / 4 }, () => pick(2 ** 32)).buffer),
      checks: CHECKS[pick(CHECKS.length)],
    };
    assert.equal(await outcomeOn("jit", testCase), await outcomeOn("interpreter", testCase), testCase.body.join("\n"));
  });
  await fc.assert(property, { seed: 11, numRuns: RUNS, includeErrorInReport: true });
});

test.run();
