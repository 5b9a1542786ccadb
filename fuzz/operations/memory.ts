import { type Access, OBJECT_ALIGNMENT } from "../oracle/memory.js";
import { bytesOf, joined, PRIVATE, pointer, split, type Type } from "../program/types.js";
import { argumentsOf, assume, callIntrinsic, type Operation, type Step, signed, words } from "./operation.js";

/** The first operand is the address. */
export function accessOf({ values, types }: Step, accessed: Type, alignment = bytesOf(accessed)): Access {
  return { address: values[0][0], type: types[0], size: bytesOf(accessed), alignment };
}

export const OFFSET: Operation = {
  name: "getelementptr",
  flags: ["inbounds"],
  text: ({ flags, typed }) => `${words("getelementptr", ...flags, "i8")}, ${typed.join(", ")}`,
  evaluate({ values: [[base], [offset]], types, item }) {
    const address = base + signed(offset, types[1].bits);
    assume(item.memory.locate(base)[0] === item.memory.locate(address)[0], "an offset that leaves its object");
    return [address];
  },
};

export const load = (alignment: number): Operation => ({
  name: "load",
  flags: ["volatile"],
  text: ({ flags, type, typed }) => `${words("load", ...flags, type.text)}, ${typed[0]}, align ${alignment}`,
  evaluate: (step) => split(step.item.memory.read(accessOf(step, step.type, alignment)), step.type),
});

export const store = (alignment: number): Operation => ({
  name: "store",
  hasEffects: true,
  flags: ["volatile"],
  text: ({ flags, typed }) => `${words("store", ...flags, typed[1])}, ${typed[0]}, align ${alignment}`,
  evaluate(step) {
    step.item.memory.write(accessOf(step, step.types[1], alignment), joined(step.values[1], step.types[1]));
    return undefined;
  },
});

/** More than a generated program asks for, and far less than the stack holds. */
const MAX_BLOCK_BYTES = 256n;

function blockSize([size]: readonly bigint[]): number {
  assume(size <= MAX_BLOCK_BYTES, "a block that is too large");
  return Number(size);
}

/** Its operand is the size in bytes. */
export const alloca = (alignment = OBJECT_ALIGNMENT): Operation => ({
  name: "alloca",
  text: ({ typed, names }) => {
    const isDynamic = names[0].startsWith("%");
    return `alloca ${isDynamic ? `i8, ${typed[0]}` : `[${names[0]} x i8]`}, align ${alignment}, addrspace(${PRIVATE})`;
  },
  evaluate: ({ values, item }) => [item.memory.create(PRIVATE, blockSize(values[0]))],
});

export const STACK_SAVE: Operation = {
  name: "stacksave",
  text: (spelling) => callIntrinsic(spelling, "stacksave", [spelling.type], pointer(PRIVATE).text, []),
  // An empty object marks the place.
  evaluate: ({ item }) => [item.memory.create(PRIVATE, 0)],
};

export const STACK_RESTORE: Operation = {
  name: "stackrestore",
  hasEffects: true,
  text: (spelling) => callIntrinsic(spelling, "stackrestore", spelling.types, "void", argumentsOf(spelling)),
  evaluate({ values: [[mark]], item }) {
    item.memory.freeStackAbove(mark);
    return undefined;
  },
};

function blockAccess({ values, types }: Step, operand: number): Access {
  return { address: values[operand][0], type: types[operand], size: blockSize(values[2]), alignment: 1 };
}

function blockOperation(name: string, overloaded: readonly number[], contents: (step: Step) => bigint): Operation {
  return {
    name,
    hasEffects: true,
    text(spelling) {
      const overloads = overloaded.map((operand) => spelling.types[operand]);
      return callIntrinsic(spelling, name, overloads, "void", [...argumentsOf(spelling), ["i1", "false"]]);
    },
    evaluate(step) {
      step.item.memory.write(blockAccess(step, 0), contents(step));
      return undefined;
    },
  };
}

export const MEMSET = blockOperation("memset", [0, 2], ({ values: [, [byte], size] }) => {
  const onesInEachByte = (1n << BigInt(8 * blockSize(size))) / 0xffn;
  return byte * onesInEachByte;
});

export const MEMMOVE = blockOperation("memmove", [0, 1, 2], (step) => step.item.memory.read(blockAccess(step, 1)));
