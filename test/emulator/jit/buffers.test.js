// The JIT tests a buffer's range once for all lanes and dwords. The interpreter tests each by itself.
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { execute } from "../../support/execute.js";
import { range } from "../../support/lists.js";
import { picker } from "../../support/picker.js";

const RUNS = Number(process.env.AGREEMENT_RUNS ?? 40);
const BYTES = 4096;
const DATA = [8, 9, 10, 11];
/** The last dword of a raw buffer's descriptor, as LLVM and Triton write it. */
const TARGETS = [
  { target: "gfx942", waveSize: 64, flags: 0x27000 },
  { target: "gfx1030", waveSize: 32, flags: 0x31027000 },
  { target: "gfx1100", waveSize: 32, flags: 0x31027000 },
  { target: "gfx1100", waveSize: 64, flags: 0x31027000 },
];
const WIDTHS = [
  ["ubyte", "byte", 1],
  ["sshort", "short", 2],
  ["dword", "dword", 4],
  ["dwordx2", "dwordx2", 8],
  ["dwordx3", "dwordx3", 12],
  ["dwordx4", "dwordx4", 16],
];

const PATTERNS = [
  (bytes) => (lane) => lane * bytes,
  (bytes) => (lane) => (lane - 3) * bytes,
  () => (lane) => 4 * lane,
  (_, pick) => () => 4 * pick(300),
  // Triton masks a lane with this offset.
  (bytes, pick) => (lane) => (pick(4) ? lane * bytes : 2 ** 31),
  (_, pick) => () => pick(2 ** 32) & ~3,
];

function randomCase(pick) {
  const { target, waveSize, flags } = TARGETS[pick(TARGETS.length)];
  const [loadType, storeType, bytes] = WIDTHS[pick(WIDTHS.length)];
  const data = bytes > 4 ? `v[8:${7 + bytes / 4}]` : "v8";
  const access = () =>
    `buffer_${pick(2) ? `load_${loadType}` : `store_${storeType}`} ${data}, v0, s[4:7], s8 offen offset:${16 * pick(3)}`;
  const randomWords = (length) => range(length, () => pick(2 ** 32));
  const records = [BYTES / 2, 4 * pick(256), pick(256), 0][pick(4)];
  const soffset = 16 * pick(3);
  return {
    target,
    waveSize,
    code: range(3, () => [access(), "s_waitcnt vmcnt(0)"]).flat(),
    scalars: (addressOf) => {
      const base = addressOf("memory");
      return { 4: base, 5: Math.floor(base / 2 ** 32), 6: records, 7: flags, 8: soffset };
    },
    vectors: {
      ...Object.fromEntries(DATA.map((register) => [register, randomWords(waveSize)])),
      0: range(waveSize, PATTERNS[pick(PATTERNS.length)](bytes, pick)),
    },
    exec: BigInt.asUintN(waveSize, pick(3) ? -1n : BigInt(pick(2 ** 32)) << BigInt(pick(33))),
    buffers: { memory: Uint32Array.from(randomWords(BYTES / 4)) },
    checks: pick(2) ? [] : ["out-of-bounds", "missing-wait", "uninitialized"],
    hints: { tracesValues: pick(4) === 0 },
  };
}

/** gfx11 has the same instructions under new names. */
const renamed = (line) =>
  line
    .replace(/dword(x\d)?/, (_, times = "x1") => `b${32 * times[1]}`)
    .replace(/ubyte|sshort|byte|short/, (name) => ({ ubyte: "u8", sshort: "i16", byte: "b8", short: "b16" })[name]);

async function outcomeOn(engine, testCase) {
  const code = testCase.target === "gfx1100" ? testCase.code.map(renamed) : testCase.code;
  const { vector, buffer, findings } = await execute({ ...testCase, code, engine });
  return { data: DATA.map(vector), memory: buffer("memory"), findings };
}

test("both engines give the same data for buffer accesses in and out of range", async () => {
  const property = fc.asyncProperty(fc.noShrink(fc.noBias(fc.integer())), async (seed) => {
    const testCase = randomCase(picker(seed));
    assert.equal(await outcomeOn("jit", testCase), await outcomeOn("interpreter", testCase), testCase.code.join("\n"));
  });
  await fc.assert(property, { seed: 11, numRuns: RUNS, includeErrorInReport: true });
});

test.run();
