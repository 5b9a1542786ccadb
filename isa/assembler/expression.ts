// LLVM MC's expressions. Values are signed and have 64 bits.
import type { Target } from "../targets.js";
import { MAX_EXPRESSION_DEPTH } from "./limits.js";
import { BINARY_OPERATORS, type BinaryOperator, type Callee, FUNCTIONS, UNARY_OPERATORS } from "./operators.js";
import { floatValue, integerValue, type Tokens } from "./tokens.js";

/** What may follow a symbol and `@`, to ask for a part of its address or of the distance to it. */
const VARIANTS = [
  "abs32@lo",
  "abs32@hi",
  "abs64",
  "rel32@lo",
  "rel32@hi",
  "rel64",
  "gotpcrel",
  "gotpcrel32@lo",
  "gotpcrel32@hi",
] as const;

export type Variant = (typeof VARIANTS)[number];

/** `name` is also `.`, for the current address, or `1b` and `1f`, for numeric labels. */
export interface SymbolReference {
  readonly kind: "symbol";
  readonly name: string;
  readonly variant?: Variant;
}

export type Expression =
  | { readonly kind: "constant"; readonly value: bigint }
  | SymbolReference
  | {
      readonly kind: "binary";
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly kind: "call"; readonly callee: Callee; readonly args: readonly Expression[] };

/** A number, or with `base` a distance from something whose address is open, such as the start of a section. */
export interface Value {
  readonly offset: bigint;
  readonly base?: object;
}

export interface Scope {
  readonly target: Target;
  /** Gives undefined if the symbol's value is not yet known. */
  lookUp(symbol: SymbolReference): Value | undefined;
}

export const constant = (value: bigint): Expression => ({ kind: "constant", value });

/** A scope for text that stands alone. */
export const emptyScope = (target: Target): Scope => ({ target, lookUp: () => undefined });

export const parseExpression = (tokens: Tokens): Expression => parseBinary(tokens, 0, 0);

/** Stops before any binary operator, as is needed between the bars of `|x|`. */
export const parseTerm = (tokens: Tokens): Expression => parseUnary(tokens, 0);

/** Parses an expression whose value must be known here and now. */
export function parseConstant(tokens: Tokens, scope: Scope): bigint {
  const start = tokens.peek();
  const expression = parseExpression(tokens);
  const value = evaluate(expression, scope);
  if (value === undefined) throw tokens.error(`expected a constant, but ${whyUnknown(expression, scope)}`, start);
  return value;
}

function parseBinary(tokens: Tokens, precedence: number, depth: number): Expression {
  let left = parseUnary(tokens, depth);
  let levels: number | undefined;
  for (;;) {
    const operator = BINARY_OPERATORS.get(tokens.peek().text);
    if (!operator || operator.precedence < precedence) return left;
    tokens.next();
    // Each operator puts all that came before it one level deeper.
    levels = (levels ?? depthOf(left)) + 1;
    left = { kind: "binary", operator, left, right: parseBinary(tokens, operator.precedence + 1, depth + levels) };
  }
}

function parseUnary(tokens: Tokens, depth: number): Expression {
  if (depth > MAX_EXPRESSION_DEPTH) throw tokens.error(`the expression has over ${MAX_EXPRESSION_DEPTH} levels`);
  const token = tokens.peek();
  if (token.kind === "integer") {
    const value = integerValue(tokens.next());
    if (value !== BigInt.asUintN(64, value)) throw tokens.error("the number needs more than 64 bits", token);
    return constant(BigInt.asIntN(64, value));
  }
  if (token.kind === "float") return constant(new BigInt64Array(Float64Array.of(floatValue(tokens.next())).buffer)[0]);
  if (tokens.accept("(")) {
    const inner = parseBinary(tokens, 0, depth + 1);
    tokens.expect(")");
    return inner;
  }
  const operator = UNARY_OPERATORS.get(token.text);
  if (operator) {
    tokens.next();
    return { kind: "call", callee: operator, args: [parseUnary(tokens, depth + 1)] };
  }
  const callee = FUNCTIONS.get(token.text);
  return callee && tokens.peek(1).text === "(" ? parseCall(tokens, callee, depth) : parseSymbol(tokens);
}

