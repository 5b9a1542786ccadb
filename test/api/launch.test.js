import { test } from "uvu";
import * as assert from "uvu/assert";
import { describe, load, run } from "#api/index.js";
import { assertClean, fixture, runKernels } from "./support.js";

const u32s = (...values) => ({ dtype: "u32", values });
const zeros = (count, dtype = "u32") => ({ dtype, count });
const named = (expect) => ({ data: { buffer: u32s(1, 2, 3, 4), expect } });

const LAUNCHES = {
  "typed arrays stand for files": {
    kernel: "scale",
    args: [{ buffer: Float32Array.of(1, 2), expect: Float32Array.of(2.5, 5) }, { f32: 2.5 }],
  },
  "a wider expected array is converted": {
    kernel: "copy",
    groupSize: 6,
    args: [{ buffer: zeros(6), expect: "npy/long.npy" }, { buffer: "npy\\fortran.npy" }],
  },
  "64-bit integers keep every bit": {
    kernel: "wide",
    groupSize: 1,
    args: [{ buffer: zeros(2, "i64"), expect: [-3, "-9007199254740993"] }, { i8: -3 }, { i64: -9007199254740993n }],
  },
  "a pointer reaches into a named buffer": {
    kernel: "add",
    buffers: named([1, 12, 13, 4]),
    args: [{ pointer: "data", offset: 4 }, { u32: "0xa" }],
  },
  "a struct holds a pointer at its natural alignment": {
    kernel: "add_view",
    buffers: named([6, 7, 3, 4]),
    args: [{ struct: [{ u32: 5 }, { pointer: "data" }] }],
  },
  "raw bytes hold a pointer": {
    kernel: "add_view",
    buffers: named([1, 2, 8, 9]),
    args: [{ bytes: "05000000 00000000 0000000000000000", pointers: [{ at: 8, to: "data", offset: 8 }] }],
  },
  "a buffer holds a pointer to another": {
    kernel: "add_through",
    buffers: named([2, 3, 3, 4]),
    args: [{ buffer: zeros(2, "u64"), pointers: [{ at: 8, to: "data" }] }],
  },
  "an argument block stands for all arguments": {
    kernel: "add",
    buffers: named([8, 9, 3, 4]),
    argumentBlock: { bytes: "0000000000000000 07000000", pointers: [{ at: 0, to: "data" }] },
  },
  "launches run in turn on shared buffers": {
    buffers: named([11, 12, 3, 4]),
    launches: [
      { kernel: "add", args: [{ pointer: "data" }, { u32: 10 }] },
      { kernel: "copy", groupSize: 4, args: [{ buffer: zeros(4), expect: [11, 12, 3, 4] }, { pointer: "data" }] },
    ],
  },
  "a device global is set in part, and compared": {
    kernel: "swap_table",
    globals: { table: { buffer: u32s(7), expect: [8, 21, 30, 40] } },
    args: [{ buffer: zeros(2), expect: [7, 20] }],
  },
  "the last group may be partial": {
    kernel: "sizes",
    workItems: 5,
    args: [{ buffer: zeros(6), expect: [2, 2, 2, 2, 1, 0] }],
  },
  "a __local pointer gets its LDS": {
    kernel: "reverse",
    args: [{ buffer: u32s(1, 2), expect: [2, 1] }, { lds: 8 }],
  },
};
for (const [behaviour, launch] of Object.entries(LAUNCHES)) {
  test(behaviour, async () => assertClean(await runKernels({ groupSize: 2, ...launch })));
}

test("a file with a byte-order mark, CRLF, comments and trailing commas is read, long integers too", async () => {
  const lines = [
    '\uFEFF{ "kernel": "wide", "groupSize": [1], // one work-item',
    '\t"args": [{ "buffer": { "dtype": "i64", "count": 2, }, "expect": [1, "9007199254740993"] },',
    '\t/* values */ { "i8": 1 }, { "i64": 9007199254740993 },], }',
  ];
  assertClean(await runKernels(Buffer.from(lines.join("\r\n"))));
});

