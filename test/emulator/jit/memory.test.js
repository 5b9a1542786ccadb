import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { RULES } from "#isa/finding.js";
import { PRIVATE_APERTURE, SHARED_APERTURE } from "#isa/semantics/operation.js";
import { execute } from "../../support/execute.js";
import { picker } from "../../support/picker.js";

const RUNS = Number(process.env.AGREEMENT_RUNS ?? 60);
const BYTES = 2048;
const SCRATCH_BYTES = 64;
const DATA = [8, 9, 10, 11];
const WIDTHS = [
  ["u8", "b8", 1],
  ["i16", "b16", 2],
  ["b32", "b32", 4],
  ["b64", "b64", 8],
  ["b96", "b96", 12],
  ["b128", "b128", 16],
];

/** Byte offsets by lane, for an access of `bytes`. The last two leave the memory. */
const PATTERNS = [
  (bytes) => (lane) => lane * bytes,
  (bytes) => (lane) => 1 + lane * bytes,
  () => () => 16,
  () => (lane) => (lane >> 4) * 64,
  (bytes) => (lane) => (lane & 7) * bytes,
  (_, pick) => () => 4 * pick(200),
  (_, pick) => () => pick(40),
  (bytes) => (lane) => BYTES - 64 + lane * bytes,
  (_, pick) => () => pick(2 ** 32),
];

/** v0 is an offset, and v[2:3] a flat address. */
const SPACES = [
  { name: "global", prefix: "global", address: "v0", base: ", s[4:5]" },
  { name: "global", prefix: "global", address: "v[2:3]", base: ", off" },
  { name: "lds", prefix: "ds", address: "v0", base: "" },
  { name: "scratch", prefix: "scratch", address: "v0", base: ", off" },
  { name: "scratch", prefix: "scratch", address: "off", base: ", s6" },
  ...["global", "lds", "scratch"].map((name) => ({ name, prefix: "flat", address: "v[2:3]", base: "" })),
];

function randomAccess(pick, { prefix, address, base }, [loadType, storeType, bytes]) {
  const data = bytes > 4 ? `v[8:${7 + bytes / 4}]` : "v8";
  const offset = ` offset:${4 * pick(3)}`;
  const kind = pick(prefix === "scratch" ? 2 : 3);
  if (kind === 0) return `${prefix}_load_${loadType} ${data}, ${address}${base}${offset}`;
  if (kind === 1) return `${prefix}_store_${storeType} ${address}, ${data}${base}${offset}`;
  return prefix === "ds"
    ? `ds_add_rtn_u32 v9, v0, v8${offset}`
    : `${prefix}_atomic_add_u32 v9, ${address}, v8${base}${offset} glc`;
}

function randomCase(pick) {
  const waveSize = pick(2) ? 32 : 64;
  const [space, width] = [SPACES[pick(SPACES.length)], WIDTHS[pick(WIDTHS.length)]];
  const offsetOf = PATTERNS[pick(PATTERNS.length)](width[2], pick);
  const offsets = Array.from(
    { length: waveSize },
    (_, lane) => offsetOf(lane) % (space.name === "scratch" ? SCRATCH_BYTES : 2 ** 32),
  );
  const randomWords = (length) => Array.from({ length }, () => pick(2 ** 32));
  const data = Object.fromEntries(DATA.map((register) => [register, randomWords(waveSize)]));
  const apertures = { lds: SHARED_APERTURE * 2 ** 32, scratch: PRIVATE_APERTURE * 2 ** 32 };
  const addresses = (addressOf) => offsets.map((offset) => (apertures[space.name] ?? addressOf("memory")) + offset);
  const high = (address) => Math.floor(address / 2 ** 32);
  return {
    waveSize,
    code: [0, 1, 2].flatMap(() => [randomAccess(pick, space, width), "s_waitcnt vmcnt(0) lgkmcnt(0)"]),
    scalars: (addressOf) => ({ 4: addressOf("memory"), 5: high(addressOf("memory")), 6: offsets[0] }),
    vectors: (addressOf) => ({ ...data, 0: offsets, 2: addresses(addressOf), 3: addresses(addressOf).map(high) }),
    exec: BigInt.asUintN(waveSize, pick(3) ? -1n : BigInt(pick(2 ** 32)) << BigInt(pick(33))),
    buffers: { memory: Uint32Array.from(randomWords(BYTES / 4)) },
    lds: new Uint8Array(Uint32Array.from(randomWords(BYTES / 4)).buffer),
    scratchBytes: SCRATCH_BYTES,
    // LDS and scratch start unwritten, which only the last set of checks minds.
    ...[
      { checks: [] },
      { checks: ["out-of-bounds", "lds-race", "global-race", "missing-wait"] },
      { checks: RULES, hints: { tracesValues: true } },
    ][pick(3)],
  };
}

async function outcomeOn(engine, testCase) {
  const { vector, buffer, lds, findings } = await execute({ ...testCase, engine });
  return { data: DATA.map(vector), memory: buffer("memory"), lds, findings };
}

test("both engines give the same data and findings for random accesses, wild ones too", async () => {
  const property = fc.asyncProperty(fc.noShrink(fc.noBias(fc.integer())), async (seed) => {
    const testCase = randomCase(picker(seed));
    assert.equal(await outcomeOn("jit", testCase), await outcomeOn("interpreter", testCase), testCase.code.join("\n"));
  });
  await fc.assert(property, { seed: 7, numRuns: RUNS, includeErrorInReport: true });
});

test.run();
