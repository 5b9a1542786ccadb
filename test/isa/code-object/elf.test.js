// What the gABI and the AMDGPU ABI allow and compilers rarely write, made by changing fields of ordinary files.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { readElf } from "#isa/code-object/elf.js";
import { readSymbols } from "#isa/code-object/elf-tables.js";
import { loadCodeObject } from "#isa/code-object/load.js";
import { assertRefuses, fixture, load } from "./fixtures.js";

const LINKED = "relocations.hsaco";
const RELA = "relocations-rela.o";

/** The offset of each field in its record. */
const HEADER = { version: 6, sections: 40, programSize: 54, programCount: 56, sectionSize: 58 };
const SECTION = { name: 0, type: 4, flags: 8, offset: 24, size: 32, info: 44, entrySize: 56 };
const PROGRAM = { type: 0, offset: 8, fileSize: 32, alignment: 48 };
const SYMBOL = { info: 4, other: 5, section: 6, value: 8 };
const RELOCATION = { offset: 0, type: 8, addend: 16 };

/** A fixture after `change`, which gets views of its records. */
function changed(file, change) {
  const bytes = fixture(file);
  const elf = readElf(bytes, file);
  const indexOf = (name) => elf.sections.findIndex((section) => section.name === name);
  const contents = (name) => elf.sections[indexOf(name)].bytes;
  const symbolIndex = (name) => readSymbols(elf, indexOf(".symtab")).findIndex((symbol) => symbol.name === name);
  change({
    bytes,
    indexOf,
    contents,
    section: (name) => bytes.subarray(elf.header.sectionsOffset + 64 * indexOf(name)),
    program: (type) => bytes.subarray(64 + 56 * elf.programs.findIndex((program) => program.type === type)),
    symbol: (name) => contents(".symtab").subarray(24 * symbolIndex(name)),
    relocation: (table, index) => contents(table).subarray(24 * index),
  });
  return bytes;
}
const loadChanged = (file, change) => loadCodeObject(changed(file, change), "f");
const dropSections = (bytes) => bytes.writeBigUInt64LE(0n, HEADER.sections);

const DT = { hash: 4, rela: 7, relaSize: 8, symbolSize: 11, gnuHash: 0x6ffffef5, unused: 21 };
function replaceTag(dynamic, tag, newTag, value) {
  let offset = 0;
  while (dynamic.readUInt32LE(offset) !== tag) offset += 16;
  dynamic.writeUInt32LE(newTag, offset);
  if (value !== undefined) dynamic.writeUInt32LE(value, offset + 8);
}
const withTags =
  (...replacements) =>
  ({ bytes, contents }) => {
    for (const replacement of replacements) replaceTag(contents(".dynamic"), ...replacement);
    dropSections(bytes);
  };

const PT = { note: 4, stack: 0x6474e551 };
const SAME_RELOCATIONS = {
  "an unused segment with wild fields": ({ program }) => program(PT.stack).fill(0xff, 0, 56).writeUInt32LE(0),
  "an unused section with wild fields": ({ section }) =>
    section(".comment").fill(0xff, 0, 64).writeUInt32LE(0, SECTION.type),
  "the count of segments in section 0": ({ bytes, section }) => {
    section("").writeUInt32LE(bytes.readUInt16LE(HEADER.programCount), SECTION.info);
    bytes.writeUInt16LE(0xffff, HEADER.programCount);
  },
  "an empty table of section names": ({ bytes, section }) => {
    section(".shstrtab").writeUInt32LE(0, SECTION.size);
    for (let at = bytes.readUInt32LE(HEADER.sections); at < bytes.length; at += 64) bytes.writeUInt32LE(0, at);
  },
  "no attributes on .rela.dyn": ({ section }) => section(".rela.dyn").writeUInt32LE(0, SECTION.flags),
  "only DT_GNU_HASH to count symbols": withTags([DT.hash, DT.unused]),
  "only DT_SYMTABSZ to count symbols": withTags([DT.hash, 39, 6 * 24], [DT.gnuHash, DT.unused]),
  "its relocations under DT_JMPREL": withTags([DT.rela, 23], [DT.relaSize, 2]),
};

for (const [behaviour, change] of Object.entries(SAME_RELOCATIONS)) {
  test(`a file with ${behaviour} is relocated as before`, () => {
    assert.equal(loadChanged(LINKED, change).relocations, load(LINKED).relocations);
  });
}

