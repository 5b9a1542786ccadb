import { STT, STV } from "../code-object/elf-constants.js";
import { badInput, limitReached } from "../errors.js";
import type { Target } from "../targets.js";
import {
  constant,
  depthOf,
  type Expression,
  mapSymbols,
  resolve,
  type Scope,
  type SymbolReference,
  symbolsIn,
  type Value,
} from "./expression.js";
import { MAX_EXPRESSION_DEPTH } from "./limits.js";
import { Section, type SectionTable } from "./sections.js";
import type { Place } from "./source-lines.js";

/** One definition of a name. A variable that is set again becomes a new symbol, and earlier uses keep the old one. */
export interface AssemblySymbol {
  readonly name: string;
  /** Absent if no directive gave one. */
  binding?: number;
  visibility: number;
  type: number;
  size?: { readonly expression: Expression; readonly place: Place };
  /** A variable's definition. A label has only a value. */
  expression?: Expression;
  /** Absent until it is known. An address has its section as the base. */
  value?: Value;
  /** Whether a variable's value rests on the address of a label. */
  usesLabels?: boolean;
  /** The alignment of a variable that the driver places in LDS. */
  ldsAlignment?: number;
}

interface BoundReference extends SymbolReference {
  readonly symbol: AssemblySymbol;
}

/** After linking, the base of every address: the place where the code object is loaded. */
export const IMAGE = {};

export const isDefined = (symbol: AssemblySymbol): boolean => Boolean(symbol.value ?? symbol.expression);
export const isFunction = ({ type }: AssemblySymbol): boolean => type === STT.FUNC || type === STT.AMDGPU_HSA_KERNEL;
/** Such a symbol is not written to the code object. */
export const isTemporary = ({ name }: AssemblySymbol): boolean => name.startsWith(".L");

const usesLabels = (symbol: AssemblySymbol): boolean => Boolean(symbol.usesLabels || symbol.value?.base);
const newSymbol = (name: string): AssemblySymbol => ({ name, visibility: STV.DEFAULT, type: STT.NOTYPE });
/** Passing through a variable takes as much of the stack as this many levels of an expression. */
const LEVELS_PER_SYMBOL = 3;
const NUMERIC_PREFIX = ".Lnumeric";

/** A numeric label's name as it is written in a reference, or any other name as it is. */
export const writtenName = ({ name }: AssemblySymbol): string =>
  name.startsWith(NUMERIC_PREFIX) ? `label ${Number.parseInt(name.slice(NUMERIC_PREFIX.length), 10)}` : name;

export class SymbolTable implements Scope {
  /** Once set, sections have their addresses, and an undefined symbol is the base of its own value. */
  private isLinked = false;
  /** Variables whose values rest on those addresses. */
  private readonly linkedVariables: AssemblySymbol[] = [];
  private readonly byName = new Map<string, AssemblySymbol>();
  /** How often each numeric label has been defined. */
  private readonly numericCounts = new Map<string, number>();
  /** Variables that were found to have no value, since the last definition. It keeps evaluation linear. */
  private readonly unknown = new Set<AssemblySymbol>();
  private readonly evaluating = new Set<AssemblySymbol>();
  private depth = 0;
  /** The scope of an instruction. As in LLVM, a distance between labels is always a literal, however small it is. */
  readonly withoutLabels: Scope;

  constructor(
    readonly target: Target,
    private readonly sections: SectionTable,
  ) {
    const lookUp = (reference: SymbolReference): Value | undefined => {
      const value = this.lookUp(reference);
      return usesLabels(this.symbolOf(reference)) ? undefined : value;
    };
    this.withoutLabels = { target, lookUp };
  }

  get all(): AssemblySymbol[] {
    return [...this.byName.values()];
  }

  /** Finds a symbol, or makes an undefined one. */
  named(name: string): AssemblySymbol {
    const known = this.byName.get(name);
    if (known) return known;
    const symbol = newSymbol(name);
    this.byName.set(name, symbol);
    return symbol;
  }

  isDefined(name: string): boolean {
    const symbol = this.byName.get(name);
    return symbol !== undefined && isDefined(symbol);
  }

