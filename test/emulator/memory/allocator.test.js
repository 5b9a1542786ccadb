import * as fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Memory } from "#emulator/memory/memory.js";
import { HEAP_BYTES } from "#emulator/state/heap.js";

const step = fc.oneof(fc.record({ allocates: fc.nat(70_000) }), fc.record({ frees: fc.nat() }));

test("blocks start as zeros and never overlap, and the heap is whole again once all are free", () => {
  const property = fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
    const memory = Memory.open();
    const { allocator, heap } = memory;
    const blocks = [];
    const free = (index) => {
      const [{ address, size, mark }] = blocks.splice(index, 1);
      assert.ok(heap.bytes.subarray(address, address + size).every((byte) => byte === mark));
      allocator.free(address);
    };
    const first = allocator.allocate(1, "a test");
    allocator.free(first);
    for (const [index, { allocates: size, frees }] of steps.entries()) {
      if (size === undefined && blocks.length > 0) free(frees % blocks.length);
      if (size === undefined) continue;
      const address = allocator.allocate(size, "a test");
      assert.ok(heap.bytes.subarray(address, address + size).every((byte) => byte === 0));
      heap.bytes.fill(1 + index, address, address + size);
      blocks.push({ address, size, mark: 1 + index });
    }
    while (blocks.length > 0) free(0);
    assert.is(allocator.allocate(allocator.touchedBytes, "a test"), first);
    memory.close();
  });
  fc.assert(property, { seed: 14, numRuns: 25 });
});

test("a block that does not fit is refused, and changes nothing", () => {
  const memory = Memory.open();
  assert.throws(() => memory.allocator.allocate(HEAP_BYTES, "the test"), /the test would take 4096 MiB more/);
  assert.ok(memory.allocator.allocate(1, "a test") < 2 ** 24);
  memory.close();
});

test("an address is not given out again soon, and all lie where a Linux process maps nothing", () => {
  const memory = Memory.open();
  const addresses = Array.from({ length: 20_000 }, () => {
    const region = memory.allocate("brief", "buffer", 4);
    memory.free(region);
    return region.address;
  });
  assert.is(new Set(addresses.slice(0, 6000)).size, 6000);
  assert.ok(addresses.every((address) => address >= 0x2000 * 2 ** 32 && address < 0x5400 * 2 ** 32));
  memory.close();
});

test.run();
