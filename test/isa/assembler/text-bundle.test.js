import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadAssembly } from "#isa/assembler/index.js";

/** One entry, as clang-offload-bundler writes it. */
const entry = (id, body) =>
  `\n# __CLANG_OFFLOAD_BUNDLE____START__ ${id}\n${body}\n# __CLANG_OFFLOAD_BUNDLE____END__ ${id}\n`;
const device = (target) =>
  entry(`hip-amdgcn-amd-amdhsa--${target}`, `.amdgcn_target "amdgcn-amd-amdhsa--${target}"\nf: s_endpgm`);
const HOST = entry("host-x86_64-unknown-linux-gnu-", "f: retq");
const SEVERAL = device("gfx1100") + device("gfx942:xnack-") + HOST;

async function outcome(source, target) {
  try {
    const code = await loadAssembly(source, { fileName: "k.s", target });
    return `${code.targetId} at line ${code.sourceAt(code.functions[0].address)[0].line}`;
  } catch (error) {
    return error.message;
  }
}

for (const [source, target, expected] of [
  [HOST + device("gfx942"), undefined, "gfx942 at line 8"],
  [(HOST + device("gfx942")).replaceAll("\n", "\r\n"), undefined, "gfx942 at line 8"],
  [SEVERAL, "gfx1100", "gfx1100 at line 4"],
  [SEVERAL, "gfx942", "gfx942:xnack- at line 9"],
  [SEVERAL, undefined, "k.s has code for several targets; choose one with --target: gfx1100, gfx942:xnack-"],
  [SEVERAL, "gfx900", "k.s has no code for gfx900; it has code for gfx1100, gfx942:xnack-"],
  [HOST, undefined, "k.s holds no AMD GPU code"],
  [device("gfx900").slice(0, -20), undefined, "k.s: the bundle entry hip-amdgcn-amd-amdhsa--gfx900 has no end"],
]) {
  test(`a bundle of assembly gives: ${expected}`, async () => assert.is(await outcome(source, target), expected));
}

test.run();
