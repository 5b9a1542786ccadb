import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { TARGETS, targetNamed } from "#isa/targets.js";
import { bytesOf, Llvm } from "../../../tools/encodings/llvm.js";
import { assembled, differences, hexOf, randomEncodings } from "./random-encodings.js";
import { disassembledInstructions, sharedObjects } from "./shared-objects.js";

const ENCODINGS = Number(process.env.ENCODINGS ?? 1000);

/** The text of a 16-bit integer literal lacks the high half, which the compiler fills with the sign. */
const losesBits = ({ text, words }) => /_[iub]16.*0x[89a-f][\da-f]{3}\b/.test(text) && words.at(-1) >>> 16 === 0xffff;

for (const [key, paths] of sharedObjects()) {
  test(`${key}: shared objects print as llvm-objdump prints them, and parse back`, async () => {
    const set = await loadInstructionSet(targetNamed(key.split("-")[0]));
    const isWave64 = key.endsWith("w64");
    const waveSize = isWave64 ? 64 : set.target.defaultWaveSize;
    for (const line of disassembledInstructions(paths, isWave64 ? ["--mattr=+wavefrontsize64"] : [])) {
      const bytes = bytesOf(line.words);
      assert.is(set.print(set.decode(bytes, 0, waveSize)), line.text);
      if (!losesBits(line)) assert.is(assembled(set, line.text, waveSize).hex, hexOf(bytes), line.text);
    }
  });
}

for (const target of TARGETS.filter(({ name, family }) => name === family)) {
  test(`${target.name}: random encodings that llvm-mc accepts print and assemble as it does`, async () => {
    const set = await loadInstructionSet(target);
    const waveSize = target.defaultWaveSize;
    const found = differences(set, new Llvm(target.name), waveSize, randomEncodings(set, waveSize, ENCODINGS, 1));
    // wavesan accepts a few things that LLVM refuses; isa/encoding/index.ts lists them.
    assert.equal(
      found.filter(({ kind }) => !kind.endsWith("too much")),
      [],
    );
  });
}

test.run();
