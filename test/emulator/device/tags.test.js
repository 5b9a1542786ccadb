// Race tags are never cleared between launches. Old ones must neither raise an alarm nor hide a race.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { HEAP_BYTES } from "#emulator/state/heap.js";
import { attemptsOn, programOf, rulesOf, withDevice, wordsOf } from "./support.js";

const ENGINES = [{ engine: "interpreter" }, { engine: "jit", jitMode: "eager" }];
const ITEM = "v_lshl_add_u32 v2, s12, 5, v0\nv_lshlrev_b32 v2, 2, v2";
const LOAD_SHARED = "global_load_b32 v3, v1, s[8:9]\ns_waitcnt vmcnt(0)";
const STORE_OWN = `${ITEM}\nglobal_store_b32 v2, v0, s[8:9]`;
const STORE_SHARED = "v_mov_b32 v3, s12\nglobal_store_b32 v1, v3, s[8:9]";

async function launcherOn(device, words = 32 * 8) {
  const buffer = device.allocate(new Uint32Array(words));
  const kernels = new Map();
  const launch = async (code, groups, groupSize = 32) => {
    if (!kernels.has(code)) kernels.set(code, await device.load(await programOf(code)));
    const result = await device.launch(kernels.get(code), { groups, groupSize, args: [buffer, buffer] });
    assert.is(result.error?.message, undefined);
    return rulesOf(result);
  };
  return { buffer, launch };
}

for (const options of ENGINES) {
  test(`${options.engine}: what groups shared in one launch is free to write in the next`, () =>
    withDevice({ ...options, threads: 1 }, async (device) => {
      const { launch } = await launcherOn(device);
      const readThenWriteElsewhere = `${LOAD_SHARED}\n${ITEM}\nglobal_store_b32 v2, v3, s[8:9] offset:512`;
      for (const code of [STORE_OWN, readThenWriteElsewhere, STORE_OWN, readThenWriteElsewhere])
        assert.equal(await launch(code, 4), []);
      assert.is(attemptsOn(device), 4);
    }));

  test(`${options.engine}: a race is found after clean launches, and a clean launch after a race`, () =>
    withDevice({ ...options, threads: 1 }, async (device) => {
      const { launch } = await launcherOn(device);
      for (let round = 0; round < 3; round++) {
        assert.equal(await launch(STORE_OWN, 8), []);
        assert.equal(await launch(STORE_SHARED, 2), ["global-race"]);
      }
      assert.is(attemptsOn(device), 3 * (1 + 2));
    }));

  test(`${options.engine}: a group that passes data through 300 barriers needs more epochs only once`, () =>
    withDevice({ ...options, threads: 1 }, async (device) => {
      const { buffer, launch } = await launcherOn(device, 64);
      // In each trip the two waves trade places, and add one to what they find.
      const code = `
        s_mov_b32 s13, 300
      trip:
        v_xor_b32 v1, 128, v1
        global_load_b32 v3, v1, s[8:9]
        s_waitcnt vmcnt(0)
        v_add_nc_u32 v3, 1, v3
        global_store_b32 v1, v3, s[8:9]
        s_waitcnt_vscnt null, 0
        s_barrier
        buffer_gl0_inv
        s_add_i32 s13, s13, -1
        s_cmp_lg_u32 s13, 0
        s_cbranch_scc1 trip`;
      // Each of these launches starts a new generation of tags.
      for (let round = 0; round < 3; round++) assert.equal(await launch(code, 1, 64), []);
      assert.is(attemptsOn(device), 4);
      assert.equal([...wordsOf(device, buffer)], new Array(64).fill(900));
      assert.equal(await launch(STORE_SHARED, 2), ["global-race"]);
    }));

  test(`${options.engine}: a buffer that only a late group writes has its race found`, () =>
    withDevice({ ...options, threads: 1 }, async (device) => {
      const { launch } = await launcherOn(device);
      const code = `s_cmp_eq_u32 s12, 0\ns_cbranch_scc1 done\n${LOAD_SHARED}
        s_cmp_eq_u32 s12, 5\ns_cbranch_scc0 done\n${STORE_SHARED}\ndone:`;
      for (let round = 0; round < 2; round++) assert.equal(await launch(code, 6), ["global-race"]);
    }));
}

test("a buffer too large for tags can be read, and one that must have them is refused by name", () =>
  withDevice({ threads: 1 }, async (device) => {
    const large = device.allocate(Math.floor(0.4 * HEAP_BYTES), "large");
    // Its bytes are unset, and a shadow for that would touch them all.
    device.emulator.memory.shadows.reset(device.emulator.memory.regions.all.at(-1), false);
    const out = device.allocate(new Uint32Array(64));
    const copy = await device.load(await programOf(`${LOAD_SHARED}\n${ITEM}\nglobal_store_b32 v2, v3, s[10:11]`));
    for (let round = 0; round < 3; round++) {
      const { finished, findings } = await device.launch(copy, { groups: 2, groupSize: 32, args: [large, out] });
      assert.equal([finished, findings], [true, []]);
    }
    assert.is(attemptsOn(device), 4);
    const { error } = await device.launch(copy, { groups: 2, groupSize: 32, args: [out, large] });
    assert.is(error.kind, "limit");
    assert.match(error.message, /records of large would take 1639 MiB more, and the limit .* is 4 GiB/);
  }));

test.run();
