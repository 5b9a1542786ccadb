import { existsSync, readFileSync } from "node:fs";
import { readElf } from "#isa/code-object/elf.js";

const pathOf = (name) => new URL(`fixtures/${name}`, import.meta.url);

export const SAMPLES = ["data", "macros", "kernel"];
export const sampleText = (name) => readFileSync(pathOf(`${name}.s`), "utf8");
/** What llvm-mc and ld.lld made of the sample. */
export const sampleObject = (name) => readFileSync(pathOf(`${name}.hsaco`));

export const OPTIONS = {
  fileName: "test.s",
  resolveInclude: (path) =>
    /^\w+\.\w+$/.test(path) && existsSync(pathOf(path))
      ? { fileName: path, bytes: readFileSync(pathOf(path)) }
      : undefined,
};

const CONTENTS = /^\.(?:text|rodata|data|bss|got|note$|init_array|fini_array)/;

/** The address and bytes of each section that the source decides, in a form that `assert.equal` can show. */
export function contentsOf(bytes) {
  const { header, sections } = readElf(bytes, "object");
  const contents = sections
    .filter(({ name, size }) => size > 0 && CONTENTS.test(name))
    .map(({ name, address, size, bytes }) => {
      const words = Buffer.from(bytes)
        .toString("hex")
        .match(/.{1,32}/g);
      return [name, { address, size, words }];
    });
  return { flags: header.flags, osAbi: header.osAbi, abiVersion: header.abiVersion, ...Object.fromEntries(contents) };
}
