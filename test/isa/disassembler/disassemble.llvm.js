import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { assemble } from "#isa/assembler/index.js";
import { loadCodeObject } from "#isa/code-object/load.js";
import { disassemble } from "#isa/disassembler/index.js";
import { contentsOf } from "../assembler/samples.js";
import { buildWithLlvm, sampled, sharedFiles } from "../assembler/toolchain.js";

for (const path of sampled(sharedFiles(["corpus", "containers", "triton"], /\.hsaco$/), 11)) {
  test(`${path} comes back from both assemblers`, async () => {
    const original = readFileSync(path);
    const text = await disassemble(loadCodeObject(original, path));
    const { bytes, waveSize } = await assemble(text, { fileName: path });
    assert.equal(contentsOf(bytes), contentsOf(original));
    assert.equal(contentsOf(buildWithLlvm(text, waveSize)), contentsOf(original));
  });
}

/** llvm-mc adds this map to PAL metadata that lacks it. */
const withoutEmptyRegisters = (metadata) => JSON.stringify(metadata).replace(',".registers":{}', "");

for (const path of sharedFiles(["pal", "containers"], /gfx[\w-]+\.o$/)) {
  test(`llvm-mc accepts the text of ${path}`, async () => {
    const original = loadCodeObject(readFileSync(path), path);
    const bytes = buildWithLlvm(await disassemble(original), original.kernels[0].waveSize, { isLinked: false });
    const facts = ({ metadata, functions }) => [
      withoutEmptyRegisters(metadata),
      functions.map(({ name, size }) => [name, size]),
    ];
    assert.equal(facts(loadCodeObject(bytes, path)), facts(original));
  });
}

test.run();
