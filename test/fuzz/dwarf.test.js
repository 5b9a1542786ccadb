import { test } from "uvu";
import * as assert from "uvu/assert";
import { readElf } from "#isa/code-object/elf.js";
import { loadCodeObject } from "#isa/code-object/load.js";
import { fixture } from "../isa/code-object/fixtures.js";
import { FUZZ_RUNS, fuzz } from "./mutate.js";

const FILES = ["inlined-dwarf4.o", "inlined-dwarf5.hsaco", "inlined-zstd.hsaco", "gfx942-g-dwarf4-zlib.hsaco"];
// Each sample is one debug section, which is put back into its file once it is damaged.
const SECTIONS = FILES.map(fixture).flatMap((file) =>
  readElf(file, "fuzz")
    .sections.filter(({ name }) => /\.debug_(info|abbrev|line|str|addr|r)/.test(name))
    .map(({ bytes }) => ({ file, bytes })),
);

test("damaged debug information never stops a load or a look-up", async () => {
  const samples = SECTIONS.map(({ bytes }) => bytes);
  const { accepted } = await fuzz(samples, (damaged, index) => {
    const { file, bytes } = SECTIONS[index];
    const copy = new Uint8Array(file);
    copy.set(damaged, bytes.byteOffset - file.byteOffset);
    const code = loadCodeObject(copy, "fuzz");
    for (const { address, size } of code.functions) {
      for (let offset = 0; offset < size; offset += 32) code.sourceAt(address + offset);
    }
  });
  assert.is(accepted, FUZZ_RUNS);
});

test.run();
