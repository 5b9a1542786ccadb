import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import * as library from "#api/index.js";
import { programOf, rulesOf, withDevice, wordsOf } from "../emulator/device/support.js";
import { assertRejects, fixture } from "./support.js";

const { load, openDevice } = library;
const kernels = await load(fixture("kernels.o"), { name: "kernels.o" });
const ONE_GROUP = { groups: 1, groupSize: 4 };

test("the library exports what its page lists, and nothing else", () => {
  const names =
    "RULES WavesanError assemble compare describe disassemble fix lint load openDevice profile run runPasses";
  assert.equal(Object.keys(library).sort(), names.split(" "));
});

test("buffers last from launch to launch, and are named by handle or by name", () =>
  withDevice({}, async (device) => {
    const data = device.allocate(Uint32Array.of(1, 2, 3, 4), "data");
    const add = await device.load(kernels, "add");
    await device.launch(add, { ...ONE_GROUP, args: [data, { u32: 10 }] });
    await device.launch(add, { groups: 1, groupSize: 2, args: [{ pointer: "data", offset: 8 }, { u32: 100 }] });
    const result = await device.launch(add, { groups: 1, groupSize: 1, args: [{ u64: data.address }, { u32: 1000 }] });
    assert.equal([...wordsOf(device, data)], [1011, 12, 113, 114]);
    assert.equal([result.finished, result.error, result.stats.waves], [true, undefined, 1]);
  }));

test("kernels of one code object share its globals, and another device has its own", async () => {
  for (const _device of [1, 2]) {
    await withDevice({}, async (device) => {
      const [swap, add] = [await device.load(kernels, "swap_table"), await device.load(kernels, "add")];
      const out = device.allocate(16);
      await device.launch(add, { ...ONE_GROUP, args: [add.global("table"), { u32: 5 }] });
      await device.launch(swap, { ...ONE_GROUP, args: [out] });
      assert.equal([...wordsOf(device, out)], [15, 25, 35, 45]);
      assert.equal([...wordsOf(device, swap.global("table"))], [16, 26, 36, 46]);
    });
  }
});

test("a copy takes offsets, may overlap, and carries unset bytes with it", () =>
  withDevice({}, async (device) => {
    const [set, unset] = [device.allocate(Uint8Array.of(1, 2, 3, 4, 5, 6)), device.allocate(6)];
    assert.is(device.copy(set, set, { toOffset: 1, bytes: 3 }), 0);
    assert.is(device.copy(unset, set, { toOffset: 4, fromOffset: 2, bytes: 2 }), 0);
    assert.is(device.copy(set, unset, { fromOffset: 3 }), 1);
    const bytes = new Uint8Array(6);
    assert.is(device.copy(bytes, set), 1);
    assert.equal([...bytes], [0, 2, 3, 3, 5, 6]);
  }));

test("a new buffer is unset until something writes it", () =>
  withDevice({}, async (device) => {
    const [scale, data] = [await device.load(kernels, "scale"), device.allocate(16)];
    const launch = { ...ONE_GROUP, args: [data, { f32: 2 }] };
    assert.equal(rulesOf(await device.launch(scale, launch)), ["uninitialized"]);
    device.copy(data, new Float32Array(4));
    assert.equal(rulesOf(await device.launch(scale, launch)), []);
  }));

test("a pointer to a buffer that was freed hits nothing", () =>
  withDevice({}, async (device) => {
    const [add, old] = [await device.load(kernels, "add"), device.allocate(new Uint32Array(4))];
    device.free(old);
    const fresh = device.allocate(new Uint32Array(4));
    const { findings } = await device.launch(add, { ...ONE_GROUP, args: [{ u64: old.address }, { u32: 1 }] });
    assert.match(findings[0].message, /outside every buffer/);
    assert.equal([...wordsOf(device, fresh)], [0, 0, 0, 0]);
  }));

test("a fault that every launch meets is one finding of the device, which outlives it", async () => {
  const device = await openDevice();
  const kernel = await device.load(await programOf("global_load_b32 v3, v1, s[8:9]\nv_mov_b32 v4, v3"));
  const data = device.allocate(new Uint32Array(4));
  for (let launch = 0; launch < 3; launch++)
    assert.is((await device.launch(kernel, { ...ONE_GROUP, args: [data, data] })).findings[0].count, 1);
  device.close();
  assert.equal(
    device.findings.map(({ rule, count }) => [rule, count]),
    [["missing-wait", 3]],
  );
});

