import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadAssembly } from "#isa/assembler/index.js";
import { loadCodeObject } from "#isa/code-object/load.js";
import { disassemble } from "#isa/disassembler/index.js";
import { OPTIONS, SAMPLES, sampleObject, sampleText } from "../isa/assembler/samples.js";
import { fuzz } from "./mutate.js";

test("damaged assembly loads or is refused", async () => {
  const { accepted, refused } = await fuzz(SAMPLES.map(sampleText), (source) => loadAssembly(source, OPTIONS));
  assert.ok(accepted > 0 && refused > 0);
});

test("a damaged code object is disassembled or refused", async () => {
  const { accepted, refused } = await fuzz([sampleObject("kernel")], (bytes) =>
    disassemble(loadCodeObject(bytes, "fuzz")),
  );
  assert.ok(accepted > 0 && refused > 0);
});

test.run();
