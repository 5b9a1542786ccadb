// Operations that pass on their operands, or elements of them.
import { elementOf, I32, integer } from "../program/types.js";
import { ADD, AND, MIN_MAX, MUL, OR, XOR } from "./integer.js";
import { argumentsOf, assume, callIntrinsic, type Operation, type Spelling } from "./operation.js";

const listed = (name: string) => (spelling: Spelling) => `${name} ${spelling.typed.join(", ")}`;

/** An assignment. SSA needs no instruction for it. */
export const COPY: Operation = { name: "copy", text: ({ names }) => names[0], evaluate: ({ values }) => values[0] };

export const FREEZE: Operation = { ...COPY, name: "freeze", text: listed("freeze") };

/** A value in VGPRs of which the compiler knows nothing. */
export const OPAQUE: Operation = {
  ...COPY,
  name: "asm",
  text: ({ type, typed }) => `call ${type.text} asm "", "=v,0"(${typed[0]})`,
};

/** The same in an SGPR, for a routine that has no uniform arguments. */
export const opaqueScalar = (value: number): Operation => ({
  name: "asm",
  text: () => `call ${I32.text} asm "s_mov_b32 $0, ${value}", "=s"()`,
  evaluate: () => [BigInt(value)],
});

export const SELECT: Operation = {
  name: "select",
  text: listed("select"),
  // Pointers are wider here than their type says, so they must not be cut to size.
  evaluate: ({ values: [conditions, ifTrue, ifFalse] }) =>
    ifTrue.map((element, index) => ((conditions[index] ?? conditions[0]) ? element : ifFalse[index])),
};

function indexBelow([index]: readonly bigint[], length: number): number {
  assume(index < length, "an index past the vector's end");
  return Number(index);
}

export const EXTRACT_ELEMENT: Operation = {
  name: "extractelement",
  text: listed("extractelement"),
  evaluate: ({ values: [vector, index] }) => [vector[indexBelow(index, vector.length)]],
};

export const INSERT_ELEMENT: Operation = {
  name: "insertelement",
  text: listed("insertelement"),
  evaluate: ({ values: [vector, [element], index] }) => vector.with(indexBelow(index, vector.length), element),
};

export function shuffle(mask: readonly number[]): Operation {
  const maskText = `${integer(32, mask.length).text} <${mask.map((index) => `i32 ${index}`).join(", ")}>`;
  return {
    name: "shufflevector",
    text: ({ typed }) => `shufflevector ${typed.join(", ")}, ${maskText}`,
    evaluate: ({ values }) => mask.map((index) => values.flat()[index]),
  };
}

function reduction(combine: Operation): Operation {
  const name = `vector.reduce.${combine.name}`;
  return {
    name,
    text: (spelling) => callIntrinsic(spelling, name, spelling.types, spelling.type.text, argumentsOf(spelling)),
    evaluate(step) {
      const type = elementOf(step.types[0]);
      const combined = (a: bigint, b: bigint): bigint =>
        combine.evaluate({ ...step, values: [[a], [b]], types: [type, type] })?.[0] ?? 0n;
      return [step.values[0].reduce(combined)];
    },
  };
}

export const REDUCTIONS = [ADD, MUL, AND, OR, XOR, ...MIN_MAX].map(reduction);