function parseCall(tokens: Tokens, callee: Callee, depth: number): Expression {
  const start = tokens.next();
  const args: Expression[] = [];
  tokens.expect("(");
  do args.push(parseBinary(tokens, 0, depth + 1));
  while (tokens.accept(","));
  tokens.expect(")");
  if (callee.arity && args.length !== callee.arity) {
    throw tokens.error(`${callee.text} takes ${callee.arity} arguments`, start);
  }
  return { kind: "call", callee, args };
}

function parseSymbol(tokens: Tokens): SymbolReference {
  const { kind, text } = tokens.peek();
  if (kind !== "name" && kind !== "string") throw tokens.expected("an expression");
  if (/^\d/.test(text) && !/^\d+[bf]$/.test(text)) throw tokens.error(`${text} is not a number`);
  const name = tokens.name();
  const suffix = tokens.peek();
  const parts: string[] = [];
  while (tokens.accept("@")) parts.push(tokens.name().toLowerCase());
  if (parts.length === 0) return { kind: "symbol", name };
  const variant = VARIANTS.find((known) => known === parts.join("@"));
  if (!variant) throw tokens.error(`unknown relocation @${parts.join("@")}; these are: ${VARIANTS.join(", ")}`, suffix);
  return { kind: "symbol", name, variant };
}

/** The number that an expression stands for, or undefined if it is an address or not yet known. */
export function evaluate(expression: Expression, scope: Scope): bigint | undefined {
  const value = resolve(expression, scope);
  return value?.base ? undefined : value?.offset;
}

/** Like `evaluate`, but an address plus or minus a number has a value too. */
export function resolve(expression: Expression, scope: Scope): Value | undefined {
  switch (expression.kind) {
    case "constant":
      return { offset: expression.value };
    case "symbol":
      return scope.lookUp(expression);
    case "call": {
      const args = expression.args.map((arg) => evaluate(arg, scope));
      return args.every((arg) => arg !== undefined) ? wrap(expression.callee.apply(args, scope.target)) : undefined;
    }
    case "binary": {
      const left = resolve(expression.left, scope);
      const right = left && resolve(expression.right, scope);
      return left && right && combine(expression.operator, left, right);
    }
  }
}

function combine({ text, apply }: BinaryOperator, left: Value, right: Value): Value | undefined {
  const offset = apply(left.offset, right.offset);
  if (!left.base && !right.base) return wrap(offset);
  if (text === "+" && !(left.base && right.base)) return wrap(offset, left.base ?? right.base);
  if (text === "-" && !right.base) return wrap(offset, left.base);
  return text === "-" && left.base === right.base ? wrap(offset) : undefined;
}

const wrap = (offset: bigint | undefined, base?: object): Value | undefined =>
  offset === undefined ? undefined : { offset: BigInt.asIntN(64, offset), base };

/** A copy of an expression with each symbol replaced. */
export function mapSymbols(expression: Expression, replace: (symbol: SymbolReference) => Expression): Expression {
  switch (expression.kind) {
    case "constant":
      return expression;
    case "symbol":
      return replace(expression);
    case "call":
      return { ...expression, args: expression.args.map((arg) => mapSymbols(arg, replace)) };
    case "binary":
      return {
        ...expression,
        left: mapSymbols(expression.left, replace),
        right: mapSymbols(expression.right, replace),
      };
  }
}

export function symbolsIn(expression: Expression): SymbolReference[] {
  const symbols: SymbolReference[] = [];
  mapSymbols(expression, (symbol) => {
    symbols.push(symbol);
    return symbol;
  });
  return symbols;
}

/** Says why `evaluate` gave no value. */
export function whyUnknown(expression: Expression, scope: Scope): string {
  const symbols = symbolsIn(expression);
  const unknown = symbols.find((symbol) => !scope.lookUp(symbol));
  if (unknown) return `${unknown.name} has no value here`;
  const address = symbols.find((symbol) => scope.lookUp(symbol)?.base);
  return address ? `${address.name} is an address` : "it divides by zero";
}

export function depthOf(expression: Expression): number {
  if (expression.kind === "binary") return 1 + Math.max(depthOf(expression.left), depthOf(expression.right));
  if (expression.kind !== "call") return 1;
  return 1 + expression.args.reduce((deepest, arg) => Math.max(deepest, depthOf(arg)), 0);
}