test("two tables may relocate one section", () => {
  const code = loadChanged(RELA, ({ section, indexOf }) =>
    section(".rela.data").writeUInt32LE(indexOf(".text"), SECTION.info),
  );
  assert.is(code.relocations.length, load(RELA).relocations.length);
});

test("the addend of a REL entry is extended with zeros", () => {
  const code = loadChanged("relocations-rel.o", ({ contents }) => contents(".text").writeInt32LE(-0x1000, 0x38));
  const memory = Buffer.alloc(code.imageSize);
  code.loadInto(memory, 0x7_0000_1000);
  // R_AMDGPU_ABS32_HI: (0x700001000 + data + 0xfffff000) >> 32.
  assert.is(memory.readUInt32LE(0x38), 8);
});

test("notes in a segment that is aligned to 8 are padded to 8", () => {
  const file = "inlined-no-sections.hsaco";
  const note = readElf(fixture(file), file).programs.find(({ type }) => type === PT.note).bytes;
  const padded = Buffer.concat([note.subarray(0, 20), Buffer.alloc(4), note.subarray(20)]);
  const bytes = changed(file, ({ bytes, program }) => {
    program(PT.note).writeUInt32LE(bytes.length, PROGRAM.offset);
    program(PT.note).writeUInt32LE(padded.length, PROGRAM.fileSize);
    program(PT.note).writeUInt32LE(8, PROGRAM.alignment);
  });
  assert.equal(loadCodeObject(Buffer.concat([bytes, padded]), "f").metadata, load(file).metadata);
});

test("an STT_COMMON symbol is an object, and an STV_ELIMINATE one is hidden", () => {
  const code = loadChanged(RELA, ({ symbol }) => symbol("zeros").set([0x15, 6], SYMBOL.info));
  const { kind, size, visibility } = code.symbols.find(({ name }) => name === "zeros");
  assert.equal([kind, size, visibility], ["object", 64, "hidden"]);
});

const UNSUPPORTED = [
  [LINKED, ({ bytes }) => bytes.writeUInt8(2, HEADER.version), /ELF version 2/],
  [LINKED, ({ bytes }) => bytes.writeUInt16LE(64, HEADER.programSize), /segment table has entries of 64 bytes/],
  [LINKED, ({ bytes }) => bytes.writeUInt16LE(72, HEADER.sectionSize), /section table has entries of 72 bytes/],
  [LINKED, ({ section }) => section(".dynsym").writeUInt32LE(48, SECTION.entrySize), /section 1 has entries of 48/],
  [LINKED, withTags([DT.symbolSize, DT.symbolSize, 48]), /symbol table has entries of 48/],
  [LINKED, withTags([DT.rela, 36], [DT.relaSize, 35]), /SHT_RELR/],
  [LINKED, ({ section }) => section(".rela.dyn").writeUInt32LE(0x60000002, SECTION.type), /SHT_ANDROID_RELA/],
  [RELA, ({ section }) => section(".rela.text").writeUInt32LE(0x40000014, SECTION.type), /SHT_CREL/],
  [RELA, ({ section }) => section(".data").writeUInt32LE(0x403, SECTION.flags), /thread-local storage \(\.data\)/],
  [RELA, ({ symbol }) => symbol("data").writeUInt16LE(0xff20, SYMBOL.section), /special section 0xff20/],
  [RELA, ({ symbol }) => symbol("data").writeBigUInt64LE(2n ** 60n + 1n, SYMBOL.value), /value of over 53 bits/],
  [RELA, ({ relocation }) => relocation(".rela.data", 1).writeUInt32LE(0x10, RELOCATION.offset), /composed/],
  [RELA, ({ relocation }) => relocation(".rela.data", 0).writeUInt8(0x70, RELOCATION.addend + 7), /addend of over 53/],
];
const INVALID = [
  [RELA, ({ relocation }) => relocation(".rela.text", 0).writeUInt32LE(0x20000, RELOCATION.addend), /cannot reach/],
  [RELA, ({ relocation }) => relocation(".rela.data", 0).writeUInt32LE(13, RELOCATION.type), /only a linked file/],
  [LINKED, ({ relocation }) => relocation(".rela.dyn", 1).writeUInt32LE(7, RELOCATION.type), /only for linkers/],
  [LINKED, withTags([DT.hash, DT.unused], [DT.gnuHash, DT.unused]), /to count its symbols by/],
];

for (const [kind, rows] of Object.entries({ unsupported: UNSUPPORTED, input: INVALID })) {
  for (const [file, change, message] of rows) {
    test(`a file is refused with ${message}`, () => assertRefuses(() => loadChanged(file, change), kind, message));
  }
}

test.run();
