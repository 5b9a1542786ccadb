// Most accesses are settled by whole granules of LDS and whole lines of buffers. Here random kernels keep to their own
// memory but for one stray access, and a plain list of who touched which word says whether that is a race.
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { range } from "../../support/lists.js";
import { picker } from "../../support/picker.js";
import { linesOf } from "./twins.js";

const RUNS = Number(process.env.AGREEMENT_RUNS ?? 16);
const [GROUPS, WAVES, LANES] = [12, 4, 32];
/** Each wave owns a slot at a time. The last slot is only ever read. */
const SLOT_BYTES = 2048;
const MASKS = [-1, -1, -1, 0xffff, 0x5a5a0f01, 1];

const SPACES = {
  "lds-race": {
    slots: WAVES + 1,
    firstSlotOf: () => 0,
    load: (bits, data) => `ds_load_b${bits} ${data}, v3`,
    store: (bits, data) => `ds_store_b${bits} v3, ${data}`,
  },
  "global-race": {
    slots: GROUPS * WAVES + 1,
    firstSlotOf: (group) => group * WAVES,
    load: (bits, data) => `global_load_b${bits} ${data}, v3, s[10:11]`,
    store: (bits, data) => `global_store_b${bits} v3, ${data}, s[10:11]`,
  },
};

function randomSteps(pick) {
  let phase = 0;
  return range(2 + pick(4), () => {
    const [dwords, kind] = [[1, 2, 4][pick(3)], pick(2) ? "store" : "load"];
    phase += pick(2);
    const stride = 4 * dwords * (pick(4) === 0 ? 2 : 1);
    return { kind, dwords, stride, phase, mask: MASKS[pick(MASKS.length)], isShared: kind === "load" && !pick(3) };
  });
}

/** The offset of the first lane, by group, wave and step. */
function randomStarts(pick, space, steps) {
  const slotOf = (group, wave, { isShared, phase }) =>
    isShared ? space.slots - 1 : space.firstSlotOf(group) + ((wave + phase) % WAVES);
  const starts = range(GROUPS, (group) =>
    range(WAVES, (wave) => steps.map((step) => SLOT_BYTES * slotOf(group, wave, step))),
  );
  const within = [0, 0, 64 * pick(8), 16 * pick(32)][pick(4)];
  starts[pick(GROUPS)][pick(WAVES)][pick(steps.length)] = SLOT_BYTES * pick(space.slots) + within;
  return starts;
}

function codeOf(space, steps) {
  const lines = steps.flatMap(({ kind, dwords, stride, mask, phase }, index) => [
    phase > (steps[index - 1]?.phase ?? 0) ? "s_barrier\nbuffer_gl0_inv" : "",
    `s_load_b32 s21, s[8:9], s20 offset:${4 * index}`,
    // No two stores have the same value.
    ...range(dwords, (dword) => `v_add_nc_u32 v${4 + dword}, ${4 * index + 1}, s20`),
    "s_waitcnt lgkmcnt(0)",
    `v_mad_u32_u24 v3, v2, ${stride}, s21`,
    `s_mov_b32 exec_lo, ${mask}`,
    space[kind](32 * dwords, `v[4:${3 + dwords}]`),
    "s_mov_b32 exec_lo, -1\ns_waitcnt vmcnt(0) lgkmcnt(0)\ns_waitcnt_vscnt null, 0",
  ]);
  return `v_and_b32 v2, ${LANES - 1}, v0
    v_readfirstlane_b32 s20, v0
    s_lshr_b32 s20, s20, 5
    s_lshl2_add_u32 s20, s12, s20
    s_mul_i32 s20, s20, ${4 * steps.length}
    ${lines.join("\n")}`;
}

function hasRace(rule, steps, starts) {
  const touches = new Map();
  for (const group of range(GROUPS))
    for (const wave of range(WAVES))
      for (const [index, { kind, dwords, stride, mask, phase }] of steps.entries())
        for (const lane of range(LANES).filter((lane) => (mask >>> lane) & 1))
          for (const dword of range(dwords)) {
            const key = `${rule === "lds-race" ? group : ""} ${starts[group][wave][index] + lane * stride + 4 * dword}`;
            if (!touches.has(key)) touches.set(key, []);
            touches.get(key).push({ group, wave, kind, phase });
          }
  const areUnordered = (a, b) => a.group !== b.group || (a.wave !== b.wave && a.phase === b.phase);
  return [...touches.values()].some((all) =>
    all.some((a) => a.kind === "store" && all.some((b) => areUnordered(a, b))),
  );
}

for (const [rule, space] of Object.entries(SPACES)) {
  test(`${rule} is reported just when a stray access meets another`, async () => {
    const verdicts = new Set();
    const property = fc.asyncProperty(fc.noShrink(fc.noBias(fc.integer())), async (seed) => {
      const pick = picker(seed);
      const steps = randomSteps(pick);
      const starts = randomStarts(pick, space, steps);
      const code = codeOf(space, steps);
      const fields = { group_segment_fixed_size: (WAVES + 1) * SLOT_BYTES };
      const program = await load(linesOf({ code, fields }, true).join("\n"), { name: "races.s" });
      const args = [{ buffer: Uint32Array.from(starts.flat(2)) }, { buffer: new Uint8Array(space.slots * SLOT_BYTES) }];
      const launch = { groups: GROUPS, groupSize: WAVES * LANES, args };
      const expected = hasRace(rule, steps, starts) ? [rule] : [];
      verdicts.add(expected.length);
      for (const engine of ["interpreter", "jit"]) {
        const { findings, error } = await run(program, { launch, checks: [rule], engine, seed: pick(WAVES) });
        assert.is(error?.message, undefined);
        assert.equal([...new Set(findings.map((finding) => finding.rule))], expected, `${engine}:\n${code}`);
      }
    });
    await fc.assert(property, { seed: 18, numRuns: RUNS, includeErrorInReport: true });
    assert.is(verdicts.size, 2, "some kernels race, and some do not");
  });
}

test.run();
