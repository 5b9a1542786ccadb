import { test } from "uvu";
import * as assert from "uvu/assert";
import { lowerVectorAlu } from "#isa/semantics/vector/index.js";
import { VECTOR_OPCODES } from "./opcodes.js";
import { RECORDED_CASES } from "./recorded-cases.js";
import { WORKED_CASES } from "./worked-cases.js";

const NOT_EXECUTED = ["v_illegal", "v_screen_partition_4se_b32"];

const distinctMnemonics = (opcodes) => [...new Set(opcodes.map(({ mnemonic }) => mnemonic))].sort();

function executes({ samples, set: { target } }) {
  const context = { target, waveSize: target.defaultWaveSize, address: 0, loadAddress: 0, assume: () => 0 };
  return samples.every((sample) => lowerVectorAlu(sample, context));
}

test("every encoding of every vector ALU opcode has a meaning, but for those named", () => {
  assert.equal(distinctMnemonics(VECTOR_OPCODES.filter((opcode) => !executes(opcode))), NOT_EXECUTED);
});

test("every opcode with a meaning has a recorded or a worked case", () => {
  const tested = new Set([
    ...RECORDED_CASES.flatMap(({ mnemonics }) => mnemonics),
    ...WORKED_CASES.flatMap(([, , assembly]) => assembly.match(/v_\w+/g)),
  ]);
  assert.equal(distinctMnemonics(VECTOR_OPCODES.filter(({ mnemonic }) => !tested.has(mnemonic))), NOT_EXECUTED);
});

test.run();
