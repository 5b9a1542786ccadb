// An operation has its text in LLVM IR and its meaning in the language reference side by side. No meaning comes from the
// emulator, so a mistake in one shows up against the other.
import type { Memory } from "../oracle/memory.js";
import { mangled, type Type, type Value } from "../program/types.js";

/** The program has undefined behaviour, makes poison, or has a result that LLVM leaves open. */
export class Undefined extends Error {}

export function assume(holds: boolean, otherwise: string): asserts holds {
  if (!holds) throw new Undefined(otherwise);
}

export interface WorkItem {
  readonly id: number;
  readonly memory: Memory;
  call(convention: string, step: Step): Value | undefined;
}

export interface Use {
  /** Of the operands. */
  readonly types: readonly Type[];
  /** Of the result. Where there is none, it is of no use. */
  readonly type: Type;
  readonly flags: readonly string[];
}

export interface Step extends Use {
  readonly values: readonly Value[];
  readonly item: WorkItem;
}

export interface Spelling extends Use {
  /** The operands alone, and each after its type. */
  readonly names: readonly string[];
  readonly typed: readonly string[];
  readonly hasResult: boolean;
  /** Writes an instruction before this one, and gives the name of its result. */
  compute(instruction: string): string;
  execute(instruction: string): void;
  declare(declaration: string): void;
}

export interface Operation {
  readonly name: string;
  /** Whether it stays although nothing uses its result. */
  readonly hasEffects?: boolean;
  /** Those that a statement may have. */
  readonly flags?: readonly string[];
  text(spelling: Spelling): string;
  evaluate(step: Step): Value | undefined;
}

/** Joins those that are not empty. */
export const words = (...parts: readonly string[]): string => parts.filter(Boolean).join(" ");

/** `overloads` are the types in the intrinsic's name, and `typed` its arguments. */
export function callIntrinsic(
  { declare }: Spelling,
  name: string,
  overloads: readonly Type[],
  returned: string,
  typed: readonly (readonly [type: string, name: string])[],
): string {
  const callee = `${returned} @${["llvm", name, ...overloads.map(mangled)].join(".")}`;
  declare(`declare ${callee}(${typed.map(([type]) => type).join(", ")})`);
  return `call ${callee}(${typed.map((argument) => argument.join(" ")).join(", ")})`;
}

export const argumentsOf = ({ types, names }: Spelling): [string, string][] =>
  types.map(({ text }, index) => [text, names[index]]);

export const instructionText = (name: string) => (spelling: Spelling) =>
  `${words(name, ...spelling.flags, spelling.types[0].text)} ${spelling.names.join(", ")}`;

/** For an intrinsic whose name has the type of its result. */
export const intrinsicText = (name: string) => (spelling: Spelling) =>
  callIntrinsic(spelling, name, [spelling.type], spelling.type.text, argumentsOf(spelling));

export type ElementMeaning = (elements: bigint[], step: Step) => bigint;

/** Applies a meaning to each element of the result, and cuts what it gives to size. A scalar serves every element. */
export const elementwise = (meaning: ElementMeaning) => (step: Step) => {
  const result: bigint[] = [];
  for (let index = 0; index < step.type.length; index++) {
    const elements = step.values.map((value) => value[index] ?? value[0]);
    result.push(BigInt.asUintN(step.type.bits, meaning(elements, step)));
  }
  return result;
};

export const signed = (element: bigint, bits: number): bigint => BigInt.asIntN(bits, element);

export const clamp = (value: bigint, least: bigint, most: bigint): bigint =>
  value < least ? least : value > most ? most : value;

/** How to read an element's bits, and what it can hold. */
export interface Sign {
  readonly letter: "s" | "u";
  read(element: bigint, bits: number): bigint;
  saturate(value: bigint, bits: number): bigint;
}

export const SIGNED: Sign = {
  letter: "s",
  read: signed,
  saturate: (value, bits) => clamp(value, -(1n << BigInt(bits - 1)), (1n << BigInt(bits - 1)) - 1n),
};

export const UNSIGNED: Sign = {
  letter: "u",
  read: (element) => element,
  saturate: (value, bits) => clamp(value, 0n, (1n << BigInt(bits)) - 1n),
};

export const SIGNS = [SIGNED, UNSIGNED];

export const fits = (sign: Sign, value: bigint, bits: number): boolean => sign.saturate(value, bits) === value;
