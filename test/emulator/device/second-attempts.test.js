// A race makes a launch start again. Whatever the first attempt wrote must then be gone, and earlier launches must stay.
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "#api/index.js";
import { attemptsOn, programOf, rulesOf, withDevice, wordsOf } from "./support.js";

const ENGINES = [
  { engine: "interpreter" },
  { engine: "jit" },
  { engine: "jit", jitMode: "eager" },
  { engine: "cycle" },
];
/** Every group stores its number to the first word of the second buffer. */
const RACE = "v_mov_b32 v4, 0\nv_mov_b32 v5, s12\nglobal_store_b32 v4, v5, s[10:11]";
const GROUPS = 40;

const ADDS = {
  "a store":
    "global_load_b32 v3, v2, s[8:9]\ns_waitcnt vmcnt(0)\nv_add_nc_u32 v3, 1, v3\nglobal_store_b32 v2, v3, s[8:9]",
  "an atomic": "v_mov_b32 v3, 1\nglobal_atomic_add_u32 v2, v3, s[8:9]",
};
const addOne = (add, first, stride) => `
  v_lshl_add_u32 v2, s12, 6, v0
  v_mul_u32_u24 v2, ${4 * stride}, v2
  v_add_nc_u32 v2, ${4 * first}, v2
  ${add}
  ${RACE}`;

for (const options of ENGINES) {
  const name = Object.values(options).join(" ");
  for (const [what, add] of Object.entries(ADDS)) {
    test(`${name}: ${what} counts once for each launch, wherever it lies in a buffer`, async () => {
      const places = fc.tuple(fc.nat(9000), fc.constantFrom(1, 3, 67));
      const property = fc.asyncProperty(places, ([first, stride]) =>
        withDevice(options, async (device) => {
          const kernel = await device.load(await programOf(addOne(add, first, stride)));
          const expected = Uint32Array.from({ length: first + 64 * GROUPS * stride }, (_, index) => 7 * index);
          const args = [device.allocate(expected), device.allocate(new Uint32Array(1))];
          for (let launch = 0; launch < 3; launch++)
            assert.equal(rulesOf(await device.launch(kernel, { groups: GROUPS, groupSize: 64, args })), [
              "global-race",
            ]);
          for (let item = 0; item < 64 * GROUPS; item++) expected[first + item * stride] += 3;
          assert.ok(Buffer.from(wordsOf(device, args[0]).buffer).equals(Buffer.from(expected.buffer)));
          assert.is(attemptsOn(device), 6);
          assert.equal(rulesOf(device), ["global-race"]);
        }),
      );
      await fc.assert(property, { seed: 14, numRuns: 3 });
    });
  }

  test(`${name}: a buffer of a launch file is made again from its description`, async () => {
    const buffer = (fill) => ({ buffer: { dtype: "u32", count: 64 * GROUPS, fill } });
    const launch = { groups: GROUPS, groupSize: 64, args: [buffer("iota"), buffer(0)] };
    const { buffers } = await run(await programOf(addOne(ADDS["a store"], 0, 1)), { ...options, launch });
    assert.ok(buffers.arg0.data.every((word, index) => word === index + 1));
  });

  for (const isPristine of [true, false]) {
    test(`${name}: bytes that a first attempt set are unset again, ${isPristine ? "in a new" : "in a used"} buffer`, () =>
      withDevice(options, async (device) => {
        // It branches on a word and then sets it, which only an attempt that traces values can report.
        const code = `
          global_load_b32 v3, v1, s[8:9] offset:256
          v_mov_b32 v2, 5
          s_waitcnt vmcnt(0)
          global_store_b32 v1, v2, s[8:9] offset:256
          v_cmp_eq_u32 vcc_lo, 0, v3
          s_cbranch_vccz 0`;
        const buffer = device.allocate(1 << 16);
        if (!isPristine) device.copy(buffer, new Uint32Array(1));
        const launch = { groups: 1, groupSize: 32, args: [buffer, buffer] };
        assert.equal(rulesOf(await device.launch(await device.load(await programOf(code)), launch)), ["uninitialized"]);
        assert.is(device.copy(new Uint8Array(buffer.size), buffer), buffer.size - 4 * 32 - (isPristine ? 0 : 4));
      }));
  }
}

test("a launch that needs a second attempt does not repeat the launches before it", async () => {
  await withDevice({}, async (device) => {
    const kernel = await device.load(await programOf(addOne(ADDS["an atomic"], 0, 1)));
    const args = [device.allocate(new Uint32Array(128)), device.allocate(new Uint32Array(1))];
    for (const groups of [1, 1, 1, 2, 1]) await device.launch(kernel, { groups, groupSize: 32, args });
    assert.is(attemptsOn(device), 6);
    assert.equal([wordsOf(device, args[0])[0], wordsOf(device, args[0])[64]], [5, 1]);
  });
});

test.run();
