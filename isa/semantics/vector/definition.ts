import type { Instruction, Modifiers } from "../../instruction.js";
import { packHalves } from "../logic.js";
import type { LoweringContext, Operation, Write } from "../operation.js";
import type { ResultType, SourceType } from "./data-types.js";
import { dppFetch } from "./lane-fetch.js";
import { type Half, readElement, readSource, type Site } from "./read.js";
import { maskWrites, resultWrites } from "./write.js";

export type Lowering = (instruction: Instruction, context: LoweringContext) => Operation;

export interface Definition {
  /** The mnemonics that share the meaning. */
  readonly names: readonly string[];
  readonly lower: Lowering;
}

export type Names = string | readonly string[];
type SourceTypes<Args> = { readonly [Index in keyof Args]: SourceType<Args[Index]> };
type Body<Args extends readonly unknown[], Result> = (
  ...args: [...Args, context: LoweringContext, modifiers: Modifiers]
) => Result;

/** A meaning that makes its own writes. */
export function special(names: Names, lower: Lowering): Definition {
  return { names: typeof names === "string" ? [names] : names, lower };
}

/** A lane's result as a function of its sources. Every encoding and modifier wraps `body`, and so do `v_pk_` forms. */
export function laneWise<const Args extends readonly unknown[], Result>(
  result: ResultType<Result>,
  sources: SourceTypes<Args>,
  body: NoInfer<Body<Args, Result>>,
): Lowering {
  const evaluate = ({ instruction, context }: Site, read: (type: SourceType<unknown>, index: number) => unknown) =>
    body(...(sources.map(read) as unknown as Args), context, instruction.modifiers);

  function plainWrites(site: Site): Write[] {
    const { instruction, context } = site;
    const value = evaluate(site, (type, index) => readSource(site, index, type));
    const writes = resultWrites(site, result.encode(value, context, instruction.modifiers), result.bits);
    return result.carry ? [...writes, ...maskWrites(site, instruction.operands.carryOut, result.carry(value))] : writes;
  }

  function packedWrites(site: Site): Write[] {
    const element = (half: Half) => {
      const value = evaluate(site, (type, index) => readElement(site, index, type, half));
      return result.encode(value, site.context, site.instruction.modifiers)[0];
    };
    const [low, high] = [element("low"), element("high")];
    return resultWrites(site, result.bits === 16 ? [packHalves(low, high)] : [low, high], 2 * result.bits);
  }

  return (instruction, inWave) => {
    const context = result.modeOf?.(inWave, instruction.modifiers) ?? inWave;
    const site = { instruction, context, fetch: dppFetch(instruction, context) };
    return { writes: instruction.mnemonic.startsWith("v_pk_") ? packedWrites(site) : plainWrites(site) };
  };
}

/** Defines an instruction by its result type, its source types and what each lane computes. */
export function valu<const Args extends readonly unknown[], Result>(
  names: Names,
  result: ResultType<Result>,
  sources: SourceTypes<Args>,
  body: NoInfer<Body<Args, Result>>,
): Definition {
  return special(names, laneWise<Args, Result>(result, sources, body));
}