test("a device goes on after a launch that could not finish", () =>
  withDevice({}, async (device) => {
    const [spin, flag] = [await device.load(kernels, "spin"), device.allocate(new Uint32Array(1))];
    const launch = { ...ONE_GROUP, args: [flag] };
    const blocked = await device.launch(spin, launch);
    assert.equal([rulesOf(blocked), blocked.finished, blocked.error.kind], [["deadlock"], false, "limit"]);
    assert.is((await device.launch(spin, launch, { signal: AbortSignal.abort() })).error.message, "interrupted");
    device.copy(flag, Uint32Array.of(99));
    assert.is((await device.launch(spin, launch)).finished, true);
  }));

test("a shader gets descriptors of the device's buffers", () =>
  withDevice({}, async (device) => {
    const gather = await device.load(await load(readFileSync("programs/shaders/gather-gfx1200.o")));
    device.allocate(Float32Array.of(0.5, 1.5), "table");
    const [indices, out] = [device.allocate(Uint32Array.of(1, 0)), device.allocate(8)];
    const descriptorOf = ({ address, size }) => [address, BigInt(size) | (0x31016facn << 32n)];
    device.allocate(BigUint64Array.from([indices, out].flatMap(descriptorOf)), "descriptors");
    const registers = {
      "s[0:3]": { descriptor: "table" },
      "s[4:5]": { pointer: "descriptors" },
      v0: { builtIn: "packedWorkItemId" },
    };
    assert.equal(rulesOf(await device.launch(gather, { groupSize: 2, registers })), []);
    assert.equal([...new Float32Array(wordsOf(device, out).buffer)], [1.5, 0.5]);
  }));

const MISTAKES = [
  [(device) => device.allocate(-1), /the size of buffer1 must be a whole number/],
  [(device) => device.allocate([1, 2]), /the size of buffer1 must be a whole number/],
  [(device) => device.allocate(4, "data"), /already a buffer called "data"/],
  [(device) => device.allocate(2 ** 31), /the limit for one buffer is 2 GiB/, "limit"],
  [(device, data) => device.copy(data, new Uint8Array(17)), /17 bytes at offset 0 is outside data, which has 16/],
  [(device, data) => device.copy(new Uint8Array(3), data), /outside the array/],
  [(device, data) => [device.free(data), device.free(data)], /data is not a buffer of this device, or has been freed/],
  [(device, _, add) => device.free(add.global("table")), /device global, which cannot be freed/],
  [(_device, _, add) => add.global("tabel"), /kernels.o has no device global tabel/],
  [(device) => device.load(kernels, "ad"), /no kernel/],
  [(device) => device.launch({ name: "add" }, {}), /not a kernel that this device has loaded/],
  [(device, data, add) => device.launch(add, { ...ONE_GROUP, args: [data] }), /add takes 2 arguments/],
  [
    (device, _, add) => device.launch(add, { ...ONE_GROUP, args: [{ pointer: "dta" }, { u32: 1 }] }),
    /did you mean "data"/,
  ],
  [(device, _, add) => device.launch(add, { ...ONE_GROUP, launches: [{}] }), /unknown key "launches"/],
  [
    (device, _, add) => device.launch(add, { ...ONE_GROUP, args: [{ buffer: new Uint32Array(4) }, { u32: 1 }] }),
    /args\[0\].*allocate it on the device/,
  ],
  [
    (device, _, add) => device.launch(add, { ...ONE_GROUP, args: [device.allocate(new Float64Array(4)), { u32: 1 }] }),
    /this array holds f64/,
  ],
  [(device, data) => [device.close(), device.free(data)], /the device has been closed/],
];

for (const [mistake, message, kind] of MISTAKES) {
  test(`a mistake is an error: ${message.source}`, () =>
    withDevice({}, async (device) => {
      const [data, add] = [device.allocate(new Uint32Array(4), "data"), await device.load(kernels, "add")];
      await assertRejects((async () => mistake(device, data, add))(), message, kind);
    }));
}

test("a call while a launch is under way is refused, and leaves the launch alone", () =>
  withDevice({}, async (device) => {
    const [data, add] = [device.allocate(new Uint32Array(4)), await device.load(kernels, "add")];
    const launch = device.launch(add, { ...ONE_GROUP, args: [data, { u32: 1 }] });
    assert.throws(() => device.free(data), /the device is busy/);
    await launch;
    assert.equal([...wordsOf(device, data)], [1, 1, 1, 1]);
  }));

test.run();
