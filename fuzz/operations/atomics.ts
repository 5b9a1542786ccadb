// Atomics, fences and barriers. An `ordering` is text such as `syncscope("agent") acquire`.
import { WRITE } from "../oracle/memory.js";
import { bytesOf, PRIVATE } from "../program/types.js";
import { ADD, AND, MIN_MAX, OR, SUB, XOR } from "./integer.js";
import { accessOf, load, store } from "./memory.js";
import { assume, callIntrinsic, type Operation, type Step } from "./operation.js";

export const COMBINERS = [ADD, SUB, AND, OR, XOR, ...MIN_MAX];

/** Scratch has no atomic instructions, and a flat one may not reach it. */
function requireNotPrivate({ values, item }: Step): void {
  assume(item.memory.locate(values[0][0])[0].space !== PRIVATE, "an atomic on the stack");
}

/** If it `isShared`, work-items may apply it to one place in any order, since none gets the old value. */
export function readModifyWrite(combine: Operation, ordering: string, isShared = false): Operation {
  const name = `atomicrmw ${combine.name.replace(/^s(?=min|max)/, "")}`;
  return {
    name,
    hasEffects: true,
    text: ({ typed }) => `${name} ${typed.join(", ")} ${ordering}`,
    evaluate(step) {
      requireNotPrivate(step);
      const [, type] = step.types;
      const [access, kind] = [accessOf(step, type), isShared ? `${name} ${type.text}` : WRITE];
      const old = step.item.memory.read(access, kind);
      const [combined] =
        combine.evaluate({ ...step, type, types: [type, type], values: [[old], step.values[1]] }) ?? [];
      step.item.memory.write(access, combined, kind);
      return isShared ? undefined : [old];
    },
  };
}

/** Gives the old value. */
export const compareAndSwap = (ordering: string): Operation => ({
  name: "cmpxchg",
  hasEffects: true,
  text: ({ typed, type, compute }) =>
    `extractvalue { ${type.text}, i1 } ${compute(`cmpxchg ${typed.join(", ")} ${ordering} monotonic`)}, 0`,
  evaluate(step) {
    requireNotPrivate(step);
    const [, [expected], [wanted]] = step.values;
    const access = accessOf(step, step.type);
    const old = step.item.memory.read(access, WRITE);
    if (old === expected) step.item.memory.write(access, wanted);
    return [old];
  },
});

export const atomicLoad = (ordering: string): Operation => ({
  name: "load atomic",
  text: ({ type, typed }) => `load atomic ${type.text}, ${typed[0]} ${ordering}, align ${bytesOf(type)}`,
  evaluate: (step) => load(bytesOf(step.type)).evaluate(step),
});

export const atomicStore = (ordering: string): Operation => ({
  name: "store atomic",
  hasEffects: true,
  text: ({ types, typed }) => `store atomic ${typed[1]}, ${typed[0]} ${ordering}, align ${bytesOf(types[1])}`,
  evaluate: (step) => store(bytesOf(step.types[1])).evaluate(step),
});

export const fence = (ordering: string): Operation => ({
  name: "fence",
  hasEffects: true,
  text: () => `fence ${ordering}`,
  evaluate: () => undefined,
});

/** The oracle stops each work-item here until all have come. */
export const BARRIER: Operation = {
  name: "barrier",
  hasEffects: true,
  text(spelling) {
    spelling.execute('fence syncscope("workgroup") release');
    spelling.execute(callIntrinsic(spelling, "amdgcn.s.barrier", [], "void", []));
    return 'fence syncscope("workgroup") acquire';
  },
  evaluate: () => undefined,
};
