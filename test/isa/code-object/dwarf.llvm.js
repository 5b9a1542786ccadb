import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, normalize } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { plainName } from "#isa/code-object/demangle.js";
import { loadCodeObject } from "#isa/code-object/load.js";

const SHARED = "../shared";
const SOURCE = "test/isa/code-object/fixtures/inlined.cl";
let scratch;
test.before(() => {
  scratch = mkdtempSync(join(tmpdir(), "wavesan-dwarf-"));
});
test.after(() => rmSync(scratch, { recursive: true }));

/** clang moves the body of an OpenCL kernel to a function with this prefix, which only its linkage name shows. */
const BODY_PREFIX = "__clang_ocl_kern_imp_";
const describe = (name, file, line, column) => `${name.replace(BODY_PREFIX, "")} ${normalize(file)}:${line}:${column}`;

/** Compares every dword of every function. `symbolized` is the file that LLVM reads, if it is another. */
function assertAgrees(path, symbolized = path) {
  const code = loadCodeObject(readFileSync(path), path);
  const other = loadCodeObject(readFileSync(symbolized), symbolized);
  const places = code.functions.flatMap(({ name, address, size }) => {
    const there = other.functions.find((candidate) => candidate.name === name).address;
    return Array.from({ length: size / 4 }, (_, index) => [address + 4 * index, there + 4 * index]);
  });
  const input = places.map(([, there]) => there).join("\n");
  const flags = [`--obj=${symbolized}`, "--output-style=JSON", "--no-demangle"];
  const answers = execFileSync("llvm-symbolizer-22", flags, { input, encoding: "utf8", maxBuffer: 2 ** 28 }).split(
    "\n",
  );
  let withLines = 0;
  for (const [index, [address]] of places.entries()) {
    const frames = JSON.parse(answers[index]).Symbol.filter(({ FileName }) => FileName !== "");
    const expected = frames.map((f) => describe(plainName(f.FunctionName), f.FileName, f.Line, f.Column));
    const actual = code.sourceAt(address).map((f) => describe(f.function, f.file, f.line ?? 0, f.column ?? 0));
    assert.equal(actual, expected, `${path} at ${address}`);
    withLines += Number(actual.length > 0);
  }
  assert.ok(withLines > 0, `${path} has lines`);
}

for (const file of ["gfx942-g.hsaco", "gfx942-g-O0.hsaco", "gfx942-g-dwarf4-zlib.hsaco"]) {
  test(`lines of ${file} agree with llvm-symbolizer`, () => assertAgrees(join(SHARED, "containers", file)));
}

test("lines and inlined frames of Triton's kernels agree with llvm-symbolizer", () => {
  const files = readdirSync(join(SHARED, "triton"), { recursive: true }).filter((file) => file.endsWith(".hsaco"));
  assert.ok(files.length > 0);
  for (const file of files) assertAgrees(join(SHARED, "triton", file));
});

const VARIANTS = [
  ["-gdwarf-2"],
  ["-gdwarf-3"],
  ["-gdwarf-4", "-ffunction-sections"],
  ["-gdwarf-5", "-ffunction-sections"],
  ["-gdwarf-5", "-gz=zstd"],
  ["-gdwarf-5", "-gz=zlib", "-gembed-source"],
  ["-gdwarf-5", "-Xclang", "-gdwarf64"],
  ["-gline-tables-only"],
];

for (const flags of VARIANTS) {
  test(`lines agree with llvm-symbolizer for ${flags.join(" ")}, linked and unlinked`, () => {
    const [object, linked] = [join(scratch, "k.o"), join(scratch, "k.hsaco")];
    const target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib"];
    execFileSync("clang-22", [...target, "-O2", "-c", ...flags, SOURCE, "-o", object]);
    execFileSync("ld.lld-22", ["-shared", "--compress-debug-sections=zstd", object, "-o", linked]);
    assertAgrees(linked);
    assertAgrees(object, linked);
  });
}

test.run();
