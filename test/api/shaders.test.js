import { readFileSync } from "node:fs";
import { test } from "uvu";
import { load, run } from "#api/index.js";
import { assertClean, fixture } from "./support.js";

const sequence = (length, valueAt) => Array.from({ length }, (_, index) => valueAt(index));

const CUTOFF = 3;
const UNTOUCHED = [-1, -1, -1, -1];
/** What ps_export leaves in MRT0 for a pixel whose attribute is u. */
const exported = (u, slope) => (u >= CUTOFF ? [u, slope, CUTOFF, 1] : UNTOUCHED);
const PIXEL_SGPRS = { s0: { f32: CUTOFF }, s1: { u32: 0 } };

const LAUNCHES = [
  [
    "cs_buffers",
    "reads descriptors from SGPRs and from a table, and drops stores past the bound",
    {
      groups: 2,
      groupSize: 64,
      buffers: {
        src: { buffer: { dtype: "f32", count: 128, fill: "iota" } },
        dst: { buffer: { dtype: "f32", count: 128 }, expect: sequence(128, (i) => (i < 100 ? i * 2.5 : 0)) },
        table: { buffer: { struct: [{ descriptor: "dst", records: 400 }] } },
      },
      registers: {
        "s[0:3]": { descriptor: "src" },
        "s[4:5]": { pointer: "table" },
        s6: { f32: 2.5 },
        s7: { builtIn: "groupIdX" },
        v0: { builtIn: "packedWorkItemId" },
      },
    },
  ],
  [
    "cs_chain",
    "chains to a function that calls another",
    {
      groupSize: 32,
      buffers: { dst: { buffer: { dtype: "u32", count: 32 }, expect: sequence(32, (t) => (t & 3) * 10 + t) } },
      registers: { "s[0:3]": { descriptor: "dst" }, v0: { builtIn: "packedWorkItemId" } },
    },
  ],
  [
    "ps_export",
    "shades a picture, which comes back in rows",
    {
      pixels: [16, 8],
      registers: { ...PIXEL_SGPRS, v0: { builtIn: "pixelX" }, v1: { builtIn: "pixelY" } },
      attributes: [{ x: [1, 0.25, 0.5] }],
      exports: {
        mrt0: {
          fill: -1,
          expect: sequence(128, (n) => exported(1 + ((n % 16) + 0.5) * 0.25 + ((n >> 4) + 0.5) * 0.5, 0.25)).flat(),
        },
      },
    },
  ],
  [
    "ps_export",
    "takes derivatives from helper lanes, and exports only covered ones",
    {
      groupSize: 32,
      exec: "0x490",
      registers: { ...PIXEL_SGPRS, v0: { perWorkItem: { dtype: "f32", count: 32, fill: "iota" } }, v1: { f32: 1 } },
      attributes: [{ x: [1, 2, 4] }],
      exports: {
        mrt0: {
          fill: -1,
          expect: sequence(32, (lane) => ((0x490 >> lane) & 1 ? exported(5 + 2 * lane, 2) : UNTOUCHED)).flat(),
        },
      },
    },
  ],
];

for (const target of ["gfx1100", "gfx1200"]) {
  for (const [shader, behaviour, launch] of LAUNCHES) {
    test(`${target}: ${shader} ${behaviour}`, async () => {
      assertClean(await run(await load(fixture(`${shader}-${target}.o`)), { launch }));
    });
  }
}

test("the sample compute shader meets its launch file", async () => {
  const program = await load(readFileSync("programs/shaders/gather-gfx1200.o"));
  assertClean(await run(program, { launch: readFileSync("programs/shaders/gather.json") }));
});

test.run();
