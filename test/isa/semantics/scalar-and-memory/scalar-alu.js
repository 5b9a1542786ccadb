import * as assert from "uvu/assert";
import { EXEC, SCC } from "#isa/registers.js";
import { forEachOpcode, RECORDED } from "./suite.js";

// Scalar ALU instructions against LLVM's constant folder.

const [DST, A, B] = [0, 2, 4];
/** 3.5, as the recording script has it. */
const LITERAL = 0x40600000;

/** The sample, with its two register sources and its destination in known places. */
function withKnownRegisters(sample, immediate) {
  const free = [A, B];
  const place = (role) => {
    const operand = sample.operands[role];
    if (operand.kind === "literal") return { ...operand, value: LITERAL };
    return { ...operand, register: role === "dst" ? DST : free.shift() };
  };
  const roles = Object.keys(sample.operands).sort();
  const operands = Object.fromEntries(roles.map((role) => [role, place(role)]));
  return { ...sample, operands, modifiers: immediate === undefined ? {} : { simm16: Number(immediate) } };
}

const parse = (hex) => BigInt(`0x${hex}`);
const pairAt = (register, value) =>
  [register, register + 1].map((at, half) => [at, Number(BigInt.asUintN(32, value >> BigInt(32 * half)))]);
const readPair = (wave, register) =>
  BigInt(wave.scalar(register) >>> 0) | (BigInt(wave.scalar(register + 1) >>> 0) << 32n);

/** Any NaN will do for another. */
function canonical(mnemonic, value) {
  const type = /^s_(?:cvt_(?:hi_)?|(?!cvt)\w+_)(f16|f32)/.exec(mnemonic)?.[1];
  const [magnitude, infinity] = type === "f16" ? [0x7fffn, 0x7c00n] : [0x7fffffffn, 0x7f800000n];
  return type && (value & magnitude) > infinity ? "NaN" : value.toString(16);
}

/** Runs the one instruction again, since a fresh machine for every case would be slow. */
function again(wave, engine, scalars) {
  for (const [register, value] of scalars) wave.define(register, value);
  Object.assign(wave, { pc: 0, status: "ready" });
  engine.run(wave, 2);
}

const rowFor = (mnemonic) => RECORDED.scalar.find(({ names }) => names.includes(mnemonic));

forEachOpcode(rowFor, "gives what LLVM folds", async (run, { mnemonic, sample }, row) => {
  const cases = RECORDED.inputs[row.types].map((inputs, index) => {
    const [a, b, old] = inputs.split(",").map(parse);
    return { inputs, index, a, b, old, immediate: row.types[1] === "i16" ? b : undefined };
  });

  function check(wave, engine, { inputs, index, a, b, old }) {
    again(wave, engine, [
      ...pairAt(A, a),
      ...pairAt(B, b),
      ...pairAt(DST, old),
      ...pairAt(EXEC, old),
      [SCC, index % 2],
    ]);
    const recorded = (name, otherwise) => (row[name] ? parse(row[name].split(" ")[index]) : otherwise);
    const bits = 32 * (sample.operands.dst?.count ?? 2);
    const shown = (...values) => values.map((value) => canonical(mnemonic, BigInt.asUintN(bits, value)));
    assert.equal(
      shown(readPair(wave, DST), BigInt(wave.scalar(SCC)), readPair(wave, EXEC)),
      shown(recorded("dst", old), recorded("scc", BigInt(index % 2)), recorded("exec", old)),
      `dst, scc and exec for ${inputs}`,
    );
  }

  for (const immediate of new Set(cases.map((one) => one.immediate))) {
    const afterwards = (wave, engine) => {
      for (const one of cases) if (one.immediate === immediate) check(wave, engine, one);
    };
    await run({ waveSize: 64, code: [withKnownRegisters(sample, immediate)], afterwards });
  }
});
