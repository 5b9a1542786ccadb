// `fix --relax` on random programs. The cycle engine runs the result with late completions, and a model of the in-order
// counters, which shares no code with the pass, checks that no memory instruction has gained a pending load before it.
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fix, load, run } from "#api/index.js";
import { linesOf } from "../../emulator/checks/twins.js";
import { picker } from "../../support/picker.js";

const RUNS = Number(process.env.PROGRAM_RUNS ?? 40);
const [FIRST, REGISTERS] = [10, 6];
const SYNTAX = {
  gfx90a: { load: "global_load_dword", store: "global_store_dword", read: "ds_read_b32", write: "ds_write_b32" },
  gfx1100: { load: "global_load_b32", store: "global_store_b32", read: "ds_load_b32", write: "ds_store_b32" },
};
const INDEXED = {
  gfx90a: (index) => `s_set_gpr_idx_on ${index}, gpr_idx(SRC0)\nv_mov_b32 v3, v${FIRST}\ns_set_gpr_idx_off`,
  gfx1100: (index) => `s_mov_b32 m0, ${index}\nv_movrels_b32 v3, v${FIRST}`,
};
const WAIT = "s_waitcnt vmcnt(0) lgkmcnt(0)";

/** Correct as it stands, since a full wait comes before every use. */
function randomCode(target, pick) {
  const { load, store, read, write } = SYNTAX[target];
  const register = () => `v${FIRST + pick(REGISTERS)}`;
  const burst = (text) => {
    const first = pick(REGISTERS);
    return Array.from({ length: 2 + pick(3) }, (_, index) => text(`v${FIRST + ((first + index) % REGISTERS)}`));
  };
  const loads = [
    () => burst((into) => `${load} ${into}, v1, s[8:9] offset:${4 * pick(500)}`),
    () => burst((into) => `${read} ${into}, v1`),
  ];
  const use = () => `v_lshl_add_u32 v2, v2, 1, ${register()}`;
  const uses = [
    use,
    use,
    use,
    () => `s_cmp_eq_u32 ${pick(2)}, 0\ns_cbranch_scc1 1f\n${WAIT}\n${use()}\n1:`,
    () => `${store} v1, v2, s[10:11] offset:${256 * (1 + pick(4))}`,
    () => (pick(6) === 0 ? `${INDEXED[target](pick(REGISTERS))}\nv_xor_b32 v2, v2, v3` : use()),
  ];
  const start = Array.from({ length: REGISTERS }, (_, index) => `v_mov_b32 v${FIRST + index}, ${index}`);
  const rounds = Array.from({ length: 2 + pick(4) }, () => [
    ...loads[pick(2)](),
    ...Array.from({ length: 1 + pick(3) }, () => [WAIT, uses[pick(uses.length)]()]).flat(),
    ...(pick(2) === 0 ? [WAIT] : []),
  ]);
  return [
    ...start,
    "v_mov_b32 v2, 1",
    `${write} v1, v0`,
    WAIT,
    ...rounds.flat(),
    WAIT,
    `${store} v1, v2, s[10:11]`,
  ].join("\n");
}

/** For each memory instruction, the loads that may be pending there. A wait under a branch may not run. */
function pendingLoads(text) {
  const pending = { vmcnt: 0, lgkmcnt: 0 };
  let isSkippable = false;
  return text.split("\n").flatMap((line) => {
    isSkippable = /s_cbranch/.test(line) || (isSkippable && !line.startsWith("1:"));
    for (const [, counter, count] of isSkippable ? [] : line.matchAll(/(vmcnt|lgkmcnt)\((\d+)\)/g)) {
      pending[counter] = Math.min(pending[counter], Number(count));
    }
    const before = /^\s*(global|ds)_/.test(line) ? [{ ...pending }] : [];
    if (/global_load/.test(line)) pending.vmcnt++;
    if (/ds_(read|load)/.test(line)) pending.lgkmcnt++;
    return before;
  });
}

async function outputOf(text, options) {
  const buffer = (fill) => ({ buffer: { dtype: "u32", count: 1024, fill } });
  const launch = { groupSize: 64, args: [buffer("random"), buffer(0)] };
  const { findings, error, buffers } = await run(await load(text), { launch, ...options });
  assert.equal([findings, error], [[], undefined]);
  return [...buffers.arg1.data];
}

for (const target of Object.keys(SYNTAX)) {
  test(`${target}: relaxed programs give the same results, and keep every order between accesses`, async () => {
    let weakened = 0;
    const property = fc.asyncProperty(fc.integer(), async (seed) => {
      const written = linesOf({ target, code: randomCode(target, picker(seed)) }).join("\n");
      const { text: original } = await fix(written);
      const { text, changes } = await fix(original, { relax: true });
      weakened += changes.length;
      const expected = await outputOf(original, { engine: "interpreter" });
      assert.equal(await outputOf(text, { engine: "cycle", completion: "latest", checks: "none" }), expected);
      assert.equal(await outputOf(text, { engine: "cycle", seed: seed >>> 0 }), expected);
      assert.equal(pendingLoads(text), pendingLoads(original));
    });
    await fc.assert(property, { seed: 13, numRuns: RUNS, endOnFailure: true });
    assert.ok(weakened >= RUNS / 2, `only ${weakened} waits were weakened`);
  });
}

test.run();
