import { test } from "uvu";
import * as assert from "uvu/assert";
import { readElf } from "#isa/code-object/elf.js";
import { loadCodeObject } from "#isa/code-object/load.js";
import { fixture, load } from "./fixtures.js";

/** The frames of every instruction in a function, as text. */
function stacksIn(code, name) {
  const { address, size } = code.functions.find((each) => each.name === name);
  const describe = (frames) => frames.map((frame) => `${frame.function} ${frame.file}:${frame.line}`).join(" < ");
  return Array.from({ length: size / 4 }, (_, index) => describe(code.sourceAt(address + 4 * index)));
}

for (const file of ["inlined-dwarf4.o", "inlined-dwarf5.hsaco", "inlined-zstd.hsaco"]) {
  test(`${file} names the calls through which a line was inlined`, () => {
    assert.ok(stacksIn(load(file), "total").includes("square inlined.cl:2 < norm inlined.cl:6 < total inlined.cl:11"));
  });
}

test("zlib sections give lines, and C++ functions their qualified names", () => {
  const stacks = stacksIn(load("gfx942-g-dwarf4-zlib.hsaco"), "_ZN4demo5applyENS_6AffineEi");
  assert.is(stacks[0], "demo::apply kernel.hip:14");
});

test(".loc directives give lines with no .debug_info", () => {
  const code = load("handwritten.o");
  assert.equal(code.sourceAt(0), [{ function: "first", file: "dir/source.c", line: 7, column: 3 }]);
  assert.equal(code.sourceAt(4), [{ function: "first", file: "dir/source.c", line: 9, column: undefined }]);
});

test("a file with no debug information has no lines", () => {
  const code = load("gfx942-stripped.hsaco");
  assert.equal(code.sourceAt(code.kernels[0].entry), []);
});

function withBroken(sectionName) {
  const bytes = fixture("inlined-dwarf5.hsaco");
  const section = readElf(bytes, "f").sections.find(({ name }) => name === sectionName);
  section.bytes.fill(0xff);
  return loadCodeObject(bytes, "f");
}

test("broken .debug_info loses the inlined frames, but not the lines", () => {
  assert.ok(stacksIn(withBroken(".debug_info"), "total").includes("total inlined.cl:2"));
});

test("a broken line table loses only the lines", () => {
  assert.equal(new Set(stacksIn(withBroken(".debug_line"), "total")), new Set([""]));
});

test("the caller's lines take the place of DWARF", () => {
  const code = loadCodeObject(fixture("handwritten.o"), "f", { sourceAt: () => [{ file: "k.s", line: 3 }] });
  assert.equal(code.sourceAt(0), [{ file: "k.s", line: 3 }]);
});

test.run();
