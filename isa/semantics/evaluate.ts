// Evaluates a meaning for one lane from what is known, which may be little. The engines have faster ways of their own.

import { WavesanError } from "../errors.js";
import type { Instruction } from "../instruction.js";
import type { Application, Expr } from "./expr.js";
import { lower } from "./lower.js";
import type { LoweringContext, Operation } from "./operation.js";

/** Registers, each of which is undefined if it is not known. */
export interface Known {
  scalar(register: number): number | undefined;
  /** `lane` is undefined if that is not known either. */
  vector(register: number, lane: number | undefined): number | undefined;
}

/** An argument that decides the result by itself. */
const DECISIVE: Readonly<Record<string, number | undefined>> = { and: 0, or: -1 };
const SMALL_TREE = 16;

/** Asks only for the registers that can still decide the value, from left to right. */
export function evaluate(root: Expr, lane: number, waveSize: number, known: Known): number | undefined {
  // Only a large expression needs a record of the nodes that it shares.
  let values: Map<Expr, number | undefined> | undefined;
  let visits = 0;

  function applied({ primitive, args }: Application): number | undefined {
    const mask = primitive.name === "select" ? valueOfExpr(args[0]) : undefined;
    if (mask === -1 || mask === 0) return valueOfExpr(args[mask === 0 ? 2 : 1]);
    const decisive = DECISIVE[primitive.name];
    const words: number[] = [];
    for (const arg of args) {
      const word = valueOfExpr(arg);
      if (word !== undefined && word === decisive) return word;
      if (word !== undefined) words.push(word);
    }
    return words.length === args.length ? primitive.lane(...words) : undefined;
  }

  function valueOfExpr(expr: Expr): number | undefined {
    switch (expr.kind) {
      case "constant":
        return expr.value;
      case "laneId":
        return lane;
      case "scalar":
        return known.scalar(expr.register);
      case "vector":
        return known.vector(expr.register, lane);
      case "maskBit": {
        const word = known.scalar(expr.register + (lane >> 5));
        return word === undefined ? undefined : (word << (31 - lane)) >> 31;
      }
      case "vectorAt": {
        const source = valueOfExpr(expr.lane);
        return known.vector(expr.register, source === undefined ? undefined : source & (waveSize - 1));
      }
      case "apply":
        if (visits++ < SMALL_TREE) return applied(expr);
        values ??= new Map();
        if (!values.has(expr)) values.set(expr, applied(expr));
        return values.get(expr);
    }
  }
  return valueOfExpr(root);
}

/** The meaning of an instruction, unless wavesan cannot run it. */
export function meaningOf(instruction: Instruction, context: LoweringContext): Operation | undefined {
  try {
    return lower(instruction, context);
  } catch (error) {
    if (error instanceof WavesanError) return undefined;
    throw error;
  }
}
