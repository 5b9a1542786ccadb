import * as assert from "uvu/assert";
import { generationOf } from "../../../support/generation.js";
import { from, range } from "../../../support/lists.js";
import { access, OFFSET, RECORD_DWORDS, scalarAccess } from "./memories.js";
import { bytesOf, forEachOpcode, RECORDED, registers, wordsOf } from "./suite.js";

// Atomics against LLVM's constant folder. Each lane, or each scalar instruction, has one recorded case.

const [DATA, DST] = [8, 16];
const TAKES_TWO_VALUES = /cmp|mskor|wrap/;

const rowNamed = (name) => RECORDED.atomics.find(({ names }) => names.includes(name));

/** Each case as `{ old, data, other, expected }`, in dwords. */
function casesOf(row) {
  const dwords = /64|double/.test(row.types[0]) ? 2 : 1;
  const split = (hex) => range(dwords, (dword) => Number(BigInt.asUintN(32, BigInt(`0x${hex}`) >> BigInt(32 * dword))));
  const cases = RECORDED.inputs[row.types].map((inputs, index) => {
    const [old, data, other] = inputs.split(",").map(split);
    return { old, data, other, expected: split(row.dst.split(" ")[index]) };
  });
  return { dwords, cases };
}

/** Memory with `pick(case)` in each case's record, and `after(case)` 8 bytes further on. */
function recordsOf(cases, pick, after = () => []) {
  const memory = new Uint32Array(RECORD_DWORDS * 64);
  for (const [index, one] of cases.entries()) {
    memory.set(pick(one), RECORD_DWORDS * index + OFFSET / 4);
    memory.set(after(one), RECORD_DWORDS * index + OFFSET / 4 + 2);
  }
  return [...memory];
}

const inLanes = (cases, pick) => pick(cases[0]).map((_, dword) => cases.map((one) => pick(one)[dword]));

function returnFlag(target) {
  const { family } = target;
  if (generationOf(target) === 12) return "th:TH_ATOMIC_RETURN";
  return ["gfx942", "gfx950"].includes(family) ? "sc0" : "glc";
}

function assertResults(after, cases, dst) {
  assert.equal(
    after.memory,
    recordsOf(cases, ({ expected }) => expected),
  );
  if (dst === undefined) return;
  const returned = cases.map(({ old }, lane) => old.map((_, dword) => after.vector(dst + dword)[lane]));
  assert.equal(
    returned,
    cases.map(({ old }) => old),
  );
}

const BEHAVIOUR = "gives what LLVM folds";
const matching = (pattern) => (mnemonic) => rowNamed(pattern.exec(mnemonic)?.[1]);
const valuesOf = (mnemonic) => (one) => (TAKES_TWO_VALUES.test(mnemonic) ? [...one.data, ...one.other] : one.data);
const onlyCases = (run, cases) => (options) => run({ ...options, exec: 2 ** cases.length - 1 });

forEachOpcode(matching(/^(?:flat|global|buffer)_atomic_(\w+)/), BEHAVIOUR, async (run, { mnemonic, target }, row) => {
  const { dwords, cases } = casesOf(row);
  const values = inLanes(cases, valuesOf(mnemonic));
  const data = registers("v", DATA, values.length);
  const instruction = { mnemonic, dst: registers("v", DST, dwords), data, suffix: returnFlag(target) };
  const before = recordsOf(cases, ({ old }) => old);
  const after = await access(onlyCases(run, cases), target, instruction, before, { vectors: from(DATA, values) });
  assertResults(after, cases, mnemonic.startsWith("buffer") ? DATA : DST);
});

const ldsRow = (mnemonic) =>
  mnemonic.startsWith("ds_") &&
  rowNamed(
    mnemonic
      .replace(/^ds_|_rtn|_src2/g, "")
      .replace(/^cmpst(ore)?/, "cmpswap")
      .replace(/^(wr|store)xchg/, "swap"),
  );

const isSrc2 = (mnemonic) => mnemonic.includes("_src2");

forEachOpcode(
  (mnemonic) => !isSrc2(mnemonic) && ldsRow(mnemonic),
  BEHAVIOUR,
  async (run, { mnemonic, target }, row) => {
    const { dwords, cases } = casesOf(row);
    const values = [DATA, DATA + dwords].slice(0, TAKES_TWO_VALUES.test(mnemonic) ? 2 : 1);
    // `ds_cmpst` takes the value to compare with first.
    const data = (mnemonic.startsWith("ds_cmpst_") ? values.toReversed() : values).map((first) =>
      registers("v", first, dwords),
    );
    const returns = mnemonic.includes("_rtn");
    const instruction = { mnemonic, dst: returns && registers("v", DST, dwords), data: data.join(", ") };
    const vectors = from(DATA, inLanes(cases, valuesOf(mnemonic)));
    const after = await access(
      onlyCases(run, cases),
      target,
      instruction,
      recordsOf(cases, ({ old }) => old),
      { vectors },
    );
    assertResults(after, cases, returns ? DST : undefined);
  },
);

const src2Row = (mnemonic) => isSrc2(mnemonic) && ldsRow(mnemonic.replace("write", "swap"));

forEachOpcode(src2Row, "takes its value from LDS, some dwords on", async (run, { mnemonic }, row) => {
  const { cases } = casesOf(row);
  const before = recordsOf(
    cases,
    ({ old }) => old,
    ({ data }) => data,
  );
  const after = await onlyCases(
    run,
    cases,
  )({
    code: [`${mnemonic} v0 offset:2`],
    lds: bytesOf(before),
    vectors: { 0: (lane) => 4 * RECORD_DWORDS * lane + OFFSET },
  });
  assert.equal(
    wordsOf(after.lds),
    recordsOf(
      cases,
      ({ expected }) => expected,
      ({ data }) => data,
    ),
  );
});

forEachOpcode(matching(/^s_(?:buffer_)?atomic_(\w+)/), BEHAVIOUR, async (run, opcode, row) => {
  const cases = casesOf(row).cases.slice(0, 8);
  const values = cases.map(valuesOf(opcode.mnemonic));
  const firstOf = (index) => DATA + 4 * index;
  const accesses = values.map(({ length }, index) => [
    registers("s", firstOf(index), length),
    4 * RECORD_DWORDS * index + OFFSET,
  ]);
  const scalars = Object.assign({}, ...values.map((words, index) => from(firstOf(index), words)));
  const after = await scalarAccess(
    run,
    opcode,
    accesses,
    "glc",
    recordsOf(cases, ({ old }) => old),
    scalars,
  );
  assertResults(after, cases);
  const returned = cases.map(({ old }, index) => old.map((_, dword) => after.scalar(firstOf(index) + dword)));
  assert.equal(
    returned,
    cases.map(({ old }) => old),
  );
});
