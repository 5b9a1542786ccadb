// What is translated once must be right for every later launch, and on every thread.
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load } from "#api/index.js";
import { ModuleBuilder } from "#emulator/wasm/module.js";
import { fixture } from "../../api/support.js";
import { programOf, withDevice, wordsOf } from "./support.js";

/** The bytes of every trace and access function that the main thread builds during some work. */
async function modulesBuiltBy(work) {
  const { encode } = ModuleBuilder.prototype;
  const modules = [];
  ModuleBuilder.prototype.encode = function (code, name) {
    const bytes = encode.call(this, code, name);
    if (/^(trace|global|lds|scalar load)/.test(name)) modules.push(Buffer.from(bytes).toString("hex"));
    return bytes;
  };
  await work().finally(() => Object.assign(ModuleBuilder.prototype, { encode }));
  return modules;
}

const iota = (length) => Uint32Array.from({ length }, (_, index) => index);

test("one kernel serves any grid, group size, amount of LDS and buffer", async () => {
  const program = await load(fixture("kernels.o"));
  await withDevice({ threads: 1 }, async (device) => {
    const reverse = await device.load(program, "reverse");
    const add = await device.load(program, "add");
    const shapes = fc.tuple(fc.integer({ min: 1, max: 256 }), fc.integer({ min: 1, max: 40 }));
    const property = fc.asyncProperty(shapes, async ([groupSize, groups]) => {
      const data = device.allocate(iota(groupSize * groups));
      await device.launch(add, { groups, groupSize, args: [data, { u32: groups }] });
      await device.launch(reverse, { groups: 1, groupSize, args: [data, { lds: 4 * groupSize }] });
      const expected = iota(groupSize * groups).map((index) => index + groups);
      expected.subarray(0, groupSize).reverse();
      assert.equal([...wordsOf(device, data)], [...expected]);
      device.free(data);
    });
    await fc.assert(property, { seed: 14, numRuns: 150 });
    assert.equal(device.findings, []);
    const { findings } = await device.launch(reverse, {
      groups: 1,
      groupSize: 64,
      args: [device.allocate(iota(64)), { lds: 252 }],
    });
    assert.is(findings[0].kind, "outside-lds");
  });
});

test("groups find their ids in grids of changing shape", async () => {
  const code = `
    s_mul_i32 s13, s4, 16
    s_add_i32 s13, s13, s3
    s_mul_i32 s13, s13, 16
    s_add_i32 s13, s13, s12
    v_lshlrev_b32 v2, 2, s13
    v_mov_b32 v3, 1
    global_atomic_add_u32 v2, v3, s[8:9]`;
  const program = await programOf(code, { system_sgpr_workgroup_id_y: 1, system_sgpr_workgroup_id_z: 1 });
  await withDevice({ threads: 1 }, async (device) => {
    const kernel = await device.load(program);
    for (const groups of [
      [16, 16, 2],
      [3, 5, 16],
      [7, 1, 9],
      [1, 13, 11],
    ]) {
      const counts = device.allocate(new Uint32Array(4096));
      await device.launch(kernel, { groups, groupSize: 64, args: [counts, counts] });
      const isInGrid = (at) => at % 16 < groups[0] && (at >> 4) % 16 < groups[1] && at >> 8 < groups[2];
      assert.equal(
        [...wordsOf(device, counts)],
        [...iota(4096)].map((at) => (isInGrid(at) ? 64 : 0)),
      );
    }
  });
});

async function launchSaxpy(device, kernel, groups) {
  const [x, y] = [1, 2].map((value) => device.allocate(new Float32Array(256 * groups).fill(value)));
  const result = await device.launch(kernel, {
    groups,
    groupSize: 256,
    args: [{ f32: 3 }, x, y, { u32: 256 * groups }],
  });
  assert.ok(new Float32Array(wordsOf(device, y).buffer).every((value) => value === 5));
  assert.equal(result.findings, []);
  device.free(x);
  device.free(y);
  return result;
}

const loadSaxpy = async (device) => device.load(await load(readFileSync("programs/kernels/saxpy-gfx1100.hsaco")));

test("later launches translate nothing", () =>
  withDevice({ threads: 1 }, async (device) => {
    const kernel = await loadSaxpy(device);
    assert.ok((await modulesBuiltBy(() => launchSaxpy(device, kernel, 64))).length > 0);
    for (const groups of [1, 17, 300])
      assert.equal(await modulesBuiltBy(() => launchSaxpy(device, kernel, groups)), []);
  }));

test("translated code holds no heap address, so V8 compiles it once for all threads", async () => {
  const modulesAfter = (otherBytes) =>
    withDevice({ threads: 1 }, async (device) => {
      const kernel = await loadSaxpy(device);
      device.allocate(otherBytes);
      return modulesBuiltBy(() => launchSaxpy(device, kernel, 64));
    });
  assert.equal(await modulesAfter(123456), await modulesAfter(4));
});

test("the same workers serve one launch after another, while buffers come and go", () =>
  withDevice({ threads: 2 }, async (device) => {
    const kernel = await loadSaxpy(device);
    // When a worker first joins depends on the machine.
    for (let shared = 0, groups = 1000; shared < 5; groups = 1000 + ((groups + 137) % 1000))
      if ((await launchSaxpy(device, kernel, groups)).stats.threads === 2) shared++;
    assert.is(device.emulator.crew.members.length, 1);
  }));

test.run();
