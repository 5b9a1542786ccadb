// Line tables that DWARF allows and LLVM does not write, spelt out from section 6.2.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ByteReader } from "#isa/code-object/byte-reader.js";
import { readLineHeader } from "#isa/code-object/dwarf/line-header.js";
import { lineSequences } from "#isa/code-object/dwarf/line-program.js";
import { assertRefuses } from "./fixtures.js";

const text = (string) => [...Buffer.from(string), 0];
const extended = (...bytes) => [0, bytes.length, ...bytes];
const [COPY, ADVANCE_LINE, SET_FILE] = [1, 3, 4];
const END = extended(1);
const OPERAND_COUNTS = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const ONE_FILE = [...text("inc"), 0, ...text("a.c"), 0, 0, 0, 0];

/** With the standard's example values: line_base -3, line_range 12, opcode_base 13. */
function rowsOf(program, { version = 4, operations = 1, paths = ONE_FILE } = {}) {
  const fields = [1, operations, 1, -3, 12, 13, ...OPERAND_COUNTS, ...paths];
  const bytes = [...(version === 5 ? [8, 0] : []), fields.length, 0, 0, 0, ...fields, ...program, ...END];
  const reader = new ByteReader(Uint8Array.from(bytes), "f");
  const [{ rows, files }] = lineSequences(reader, readLineHeader({ reader, version, offsetSize: 4 }, undefined, "/w"));
  return rows.map(({ address, file, line }) => [address, files[file], line]);
}

test("special opcodes advance as in the standard's table", () => {
  assert.equal(rowsOf([24, 253]), [
    [0, "/w/a.c", 9],
    [20, "/w/a.c", 6],
  ]);
});

test("DW_LNE_define_file adds a file after those of the header", () => {
  assert.equal(rowsOf([...extended(3, ...text("b.h"), 1, 0, 0), SET_FILE, 2, COPY]), [[0, "/w/inc/b.h", 1]]);
});

test("a negative number may be padded with sign bits", () => {
  const minusTwo = [0xfe, ...Array(8).fill(0xff), 0x7f];
  assert.equal(rowsOf([ADVANCE_LINE, 9, ADVANCE_LINE, ...minusTwo, COPY]), [[0, "/w/a.c", 8]]);
});

test("a file whose name is in a supplementary file is unknown", () => {
  const [path, string, strpSup] = [1, 0x08, 0x1d];
  const paths = [1, path, string, 1, ...text("/w"), 1, path, strpSup, 1, 0, 0, 0, 0];
  assert.equal(rowsOf([SET_FILE, 0, COPY], { version: 5, paths }), [[0, undefined, 1]]);
});

test("a table for VLIW instructions is not read", () => {
  assertRefuses(() => rowsOf([COPY], { operations: 4 }), "unsupported", /4 operations/);
});

test.run();
