// What counts as undefined comes from LLVM's language reference.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BARRIER, readModifyWrite } from "#fuzz/operations/atomics.js";
import { WORK_ITEM_ID } from "#fuzz/operations/calls.js";
import { FLOAT_BINARY } from "#fuzz/operations/float.js";
import { ADD, DIVISIONS, IS_UNEQUAL, MUL, OR, SHL, XOR } from "#fuzz/operations/integer.js";
import { alloca, load, OFFSET, store } from "#fuzz/operations/memory.js";
import { evaluate } from "#fuzz/oracle/evaluate.js";
import { printProgram } from "#fuzz/print/module.js";
import { floatBits } from "#fuzz/program/floats.js";
import { isIrreducible } from "#fuzz/program/flow.js";
import { constant, variable, word } from "#fuzz/program/program.js";
import { float, GLOBAL, I1, I32, PRIVATE, pointer } from "#fuzz/program/types.js";
import { reduce } from "#fuzz/reduce/index.js";

const [out, place] = [variable(pointer(GLOBAL), "out"), variable(pointer(GLOBAL))];
const [id, x, flag, stack] = [variable(I32), variable(I32), variable(I1), variable(pointer(PRIVATE))];
const step = (result, operation, operands = [], flags = []) => ({ result, operation, operands, flags });
const block = (label, statements, terminator = { kind: "return" }) => ({ label, statements, terminator });
const named = (operations, wanted) => operations.find(({ name }) => name === wanted);

function kernelOf(...blocks) {
  const kernel = { name: "k", convention: "amdgpu_kernel", parameters: [out], attributes: [], blocks };
  return { routines: [kernel], args: [{ kind: "output" }], groupSize: 2 };
}

const straight = (...statements) => kernelOf(block("entry", [step(id, WORK_ITEM_ID), ...statements]));
const wordsOf = (program) => [...new Uint32Array(evaluate(program).buffers[0].buffer)];
const ownPlace = [step(x, MUL, [id, word(4)]), step(place, OFFSET, [out, x])];
const otherPlace = [step(x, XOR, [id, word(1)]), step(x, MUL, [x, word(4)]), step(place, OFFSET, [out, x])];
const storeId = step(undefined, store(4), [place, id]);
const zero = constant(float(32), 0);

const UNDEFINED = {
  "a shift by the width": [step(x, SHL, [id, word(32)])],
  "a division by zero": [step(x, named(DIVISIONS, "udiv"), [word(1), id])],
  "the least integer divided by -1": [step(x, named(DIVISIONS, "srem"), [word(2 ** 31), word(-1)])],
  "a signed overflow under nsw": [step(x, ADD, [id, word(2 ** 31 - 1)], ["nsw"])],
  "an unsigned overflow under nuw": [step(x, ADD, [id, word(-1)], ["nuw"])],
  "a common bit under disjoint": [step(x, OR, [id, word(1)], ["disjoint"])],
  "a NaN": [step(variable(float(32)), named(FLOAT_BINARY, "fdiv"), [zero, zero])],
  "a read of an unset alloca": [step(stack, alloca(), [word(4)]), step(x, load(4), [stack])],
  "a store past an alloca": [step(stack, alloca(), [word(2)]), step(undefined, store(4), [stack, id])],
  "a misaligned store": [step(x, MUL, [id, word(6)]), step(place, OFFSET, [out, x]), storeId],
  "a null pointer": [storeId],
  "two stores to one word": [step(undefined, store(4), [out, id])],
  "a read of another's word with no barrier": [...ownPlace, storeId, ...otherPlace, step(x, load(4), [place])],
  "shared atomics whose order matters": [ADD, XOR].map((how) =>
    step(undefined, readModifyWrite(how, "", true), [out, id]),
  ),
};

for (const [what, statements] of Object.entries(UNDEFINED)) {
  test(`the oracle refuses ${what}`, () => assert.is(evaluate(straight(...statements)), undefined));
}

test("a barrier lets each work-item write the other's word", () => {
  assert.equal(wordsOf(straight(...ownPlace, storeId, step(undefined, BARRIER), ...otherPlace, storeId)), [1, 0]);
});

test("the oracle refuses a barrier that only some reach", () => {
  const fork = { kind: "branch", operand: flag, ifTrue: "meet", ifFalse: "end" };
  const entry = block("entry", [step(id, WORK_ITEM_ID), step(flag, IS_UNEQUAL, [id, word(0)])], fork);
  assert.is(evaluate(kernelOf(entry, block("meet", [step(undefined, BARRIER)]), block("end", []))), undefined);
});

test("halves round to even, and overflow at 65520", () => {
  const values = [1, 2049, 2051, 65519, 65520, 2 ** -24, 2 ** -25, -0];
  const bits = [0x3c00, 0x6800, 0x6802, 0x7bff, 0x7c00, 1, 0, 0x8000];
  assert.equal(
    values.map((value) => Number(floatBits(value, 16))),
    bits,
  );
});

test("a cycle is irreducible only if it has two entries", () => {
  const graph = (entry) => new Map(Object.entries({ entry, a: ["b"], b: ["a", "end"], end: [] }));
  assert.equal([graph(["a", "b"]), graph(["a", "end"])].map(isIrreducible), [true, false]);
});

test("reduction leaves a defined program with only what the failure needs", async () => {
  const program = straight(
    ...ownPlace,
    step(x, XOR, [id, word(5)]),
    step(x, ADD, [x, id]),
    step(id, OR, [id, word(1)]),
    step(x, named(DIVISIONS, "udiv"), [x, id]),
    step(undefined, store(4), [place, x]),
  );
  const stillFails = async (subject) => /udiv i32 \S+, %/.test(printProgram(subject.program));
  const reduced = await reduce({ program, evaluation: evaluate(program) }, { stillFails, isOver: () => false });
  assert.ok(evaluate(reduced.program));
  assert.is(printProgram(reduced.program).match(/^ {2}\w.*|^ {2}%.*/gm).length, 3);
});

test.run();
