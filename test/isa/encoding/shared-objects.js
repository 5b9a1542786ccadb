// The instructions of the shared code objects, as llvm-objdump-22 prints them.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

const FOLDERS = ["corpus", "workloads", "triton", "pal"].map((name) => join("../shared", name));
const LINE = /^\t(.*?)\s*\/\/ [\dA-F]+: ([\dA-F]{8}(?: [\dA-F]{8})*)/gm;

/** Code objects by the processor and the wave size in their names: `gfx1100`, `gfx1100-w64`. */
export function sharedObjects() {
  const paths = FOLDERS.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)));
  const groups = new Map();
  for (const path of paths.filter((name) => /\.(?:hsaco|o)$/.test(name))) {
    const [key] = /gfx[\da-f]+(?:-w64)?/.exec(path);
    groups.set(key, [...(groups.get(key) ?? []), path]);
  }
  return groups;
}

/** The distinct instructions of some files, as `{ text, words }`. */
export function disassembledInstructions(paths, flags) {
  const listing = execFileSync("llvm-objdump-22", ["-d", ...flags, ...paths], { encoding: "utf8", maxBuffer: 2 ** 30 });
  const texts = new Map(Array.from(listing.matchAll(LINE), ([, text, digits]) => [digits, text]));
  return Array.from(texts, ([digits, text]) => ({
    text,
    words: digits.split(" ").map((word) => Number.parseInt(word, 16)),
  }));
}