test("infinity may be written as Python writes it", async () => {
  const data = '{ "buffer": { "dtype": "f32", "values": [2] }, "expect": [-Infinity] }';
  assertClean(await runKernels(`{ "kernel": "scale", "groupSize": 1, "args": [${data}, { "f32": -Infinity }] }`));
});

test("buffers come back as typed arrays with their shape, and the input is left alone", async () => {
  const input = Uint32Array.of(1, 2);
  const args = [{ buffer: "npy/version1.npy" }, { buffer: input }];
  const { buffers } = await runKernels({ kernel: "copy", groupSize: 2, args: args.toReversed() });
  assert.equal([buffers.arg1.dtype, buffers.arg1.shape], ["u32", [2, 3]]);
  const added = await runKernels({ kernel: "add", groupSize: 2, args: [args[1], { u32: 1 }] });
  assert.equal(
    [[...added.buffers.arg0.data], [...input]],
    [
      [2, 3],
      [1, 2],
    ],
  );
});

test("a failed expectation names its argument", async () => {
  const args = [{ buffer: u32s(1), expect: [5] }, { u32: 1 }];
  const [{ arg, passed, mismatch }] = (await runKernels({ kernel: "add", groupSize: 1, args })).expectations;
  assert.equal([arg, passed, mismatch.worst.actual], [0, false, "2"]);
});

test("only the chosen groups of a huge grid run, and only what they change is compared", async () => {
  const args = [{ buffer: zeros(4), expect: [1, 1, 1, 1] }, { u32: 1 }];
  const result = await runKernels({ kernel: "add", groups: 2 ** 30, groupSize: 1, args }, { groups: [3, [1, 0, 0]] });
  assertClean(result);
  assert.equal([[...result.buffers.arg0.data], result.expectations[0].compared], [[0, 1, 0, 1], 2]);
});

test("copying the contents of an unset buffer to where they are compared is a finding", async () => {
  const args = [{ buffer: zeros(1), expect: [0] }, { buffer: { ...zeros(1), fill: "unset" } }];
  const { findings } = await runKernels({ kernel: "copy", groupSize: 1, args });
  assert.equal(
    findings.map(({ rule }) => rule),
    ["uninitialized"],
  );
});

test("an endless loop ends with a limit, and nothing is compared", async () => {
  const launch = { kernel: "spin", groupSize: 1, args: [{ buffer: zeros(1), expect: [0] }] };
  const { error, finished, expectations } = await runKernels(launch, { maxInstructions: 1000, checks: "none" });
  assert.equal([error.kind, finished, expectations], ["limit", false, []]);
});

test("a guessed launch says which rules were off and how much ran", async () => {
  const { guess, findings } = await runKernels(undefined, { kernel: "reverse" });
  assert.equal(findings, []);
  assert.ok(guess.rulesOff.includes("out-of-bounds") && !guess.rulesOff.includes("missing-wait"));
  assert.is(guess.coverage.executed, guess.coverage.total);
});

test("a guessed launch finds a missing wait in assembly that has no metadata", async () => {
  const { findings, guess } = await run(await load(fixture("missing-wait.s"), { name: "k.s" }));
  assert.equal(
    findings.map(({ rule, at }) => [rule, at.file, at.line]),
    [["missing-wait", "k.s", 11]],
  );
  assert.equal(guess.coverage, { executed: 8, total: 8 });
});

test("Triton's metadata gives the group size and the trailing scratch pointer", async () => {
  const triton = { num_warps: 2, shared: 0, global_scratch_size: 256 };
  const { stats, buffers } = await runKernels(
    { kernel: "copy", args: [{ buffer: zeros(64) }] },
    { triton, checks: "none" },
  );
  assert.equal([stats.waves, buffers.arg1.data.length], [2, 256]);
});

test("describe lists a kernel's arguments and the device globals", async () => {
  const [{ target, kernels, globals }] = describe(await load(fixture("kernels.o")), "scale");
  assert.equal([target, kernels[0].args.map(({ typeName }) => typeName)], ["gfx1100", ["float*", "float"]]);
  assert.equal(globals, [{ name: "table", size: 16 }]);
});

test.run();
