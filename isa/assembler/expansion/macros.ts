import { badInput, limitReached } from "../../errors.js";
import { parseConstant, type Scope } from "../expression.js";
import { MAX_LINE_LENGTH, MAX_PARAMETERS } from "../limits.js";
import type { SourceLine } from "../source-lines.js";
import type { Token, Tokens } from "../tokens.js";

interface Parameter {
  readonly name: string;
  readonly fallback: string;
  readonly isRequired: boolean;
  /** Whether it takes all the remaining arguments. */
  readonly isVariadic: boolean;
}

export interface Macro {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly body: readonly SourceLine[];
  /** How often it has been expanded. */
  uses: number;
}

/** The text that stands for each `\name` in a body. `@` and `+` are the two counters. */
export type Substitutions = ReadonlyMap<string, string>;

/** A space separates two arguments unless one of these is next to it. */
const JOINING = /^(?:[-+~/*.^]|[=|&!<>]{1,2})$/;
const NESTING: Readonly<Record<string, number>> = { "(": 1, "[": 1, ")": -1, "]": -1 };

const endOf = (token: Token): number => token.column + token.text.length;

/** Reads one argument. Double quotes only hold it together, and are dropped. Inside brackets, spaces stay. */
export function readArgument(tokens: Tokens): string {
  let text = "";
  let depth = 0;
  for (let previous: Token | undefined; !tokens.atEnd; previous = tokens.next()) {
    const token = tokens.peek();
    const spaces = previous ? token.column - endOf(previous) : 0;
    const isJoined = JOINING.test(token.text) || JOINING.test(previous?.text ?? "");
    if (depth === 0 && (token.text === "," || (spaces > 0 && !isJoined))) break;
    if (depth > 0) text += " ".repeat(spaces);
    if (token.kind === "punctuation") depth = Math.max(0, depth + (NESTING[token.text] ?? 0));
    text += token.kind === "string" ? token.text.slice(1, -1) : token.text;
  }
  return text;
}

/** Under `.altmacro`, `%x` passes the value of `x` and `<x>` passes its text. */
function readAlternateArgument(tokens: Tokens, scope: Scope): string {
  if (tokens.accept("%")) return String(parseConstant(tokens, scope));
  const opening = tokens.peek();
  if (tokens.accept("<>")) return "";
  if (!tokens.accept("<")) return readArgument(tokens);
  while (!tokens.atEnd && tokens.peek().text !== ">") tokens.next();
  const text = tokens.line.slice(opening.column, tokens.peek().column - 1);
  tokens.expect(">");
  return text.replace(/!(.)/g, "$1");
}

/** Reads what follows a macro's name in its definition. */
export function readParameters(tokens: Tokens): Parameter[] {
  const parameters = new Map<string, Parameter>();
  for (tokens.accept(","); !tokens.atEnd; tokens.accept(",")) {
    const start = tokens.peek();
    const name = tokens.name();
    if (parameters.has(name)) throw tokens.error(`there are two parameters named ${name}`, start);
    if (parameters.size === MAX_PARAMETERS) throw limitReached(`the macro has over ${MAX_PARAMETERS} parameters`);
    const isQualified = tokens.accept(":");
    const isRequired = isQualified && tokens.accept("req");
    const isVariadic = isQualified && !isRequired && tokens.accept("vararg");
    if (isQualified && !isRequired && !isVariadic) throw tokens.expected("req or vararg");
    parameters.set(name, { name, isRequired, isVariadic, fallback: tokens.accept("=") ? readArgument(tokens) : "" });
    if (isVariadic) tokens.expectEnd();
  }
  return [...parameters.values()];
}

/** Reads the arguments of an invocation. `alternate` is the scope for `%x`, given only under `.altmacro`. */
export function readArguments(tokens: Tokens, macro: Macro, alternate?: Scope): Map<string, string> {
  const values = new Map<string, string>();
  for (let index = 0; !tokens.atEnd; index++, tokens.accept(",")) {
    const start = tokens.peek();
    const isNamed = start.kind === "name" && tokens.peek(1).text === "=";
    const parameter = isNamed ? macro.parameters.find(({ name }) => name === start.text) : macro.parameters[index];
    if (!parameter) {
      throw tokens.error(`macro ${macro.name} has no parameter ${isNamed ? start.text : `number ${index + 1}`}`);
    }
    if (isNamed) tokens.position += 2;
    if (parameter.isVariadic) values.set(parameter.name, tokens.rest());
    else values.set(parameter.name, alternate ? readAlternateArgument(tokens, alternate) : readArgument(tokens));
  }
  for (const { name, fallback, isRequired } of macro.parameters) {
    if (values.get(name)) continue;
    if (isRequired) throw badInput(`macro ${macro.name} needs a value for ${name}`);
    values.set(name, fallback);
  }
  return values;
}

const REFERENCE = /\\(\(\)|[@+]|[\w$.]+)/g;
/** Under `.altmacro` a parameter needs no backslash, and `&` joins it to what follows. */
const ALTERNATE_REFERENCE = /\\(\(\)|[@+])|\\?([\w$.]+)&?/g;

export function substitute(text: string, values: Substitutions, isAlternate: boolean): string {
  let length = text.length;
  const replace = (reference: string, name: string): string => {
    const value = name === "()" ? "" : (values.get(name) ?? reference);
    length += value.length - reference.length;
    if (length > MAX_LINE_LENGTH) throw limitReached(`the line expands to over ${MAX_LINE_LENGTH} characters`);
    return value;
  };
  return isAlternate
    ? text.replace(ALTERNATE_REFERENCE, (reference, special, name) => replace(reference, special ?? name))
    : text.replace(REFERENCE, replace);
}
