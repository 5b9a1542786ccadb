import { test } from "uvu";
import * as assert from "uvu/assert";
import { plainName } from "#isa/code-object/demangle.js";
import { loadCodeObject } from "#isa/code-object/load.js";
import { fixture } from "../isa/code-object/fixtures.js";
import { FUZZ_RUNS, fuzz } from "./mutate.js";

const SAMPLES = [
  "gfx942-v4.hsaco",
  "gfx1100-unlinked.o",
  "relocations.hsaco",
  "relocations-rela.o",
  "relocations-rel.o",
  "handwritten.o",
  "cs_chain-gfx1200.o",
  "registers-wave64.o",
  "inlined-no-sections.hsaco",
].map(fixture);
const memory = new Uint8Array(2 ** 20);

test("a damaged code object loads or is refused", async () => {
  const { accepted, refused } = await fuzz(SAMPLES, (bytes) => {
    const code = loadCodeObject(bytes, "fuzz");
    if (code.imageSize <= memory.length) code.loadInto(memory.subarray(0, code.imageSize), 2 ** 40);
    for (const { entry } of code.kernels) code.sourceAt(code.functionAt(entry)?.address ?? entry);
  });
  assert.ok(accepted > 0 && refused > 0);
});

test("a damaged symbol always has a plain name", async () => {
  const symbols = [
    "_ZN2at4packIJNS_3BoxIiEENS1_IS2_EEPKNS2_2InEEEEvDpT_",
    "_ZN2at4eachIZNS_4hostIfEEvPT_iEUlfiE_EEvS2_",
  ];
  const samples = symbols.map((symbol) => Buffer.from(symbol));
  const { accepted } = await fuzz(samples, (bytes) => assert.type(plainName(String.fromCharCode(...bytes)), "string"));
  assert.is(accepted, FUZZ_RUNS);
});

test.run();
