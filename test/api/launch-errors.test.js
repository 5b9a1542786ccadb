import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { SCHEMA_FILE, schemaText } from "../../tools/launch-schema.js";
import { assertRejects, runKernels } from "./support.js";

const BUFFER = { buffer: { dtype: "u32", count: 4 } };
const GOOD = { kernel: "add", groups: [1], groupSize: [4], args: [BUFFER, { u32: 1 }] };
const first = (argument) => ({ args: [argument, { u32: 1 }] });
const second = (argument) => ({ args: [BUFFER, argument] });
const described = (keys) => first({ buffer: { dtype: "u32", count: 4, ...keys } });

const named = (keys) => ({ buffers: { x: { ...BUFFER, ...keys } } });
const marks = (count, fill = 0) => ({ dtype: "u8", count, fill });

const MISTAKES = [
  [{ group_size: 4 }, /group_size: unknown key "group_size"; did you mean "groupSize"\?/],
  [described({ fil: 1 }), /args\[0\]\.buffer\.fil: .*did you mean "fill"/],
  [described({ dtype: "float" }), /unknown dtype "float"; choose from i8/],
  [described({ fill: "randon" }), /did you mean "random"/],
  [described({ fill: 0.5 }), /0.5 is not a whole number/],
  [described({ min: 1 }), /need "fill": "random"/],
  [described({ count: -1 }), /count: must be at least 0/],
  [{ groups: [1, 1, 1, 1] }, /groups: the length of this list must be at most 3/],
  [{ groups: "1" }, /groups: must be a list/],
  [{ groupSize: undefined }, /groupSize: is missing/],
  [{ groupSize: [32, 32] }, /at most 256 work-items in a group, not 1024/],
  [{ workItems: 4 }, /cannot stand beside "groups"/],
  [{ kernel: "ad" }, /no kernel named ad;/],
  [{ args: [BUFFER] }, /add takes 2 arguments \(uint\*, uint\), not 1/],
  [second({ u64: 1 }), /args\[1\]: add takes "uint" here: that has 4 bytes, and this has 8/],
  [second({ f32: 1 }), /this is f32; write "u32"/],
  [second({ u32: 2 ** 32 }), /does not fit in u32/],
  [second({ u32: 1, f32: 1 }), /cannot stand beside/],
  [second({}), /needs one of the keys/],
  [second({ bytes: "0x01" }), /two hexadecimal digits/],
  [second({ lds: 4 }), /this is an LDS pointer/],
  [first({ pointer: "dta" }), /unknown buffer "dta"; did you mean "data"/, { buffers: { data: BUFFER } }],
  [first({ buffer: "absent.npy" }), /args\[0\]\.buffer: cannot read absent.npy/],
  [first({ ...BUFFER, expect: [1, 2, 3, 4, 5] }), /has 5 u32 values, but the buffer holds 4/],
  [first({ ...BUFFER, expect: [] }), /is empty/],
  [first({ ...BUFFER, rtol: 1 }), /need an "expect"/],
  [first({ ...BUFFER, pointers: [{ at: 12, to: "arg0" }] }), /does not fit in 16 bytes/],
  [{ globals: { tabel: {} } }, /unknown device global "tabel"; did you mean "table"/],
  [
    named({ address: "0x1000" }),
    /buffers\.x\.address: x cannot lie there; it can lie at 0x200400100000, 0x200600100000/,
  ],
  [named({ address: "0x200000100000" }), /x cannot lie there; it can lie at/],
  [named({ address: "0x200400100004" }), /the nearest address that it can have is 0x200400100000/],
  [named({ address: "here" }), /buffers\.x\.address: .*here/],
  [{ ...named({ address: "0x200400100000" }), loadedAt: "0x200400100000" }, /the code object lies there already/],
  [{ loadedAt: 0 }, /loadedAt: the code object cannot lie there/],
  [first({ ...BUFFER, address: "0x200400100000" }), /args\[0\]\.address: unknown key/],
  [{ globals: { table: { freed: true } } }, /globals\.table\.freed: unknown key/],
  [named({ freed: true, expect: [1] }), /buffers\.x\.expect: cannot stand beside "freed"/],
  [named({ unsetBits: marks(4) }), /buffers\.x\.unsetBits: has 4 bytes, but x has 16/],
  [named({ unsetBits: marks(16, "unset") }), /unsetBits: needs values/],
  [named({ buffer: marks(16, "unset"), unsetBits: marks(16) }), /cannot stand beside "fill": "unset"/],
  [named({ unsetBits: { struct: [{ pointer: "x" }, { u64: 0 }] } }), /unsetBits: cannot hold pointers/],
  [{ dynamicLds: 70000 }, /70000 bytes of LDS, and gfx1100 has 65536/],
  [{ registers: { "s[0:1]": { u32: 1 } } }, /names 2 registers, but the value fills 1/],
  [{ registers: { s0: { builtIn: "workItemIdX" } } }, /differs between lanes/],
  [{ launches: [{}, { args: [] }] }, /launches\[1\]\.args: add takes 2/],
];
for (const [change, message, more] of MISTAKES) {
  test(`${JSON.stringify(change)} is refused`, () =>
    assertRejects(runKernels({ ...GOOD, ...change, ...more }), message));
}

