import { test } from "uvu";
import * as assert from "uvu/assert";
import { assertClean, runKernels } from "./support.js";

const GRID = { groups: 1, groupSize: 4 };
const words = (...values) => ({ dtype: "u32", values });
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);

const PLACES = [
  ["a small buffer", "0x200400100000", 4],
  ["a buffer at the last address", "0xfffe00100000", 4],
  ["a buffer that straddles a multiple of 2^32", "0x2005ffff0000", 2 ** 15],
  ["a large buffer that stands for another code object", "0x200600100000", 2 ** 15],
];
for (const [what, address, count] of PLACES) {
  test(`raw bytes can point to ${what}`, async () => {
    const data = { address, buffer: { dtype: "u32", count, fill: "iota" }, expect: [1, 2, 3, 4] };
    const args = [{ buffer: { dtype: "u64", values: [0, address] } }];
    assertClean(await runKernels({ kernel: "add_through", ...GRID, buffers: { data }, args }));
  });
}

test("with some groups only, a buffer that raw bytes point to is compared only where they wrote", async () => {
  const address = "0x200400100000";
  const data = { address, buffer: words(0, 0, 0, 0), expect: [7, 7, 7, 7] };
  const launch = { kernel: "add", groups: 2, groupSize: 2, buffers: { data }, args: [{ u64: address }, { u32: 7 }] };
  const result = await runKernels(launch, { groups: [0] });
  assertClean(result);
  assert.is(result.notCompared[0].elements, 2);
});

test("globals work in a code object at a given address", async () => {
  const globals = { table: { buffer: words(1, 2, 3, 4), expect: [2, 3, 4, 5] } };
  const args = [{ buffer: words(0, 0, 0, 0), expect: [1, 2, 3, 4] }];
  assertClean(await runKernels({ kernel: "swap_table", ...GRID, loadedAt: "0x300000100000", globals, args }));
});

for (const address of [undefined, "0x2005c0000000"]) {
  test(`an access to a freed buffer ${address ? "at an address" : "with no address"} is a use after free`, async () => {
    const old = { address, buffer: { dtype: "u8", count: 2 ** 31 }, freed: true };
    const result = await runKernels({
      kernel: "add",
      ...GRID,
      buffers: { old },
      args: [{ pointer: "old" }, { u32: 1 }],
    });
    assert.equal([...new Set(rulesOf(result))], ["use-after-free"]);
    assert.match(result.findings[0].message, "goes to old, which has been freed");
    assert.equal(result.buffers, {});
  });
}

const UNSET = [
  ["a word that is read", words(0, 0, 0xffffffff, 0, 0), ["uninitialized"]],
  ["a word that is not", words(0, 0, 0, 0, 0xffffffff), []],
];
for (const [what, unsetBits, rules] of UNSET) {
  test(`unsetBits of ${what}`, async () => {
    const args = [{ buffer: words(1, 2, 3, 4, 5), unsetBits }, { u32: 1 }];
    const result = await runKernels({ kernel: "add", ...GRID, args });
    assert.equal(rulesOf(result), rules);
    assert.equal([...result.buffers.arg0.data], [2, 3, 4, 5, 5]);
  });
}

test("an element with unsetBits that nothing writes meets no expect", async () => {
  const data = { buffer: words(1, 2), unsetBits: words(0, 0xff), expect: [2, 2] };
  const { expectations } = await runKernels({ kernel: "add", groups: 1, groupSize: 1, args: [data, { u32: 1 }] });
  assert.equal(
    expectations[0].mismatch.first.map(({ index, actual }) => [index, actual]),
    [[1, "unset"]],
  );
});

test.run();
