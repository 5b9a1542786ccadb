import { test } from "uvu";
import * as assert from "uvu/assert";
import { load } from "./fixtures.js";

// Each check follows a relocated field as the code would, and must arrive at the symbol that relocations.s names.
const LOAD_ADDRESS = 0x7f12_ffff_f000;

function loaded(file) {
  const code = load(file);
  const memory = Buffer.alloc(code.imageSize, 0xcc);
  code.loadInto(memory, LOAD_ADDRESS);
  const at = (name) => code.symbols.find((symbol) => symbol.name === name).address;
  const quad = (address) => Number(memory.readBigInt64LE(address));
  /** The literals of two instructions in a row, as one 64-bit value. */
  const literals = (name) => memory.readUInt32LE(at(name) + 4) + memory.readInt32LE(at(name) + 12) * 2 ** 32;
  return { code, memory, at, quad, literals };
}

for (const file of ["relocations-rela.o", "relocations-rel.o", "relocations.hsaco"]) {
  test(`${file}: relative fields reach their symbols`, () => {
    const { memory, at, quad, literals } = loaded(file);
    assert.is(at("rel32") + literals("rel32"), at("data"));
    assert.is(at("distance64") + quad(at("distance64")), at("branch_target"));
    assert.is(at("distance32") + memory.readInt32LE(at("distance32")), at("branch_target"));
    assert.is(at("code") + 4 + 4 * memory.readInt16LE(at("code")), at("branch_target"));
  });

  test(`${file}: pointers and the global offset table follow the load address`, () => {
    const { memory, at, quad, literals } = loaded(file);
    assert.is(quad(at("pointer")), LOAD_ADDRESS + at("data") + 4);
    assert.is(quad(at("shared_pointer")), LOAD_ADDRESS + at("shared_data"));
    assert.is(quad(at("got32") + literals("got32")), LOAD_ADDRESS + at("shared_data"));
    assert.is(quad(at("got") + memory.readInt32LE(at("got") + 4)), LOAD_ADDRESS + at("shared_data"));
  });

  test(`${file}: an undefined weak symbol is null, and a common one is aligned zeros`, () => {
    const { memory, at, quad } = loaded(file);
    assert.equal([quad(at("null")), at("zeros") % 32], [0, 0]);
    assert.equal(memory.subarray(at("zeros"), at("zeros") + 64), Buffer.alloc(64));
  });
}

for (const file of ["relocations-rela.o", "relocations-rel.o"]) {
  test(`${file}: absolute halves are filled, and an undefined symbol is listed`, () => {
    const { code, at, literals } = loaded(file);
    assert.is(literals("abs32"), LOAD_ADDRESS + at("data") + 8);
    assert.equal(code.undefinedSymbols, ["missing"]);
  });
}

test.run();