const TEXTS = [
  ["", /^launch.json:1:1: value expected/],
  ["[]", /must be an object/],
  ['{\n"groups": [1]\n"args": []}', /^launch.json:3:1: comma expected/],
  ["{\0}\0", /^launch.json: this is not UTF-8 text/],
  ["{\nkernel: 1}", /^launch.json:2:1: .*double quotes/],
  ['{"groups": 1,\r\n"groups": 2}', /^launch.json:2: key "groups" is repeated/],
  ['{"args": [\n{"u32": 1},\n{"f23": 1}]}', /^launch.json:3: args\[1\]\.f23: unknown key/],
];
for (const [text, message] of TEXTS) {
  test(`the text ${JSON.stringify(text)} is refused with its place`, () => assertRejects(runKernels(text), message));
}

const EXCESSES = [
  ["a huge buffer", { ...GOOD, ...described({ count: 2 ** 40 }) }, /limit for all together is 1.5 GiB/],
  ["a huge grid", { ...GOOD, groups: [65536, 65536] }, /choose some with --groups/],
  ["a grid that no packet can hold", { ...GOOD, groups: 2 ** 31 }, /at most 4294967295 work-items/],
  ["a huge stack", { ...GOOD, dynamicStack: 2 ** 30 }, /dynamicStack: the limit/],
  ["deep nesting", "[".repeat(100_000), /nested more than 64 deep/],
];
for (const [name, launch, message] of EXCESSES) {
  test(`${name} is refused as past a limit`, () => assertRejects(runKernels(launch), message, "limit"));
}

test("a misspelt rule and a group outside the grid are refused", async () => {
  await assertRejects(runKernels(GOOD, { checks: ["missing-waits"] }), /did you mean "missing-wait"/);
  await assertRejects(runKernels(GOOD, { groups: [1] }), /work-group 1 is outside the grid/);
});

test("the JSON Schema is current: node tools/launch-schema.js", () => {
  assert.is(readFileSync(SCHEMA_FILE, "utf8"), schemaText());
});

test("the JSON Schema takes launch files, and refuses a misspelt key or a wrong type", () => {
  const isValid = new Ajv({ strict: false }).compile(JSON.parse(schemaText()));
  const sample = JSON.parse(readFileSync("programs/shaders/gather.json", "utf8"));
  assert.equal(
    [GOOD, sample, { ...GOOD, grups: 1 }, { ...GOOD, ...first({ buffer: 5 }) }].map((launch) => isValid(launch)),
    [true, true, false, false],
  );
});

test.run();
