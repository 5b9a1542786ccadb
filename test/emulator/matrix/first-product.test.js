import { execFile } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { targetNamed } from "#isa/targets.js";
import { PROGRAM, scratchDirectory } from "../../cli/support.js";
import { plainProduct } from "../../isa/semantics/scalar-and-memory/matrix-products.js";
import { generationOf } from "../../support/generation.js";
import { range } from "../../support/lists.js";
import { productKernel } from "./kernel.js";

// V8's flags hold for a whole process, so a product that needs one can fail only when nothing has come before it.

const LIBRARY_USER = fileURLToPath(new URL("library-user.js", import.meta.url));
const directory = scratchDirectory();

/** gfx1150 has the products of gfx1100. */
const TARGETS = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1200"].map(targetNamed);

/** All that the code of a product depends on. */
const identityOf = (target, waveSize, mnemonic) =>
  [
    ...[mnemonic, waveSize, generationOf(target)],
    /[fb][pf]8/.test(mnemonic) && target.hasFnuzByteFloats,
    mnemonic.includes("f16") && target.flushesMatrixHalves,
  ].join();

/** In the order in which `cbsz` and `blgp` number them, with the registers that a factor takes. */
const MIXED_TYPES = Object.entries({ fp8: 8, bf8: 8, fp6: 6, bf6: 6, fp4: 4 });

/** Each type is A once, and B once. */
const withMixedTypes = ({ instruction, variant, ...rest }) =>
  MIXED_TYPES.map(([aName, aCount], cbsz) => {
    const blgp = (cbsz + 1) % MIXED_TYPES.length;
    const [bName, bCount] = MIXED_TYPES[blgp];
    const { src0, src1 } = instruction.operands;
    const operands = { ...instruction.operands, src0: { ...src0, count: aCount }, src1: { ...src1, count: bCount } };
    return {
      ...rest,
      instruction: { ...instruction, operands, modifiers: { ...instruction.modifiers, cbsz, blgp } },
      variant: { ...variant, types: [aName, bName] },
    };
  });

async function productOf(target, waveSize, mnemonic) {
  const { instruction, vectors } = await plainProduct(target, waveSize, mnemonic);
  return { target, waveSize, instruction, variant: { vectors } };
}

async function everyProduct() {
  const products = new Map();
  for (const target of TARGETS) {
    const mnemonics = (await loadInstructionSet(target)).opcodes().map(({ mnemonic }) => mnemonic);
    for (const mnemonic of mnemonics.filter((name) => /^v_(s?mfma|s?wmma)c?_(?!ld_)/.test(name)))
      for (const waveSize of generationOf(target) === 9 ? [64] : [32, 64])
        products.set(identityOf(target, waveSize, mnemonic), await productOf(target, waveSize, mnemonic));
  }
  return [...products.values()].flatMap((product) =>
    product.instruction.mnemonic.endsWith("f8f6f4") ? withMixedTypes(product) : product,
  );
}

/** `argumentsOf` gets the paths of the kernel and its launch. */
async function inFreshProcess({ source, launch }, argumentsOf) {
  const folder = mkdtempSync(join(directory, "product-"));
  const paths = ["kernel.s", "launch.json"].map((name) => join(folder, name));
  writeFileSync(paths[0], source);
  writeFileSync(paths[1], JSON.stringify(launch));
  return new Promise((done) =>
    execFile(process.execPath, argumentsOf(...paths), { env: {} }, (_, stdout, stderr) => done({ stdout, stderr })),
  );
}

const command =
  (...flags) =>
  (kernel, launch) => [PROGRAM, "run", kernel, "--launch", launch, "--format", "json", ...flags];

function checked({ stdout, stderr }) {
  assert.is(stderr, "");
  const report = JSON.parse(stdout);
  assert.equal(report.findings, []);
  assert.equal(
    report.expectations.map(({ passed }) => passed),
    [true],
  );
  return report;
}

const PRODUCTS = await everyProduct();
const outcomes = [];

/** Keeps a process on every core, while the tests take their outcomes in order. */
function outcomeOf(index) {
  for (const ahead of range(availableParallelism(), (offset) => index + offset).filter((at) => at < PRODUCTS.length))
    outcomes[ahead] ??= productKernel(PRODUCTS[ahead]).then((kernel) => inFreshProcess(kernel, command()));
  return outcomes[index];
}

for (const [index, { target, waveSize, instruction, variant }] of PRODUCTS.entries()) {
  const name = [instruction.mnemonic, ...(variant.types ?? [])].join(" ");
  test(`${target.name} wave${waveSize}: ${name} is right as a process's first work`, async () =>
    checked(await outcomeOf(index)));
}

/** bf16 needs relaxed SIMD, but asks nothing of the CPU that would switch it on. */
const BFLOAT_PRODUCT = await productOf(targetNamed("gfx942"), 64, "v_mfma_f32_16x16x16_bf16");

for (const engine of ["interpreter", "cycle"]) {
  test(`a product is right as the first work of the ${engine} engine`, async () =>
    checked(await inFreshProcess(await productKernel(BFLOAT_PRODUCT), command("--engine", engine))));
}

for (const [place, ...flags] of [["main thread"], ["worker thread", "worker"]]) {
  test(`a product is right as the library's first work, in its caller's ${place}`, async () =>
    checked(
      await inFreshProcess(await productKernel(BFLOAT_PRODUCT), (...paths) => [LIBRARY_USER, ...paths, ...flags]),
    ));
}

test("a product is right as the first work of each of two threads", async () => {
  // How long a worker takes to start depends on the machine, so the launch grows until one has joined.
  for (let groups = 256; ; groups *= 4) {
    const kernel = await productKernel(BFLOAT_PRODUCT, groups);
    const { stats } = checked(await inFreshProcess(kernel, command("--engine", "interpreter", "--threads", "2")));
    if (stats.threads === 2) return;
  }
});

test.run();