  /** Defines a label at the end of a section. */
  defineLabel(name: string, section: Section = this.sections.current): AssemblySymbol {
    const symbol = /^\d+$/.test(name) ? this.numericLabel(name, "define") : this.named(name);
    if (isDefined(symbol)) throw badInput(`${name} is already defined`);
    symbol.value = { offset: BigInt(section.size), base: section };
    this.forgetUnknown();
    return symbol;
  }

  /** Sets a variable to a bound expression. */
  assign(name: string, expression: Expression): void {
    let symbol = this.named(name);
    if (symbol.value && !symbol.expression) throw badInput(`${name} is already defined as a label`);
    if (symbol.expression) {
      symbol = { ...symbol };
      this.byName.set(name, symbol);
    }
    symbol.expression = expression;
    // Only values that are at hand count here. The rest wait until somebody asks.
    this.settle(symbol, expression, { target: this.target, lookUp: (use) => this.symbolOf(use).value });
    this.forgetUnknown();
  }

  /** Ties an expression to what its names mean at this point of the file, so that it can be evaluated later. */
  bind(expression: Expression): Expression {
    return mapSymbols(expression, (reference): Expression => {
      const symbol = this.symbolOf(reference);
      if (symbol.value && !usesLabels(symbol) && !reference.variant) return constant(symbol.value.offset);
      const bound: BoundReference = { ...reference, name: symbol.name, symbol };
      return bound;
    });
  }

  symbolOf(reference: SymbolReference | BoundReference): AssemblySymbol {
    if ("symbol" in reference) return reference.symbol;
    const { name } = reference;
    const { current } = this.sections;
    if (name === ".") return { ...newSymbol(name), value: { offset: BigInt(current.size), base: current } };
    if (/^\d+[bf]$/.test(name)) return this.numericLabel(name.slice(0, -1), name.endsWith("b") ? "back" : "forward");
    return this.named(name);
  }

  lookUp(reference: SymbolReference): Value | undefined {
    return reference.variant ? undefined : this.valueOf(this.symbolOf(reference));
  }

  valueOf(symbol: AssemblySymbol): Value | undefined {
    const value = symbol.value ?? this.evaluateVariable(symbol);
    if (!this.isLinked) return value;
    if (!isDefined(symbol)) return { offset: 0n, base: symbol };
    if (!(value?.base instanceof Section)) return value;
    return { offset: value.offset + BigInt(value.base.address), base: value.base.isLoaded ? IMAGE : undefined };
  }

  /** Call this each time that sections get addresses. */
  link(): void {
    this.isLinked = true;
    for (const symbol of this.linkedVariables.splice(0)) symbol.value = undefined;
    this.forgetUnknown();
  }

  private settle(variable: AssemblySymbol, expression: Expression, scope: Scope): void {
    variable.value = resolve(expression, scope);
    variable.usesLabels = symbolsIn(expression).some((use) => usesLabels(this.symbolOf(use)));
  }

  private forgetUnknown(): void {
    if (this.unknown.size > 0) this.unknown.clear();
  }

  private evaluateVariable(symbol: AssemblySymbol): Value | undefined {
    if (!symbol.expression || this.unknown.has(symbol)) return undefined;
    if (this.evaluating.has(symbol)) throw badInput(`${symbol.name} is defined in terms of itself`);
    const levels = depthOf(symbol.expression) + LEVELS_PER_SYMBOL;
    this.evaluating.add(symbol);
    this.depth += levels;
    try {
      if (this.depth > 2 * MAX_EXPRESSION_DEPTH)
        throw limitReached(`${symbol.name} is defined through too many symbols`);
      this.settle(symbol, symbol.expression, this);
    } finally {
      this.depth -= levels;
      this.evaluating.delete(symbol);
    }
    if (!symbol.value) this.unknown.add(symbol);
    else if (this.isLinked) this.linkedVariables.push(symbol);
    return symbol.value;
  }

  private numericLabel(digits: string, use: "define" | "back" | "forward"): AssemblySymbol {
    const count = this.numericCounts.get(digits) ?? 0;
    if (use === "back" && count === 0) throw badInput(`no label ${digits} comes before this line`);
    if (use === "define") this.numericCounts.set(digits, count + 1);
    return this.named(`${NUMERIC_PREFIX}${digits}_${use === "back" ? count - 1 : count}`);
  }
}
