import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadInstructionSet } from "#isa/encoding/index.js";
import { TARGETS } from "#isa/targets.js";
import { bytesOf } from "../../tools/encodings/llvm.js";
import { assembled, hexOf, randomEncodings } from "../isa/encoding/random-encodings.js";

const FAMILIES = TARGETS.filter(({ name, family }) => name === family);
const RUNS = Math.ceil(Number(process.env.FUZZ_RUNS ?? 2000) / FAMILIES.length);
const NOISE = [..."[](),:|-09v.", "", "::", "off", "1e99", "0xffffffffff"];

for (const target of FAMILIES) {
  test(`${target.name}: decoding keeps every bit, and damaged text is read or refused cleanly`, async () => {
    const set = await loadInstructionSet(target);
    const waveSize = target.defaultWaveSize;
    for (const [index, words] of randomEncodings(set, waveSize, RUNS, 2).entries()) {
      const bytes = bytesOf(words);
      const instruction = set.decode(bytes, 0, waveSize);
      if (!instruction) continue;
      assert.is(hexOf(set.encode(instruction)), hexOf(bytes.subarray(0, instruction.size)));
      assert.is(set.decode(bytes.subarray(0, instruction.size - 1), 0, waveSize), undefined);
      const text = set.print(instruction);
      const at = (index * 7) % text.length;
      const { hex, refusal } = assembled(
        set,
        text.slice(0, at) + NOISE[index % NOISE.length] + text.slice(at + 1),
        waveSize,
      );
      assert.ok(hex ?? refusal);
    }
  });
}

test.run();
