import { test } from "uvu";
import * as assert from "uvu/assert";
import { assemble, loadAssembly } from "#isa/assembler/index.js";
import { loadCodeObject } from "#isa/code-object/load.js";
import { disassemble } from "#isa/disassembler/index.js";
import { contentsOf, OPTIONS, SAMPLES, sampleObject } from "../assembler/samples.js";
import { fixture } from "../code-object/fixtures.js";

const LINKED = [
  ...SAMPLES.map((name) => [name, sampleObject(name)]),
  ...["gfx1100-wave64.hsaco", "gfx942-stripped.hsaco", "gfx942-v4.hsaco"].map((name) => [name, fixture(name)]),
];

for (const [name, bytes] of LINKED) {
  test(`${name} assembles back to the same bytes`, async () => {
    const text = await disassemble(loadCodeObject(bytes, name));
    assert.equal(contentsOf((await assemble(text, OPTIONS)).bytes), contentsOf(bytes));
  });
}

const OTHERS = [
  "gfx1100-unlinked.o",
  "cs_chain-gfx1200.o",
  "ps_export-gfx1100.o",
  "registers-wave64.o",
  "handwritten.o",
];

for (const name of [...OTHERS, "relocations.hsaco", "relocations-rela.o", "inlined-no-sections.hsaco"]) {
  test(`${name} keeps its kernels and metadata`, async () => {
    const original = loadCodeObject(fixture(name), name);
    const copy = await loadAssembly(await disassemble(original), OPTIONS);
    const facts = ({ kernels, metadata, abi, undefinedSymbols }) => [
      kernels.map((kernel) => [kernel.name, kernel.waveSize, kernel.descriptor]),
      metadata,
      abi,
      undefinedSymbols.toSorted(),
    ];
    assert.equal(facts(copy), facts(original));
  });
}

const textOf = async (source) =>
  disassemble(await loadAssembly(source, { ...OPTIONS, target: "gfx900" }), { addresses: false });

test("addresses are written as labels", async () => {
  const text = await disassemble(loadCodeObject(sampleObject("kernel"), "kernel"));
  for (const expected of [
    "table@rel32@lo+4",
    "bias@gotpcrel32@hi+12",
    ".quad twice",
    "s_branch .L_",
    ".amdhsa_kernel scale",
  ]) {
    assert.match(text, expected);
  }
});

const ODD_CODE = [
  ["a word that is no instruction", "f: .long 0xffffffff", /\.long 0xffffffff/],
  ["a bit that no operand shows", "f: .long 0xbe801c07", /\.long 0xbe801c07/],
  ["a branch into an instruction", "f: s_branch f+8\ns_mov_b32 s0, 0x1234", /\.L_\w+ ?= \.\+4/],
  ["a function with a register's name", '"v0": s_branch "v0"', /s_branch "v0"/],
];

for (const [what, source, expected] of ODD_CODE) {
  test(`${what} survives`, async () => {
    const text = await textOf(source);
    assert.match(text, expected);
    assert.is(await textOf(text), text);
  });
}

test.run();
