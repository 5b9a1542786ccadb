import { NULL_REGISTER } from "../registers.js";
import { PRIMITIVES, type Primitive, type PrimitiveName, type ValueType } from "./primitives.js";
import { simplify } from "./simplify.js";

// An expression gives one lane's value from the state before the instruction. Reusing a node computes it once.

interface Node {
  readonly type: ValueType;
  /** Whether it is the same in every lane, so that engines compute it once. */
  readonly uniform: boolean;
}

export interface Constant extends Node {
  readonly kind: "constant";
  readonly value: number;
}

export interface RegisterRead extends Node {
  /** `maskBit` is the flag for this lane's bit of a lane mask: one SGPR in wave32, a pair in wave64. */
  readonly kind: "scalar" | "vector" | "maskBit";
  readonly register: number;
}

/** A VGPR in another lane, active or not. The lane is taken modulo the wave size. */
export interface CrossLaneRead extends Node {
  readonly kind: "vectorAt";
  readonly register: number;
  readonly lane: Expr;
}

export interface LaneId extends Node {
  readonly kind: "laneId";
}

export interface Application extends Node {
  readonly kind: "apply";
  readonly primitive: Primitive;
  readonly args: readonly Expr[];
}

export type Expr = Constant | RegisterRead | CrossLaneRead | LaneId | Application;

/** A plain number stands for the word with those bits. */
export type Value = Expr | number;

/** A 64-bit integer, or the bits of a double. */
export interface Pair {
  readonly low: Expr;
  readonly high: Expr;
}

export const constant = (value: number): Expr => ({ kind: "constant", type: "word", uniform: true, value: value | 0 });
export const doubleConstant = (value: number): Expr => ({ kind: "constant", type: "double", uniform: true, value });
export const toExpr = (value: Value): Expr => (typeof value === "number" ? constant(value) : value);

export const laneId: Expr = { kind: "laneId", type: "word", uniform: false };

export function scalar(register: number): Expr {
  return register === NULL_REGISTER ? constant(0) : { kind: "scalar", type: "word", uniform: true, register };
}

export const vector = (register: number): Expr => ({ kind: "vector", type: "word", uniform: false, register });

export function maskBit(register: number): Expr {
  return register === NULL_REGISTER ? constant(0) : { kind: "maskBit", type: "word", uniform: false, register };
}

export function vectorAt(register: number, lane: Value): Expr {
  const source = toExpr(lane);
  if (source.kind === "laneId") return vector(register);
  return { kind: "vectorAt", type: "word", uniform: source.uniform, register, lane: source };
}

/** Applies a primitive, folding constants and identities such as x + 0. */
export function apply(primitive: Primitive, args: readonly Expr[]): Expr {
  let isConstant = true;
  let uniform = true;
  for (let index = 0; index < args.length; index++) {
    isConstant &&= args[index].kind === "constant";
    uniform &&= args[index].uniform;
  }
  if (isConstant) {
    const value = primitive.lane(...(args as readonly Constant[]).map((arg) => arg.value));
    return primitive.result === "word" ? constant(value) : doubleConstant(value);
  }
  const simpler = simplify(primitive, args);
  if (simpler !== undefined) return toExpr(simpler);
  return { kind: "apply", type: primitive.result, uniform, primitive, args };
}

/**
 * A function from words to a word, for what the primitives express badly, such as an 8-bit float. The JIT calls it once
 * for each lane that has no `usual` value, and that costs some twenty primitives. Names must be unique.
 */
export function opaque(name: string, lane: Primitive["lane"], usual?: Primitive["usual"]): (...args: Value[]) => Expr {
  const primitive: Primitive = { name, result: "word", unset: "any", lane, usual };
  return (...args) => apply(primitive, args.map(toExpr));
}

/** Builders, by the primitive's name: `const { add, shl } = OPS`. */
export const OPS = Object.fromEntries(
  Object.entries(PRIMITIVES).map(([name, primitive]) => [
    name,
    (...args: Value[]) => apply(primitive, args.map(toExpr)),
  ]),
) as Readonly<Record<PrimitiveName, (...args: Value[]) => Expr>>;
