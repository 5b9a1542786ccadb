import { unsupported } from "../../errors.js";
import type { Instruction, Role } from "../../instruction.js";
import { constantValue } from "../logic.js";
import { operandOf, registerOf, wordsOf } from "../operands.js";
import type { LoweringContext } from "../operation.js";
import { sourcePair, sourceWord } from "../sources.js";
import type { ElementType } from "./elements.js";
import type { Matrix, MatrixProduct } from "./product.js";

/** What a matrix instruction's mnemonic says. Types are by name. */
export interface Shape {
  readonly unit: "mfma" | "wmma";
  readonly isSparse: boolean;
  readonly result: string;
  readonly size: number;
  /** Of B. A sparse A has half as many columns. */
  readonly depth: number;
  readonly factors: readonly [a: string, b: string];
}

const MNEMONIC =
  /^v_(s?)(mfma|wmma|mfmac|wmmac)(?:_scale)?_([a-z]+\d+)_(\d+)x\d+x(\d+)_?(?:\d+b_)?([a-z\d]+)(?:_([a-z]+8))?/;

export function shapeOf(mnemonic: string): Shape | undefined {
  const match = MNEMONIC.exec(mnemonic);
  if (!match) return undefined;
  const [, sparse, unit, result, size, depth, a, b = a] = match;
  return {
    unit: unit.startsWith("mfma") ? "mfma" : "wmma",
    isSparse: sparse !== "",
    result,
    size: Number(size),
    depth: Number(depth),
    factors: [a, b],
  };
}

/** A product, without what can be read off the instruction in the same way for all. */
export type Arrangement = Omit<MatrixProduct, "reads" | "result" | "key" | "keyOfFactors" | "waveSize">;

/** The registers of an operand, or its constant as an element of `type`. */
export function sourceOf(
  instruction: Instruction,
  role: Role,
  type: ElementType,
  context: LoweringContext,
): Matrix["source"] {
  const operand = operandOf(instruction, role);
  if (operand.kind === "vector") return registerOf(instruction, role);
  const constantType = type.name === "f16" || type.name === "bf16" ? type.name : "b32";
  const value = type.bits === 64 ? sourcePair(operand, context, "f64") : sourceWord(operand, context, constantType);
  return wordsOf(value).map((word) => {
    const known = word.kind === "scalar" ? context.assume(word.register, -1) : constantValue(word);
    if (known === undefined) throw unsupported(`${instruction.mnemonic} is not implemented for that ${role} operand`);
    return known;
  });
}
