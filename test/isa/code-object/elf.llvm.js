// Files that LLVM's tools make with unusual flags must load as their ordinary twins do, or be refused.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadCodeObject } from "#isa/code-object/load.js";
import { assertRefuses, fixture } from "./fixtures.js";

const RELOCATIONS = fixture("relocations.s").toString();
const POINTER = "s_endpgm\n.data\n.p2align 3\nself: .quad self";
const ASSEMBLE = "llvm-mc-22 -filetype=obj -triple=amdgcn-amd-amdhsa -mcpu=gfx942";
const LINK = "ld.lld-22 -shared";
const STRIP = "llvm-strip-22 --strip-sections";

/** Passes a source through commands, each of which takes a file and `-o`. */
function build(source, ...commands) {
  const folder = mkdtempSync(join(tmpdir(), "wavesan-elf-"));
  try {
    writeFileSync(join(folder, "0"), source);
    for (const [index, command] of commands.entries()) {
      const [tool, ...flags] = command.split(" ");
      const output = tool.startsWith("llvm-objcopy") ? [] : ["-o"];
      execFileSync(tool, [...flags, `${index}`, ...output, `${index + 1}`], { cwd: folder });
    }
    return loadCodeObject(readFileSync(join(folder, `${commands.length}`)), "f");
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function imageOf(code) {
  const image = Buffer.alloc(code.imageSize);
  code.loadInto(image, 2 ** 40);
  return image;
}

for (const flags of ["-z rel", "--hash-style=gnu", "--hash-style=sysv"]) {
  test(`with ${flags}, a file needs no section table`, () => {
    const whole = build(RELOCATIONS, ASSEMBLE, `${LINK} ${flags}`);
    assert.is(whole.relocations.length, 4);
    assert.equal(build(RELOCATIONS, ASSEMBLE, `${LINK} ${flags}`, STRIP).relocations, whole.relocations);
  });
}

test("compressed code and data are expanded before they are relocated", () => {
  const compress = "llvm-objcopy-22 --compress-sections=.data=zlib --compress-sections=.text=zstd";
  assert.equal(imageOf(build(RELOCATIONS, ASSEMBLE, compress)), imageOf(build(RELOCATIONS, ASSEMBLE)));
});

test("a compressed string table gives the same symbols", () => {
  const source = `${RELOCATIONS}\n${"long_".repeat(100)}: .byte 0`;
  const compressed = build(source, ASSEMBLE, `${LINK} --compress-sections=.strtab=zlib`);
  assert.equal(compressed.symbols, build(source, ASSEMBLE, LINK).symbols);
});

test("sections are numbered past 0xff00", () => {
  const sections = Array.from({ length: 66_000 }, (_, index) => `.section .s${index},"a"\n.long ${index}`);
  const code = build(`${sections.join("\n")}\nlast: .long 0xabcd`, ASSEMBLE);
  assert.is(imageOf(code).readUInt32LE(code.symbols.find(({ name }) => name === "last").address), 0xabcd);
});

for (const [commands, message] of [
  [[`${ASSEMBLE} --crel`], /SHT_CREL/],
  [[ASSEMBLE, `${LINK} --pack-dyn-relocs=relr`], /SHT_RELR/],
  [[ASSEMBLE, `${LINK} --pack-dyn-relocs=relr`, STRIP], /SHT_RELR/],
  [[ASSEMBLE, `${LINK} --pack-dyn-relocs=relr --use-android-relr-tags`, STRIP], /SHT_ANDROID_RELR/],
  [[ASSEMBLE, `${LINK} --pack-dyn-relocs=android`, STRIP], /SHT_ANDROID_RELA/],
  [[ASSEMBLE, "ld.lld-22 -e 0"], /ET_EXEC.*fixed address in \.data/],
]) {
  test(`the output of ${commands.slice(-2).join(", then ")} is refused by name`, () => {
    assertRefuses(() => imageOf(build(POINTER, ...commands)), "unsupported", message);
  });
}

test("an executable with no pointers can move", () => {
  const code = build("start: s_endpgm\n.data\n.quad 5", ASSEMBLE, "ld.lld-22 -e 0");
  assert.is(imageOf(code).readUInt32LE(code.functions[0].address), 0xbf810000);
});

test.run();
