import { statementsOf } from "./statements.js";
import { splitAtCommas, unquoteName } from "./text.js";

// The outline of the LLVM IR at the top of a MIR file. Bodies are skipped; types and constants stay text until needed.

export interface IrSymbol {
  readonly name: string;
  readonly line: number;
  /** The words before its type: linkage, visibility, a calling convention. */
  readonly keywords: readonly string[];
}

export interface IrFunction extends IrSymbol {
  readonly isDefined: boolean;
  readonly parameters: readonly string[];
  readonly attributes: Readonly<Record<string, string>>;
  /** The number of the node for each kind of metadata, such as "reqd_work_group_size". */
  readonly attachments: Readonly<Record<string, string | undefined>>;
}

export interface IrGlobal extends IrSymbol {
  readonly kind: "global" | "constant" | "alias";
  readonly addressSpace: number;
  /** Its type, and then its initializer if it has one. */
  readonly value: string;
  /** Such as "align 4" and "!absolute_symbol !0". */
  readonly options: readonly string[];
}

export interface IrModule {
  readonly triple?: string;
  readonly functions: ReadonlyMap<string, IrFunction>;
  readonly globals: ReadonlyMap<string, IrGlobal>;
  /** The definition of each named type. */
  readonly types: ReadonlyMap<string, string>;
  /** What is between the braces of each node, by its number or name. */
  readonly metadata: ReadonlyMap<string, string>;
}

const NAME = String.raw`("[^"]*"|[\w.$-]+)`;
const FUNCTION = new RegExp(String.raw`^(define|declare)\s([^@]*)@${NAME}\s*\(`);
const GLOBAL = new RegExp(String.raw`^@${NAME}\s*=((?:\s+[\w()]+)*?)\s+(global|constant|alias)\s(.*)`);
const TYPE = new RegExp(String.raw`^%${NAME}\s*=\s*type\s(.*)`);
const METADATA = /^!([\w.$-]+)\s*=\s*(?:distinct\s+)?!\{(.*)\}$/;
const ATTRIBUTE_GROUP = /^attributes\s+#(\d+)\s*=(.*)/;

const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

export const isLocal = ({ keywords }: IrSymbol): boolean =>
  keywords.includes("internal") || keywords.includes("private");

function parseAttributes(text: string): [string, string][] {
  const attributes = text.matchAll(/"([^"]*)"(?:="([^"]*)")?|(?<![\w#!.])([a-z_]+)(?:\(([^()]*)\))?/g);
  return [...attributes].map(([, quoted, value, word, argument]) => [quoted ?? word, value ?? argument ?? ""]);
}

function closingParenthesis(text: string): number {
  let depth = 1;
  for (const { 0: token, index } of text.matchAll(/"[^"]*"|[()]/g)) {
    if (token === "(") depth++;
    else if (token === ")" && --depth === 0) return index;
  }
  return text.length;
}

function parseFunction(head: RegExpExecArray, line: number, groups: ReadonlyMap<string, string>): IrFunction {
  const [start, verb, keywords, name] = head;
  const rest = head.input.slice(start.length);
  const end = closingParenthesis(rest);
  const [trailer] = /^(?:"[^"]*"|[^{"])*/.exec(rest.slice(end + 1)) ?? [""];
  const grouped = [...trailer.matchAll(/#(\d+)/g)].map(([, group]) => groups.get(group));
  return {
    name: unquoteName(name),
    line,
    keywords: wordsOf(keywords),
    isDefined: verb === "define",
    parameters: splitAtCommas(rest.slice(0, end)),
    attributes: Object.fromEntries(parseAttributes([trailer, ...grouped].join(" "))),
    attachments: Object.fromEntries([...trailer.matchAll(/!([\w.]+) !(\d+)/g)].map(([, kind, node]) => [kind, node])),
  };
}

function parseGlobal([, name, keywords, kind, rest]: RegExpExecArray, line: number): IrGlobal {
  const [value = "", ...options] = splitAtCommas(rest);
  const addressSpace = Number(/addrspace\((\d+)\)/.exec(keywords)?.[1] ?? 0);
  return {
    name: unquoteName(name),
    line,
    keywords: wordsOf(keywords),
    kind: kind as IrGlobal["kind"],
    addressSpace,
    value,
    options,
  };
}

export function readIrModule(lines: readonly string[], firstLine: number): IrModule {
  const statements = statementsOf(lines, firstLine);
  const matches = (pattern: RegExp): [RegExpExecArray, number][] =>
    statements.flatMap(({ text, line }): [RegExpExecArray, number][] => {
      const match = pattern.exec(text);
      return match ? [[match, line]] : [];
    });
  const definitions = (pattern: RegExp): Map<string, string> =>
    new Map(matches(pattern).map(([[, name, text]]) => [unquoteName(name), text]));
  const byName = <T extends IrSymbol>(symbols: T[]): Map<string, T> => new Map(symbols.map((it) => [it.name, it]));

  const groups = definitions(ATTRIBUTE_GROUP);
  return {
    triple: matches(/^target\s+triple\s*=\s*"(.*)"/)[0]?.[0][1],
    functions: byName(matches(FUNCTION).map(([head, line]) => parseFunction(head, line, groups))),
    globals: byName(matches(GLOBAL).map(([head, line]) => parseGlobal(head, line))),
    types: definitions(TYPE),
    metadata: definitions(METADATA),
  };
}

/** The items of a node, without their types and quotes: `!{i32 64, !"none"}` gives "64" and "none". */
export function metadataItems(ir: IrModule, node: string | undefined): string[] {
  const items = splitAtCommas(ir.metadata.get(node ?? "") ?? "");
  return items.map((item) => (item.startsWith('!"') ? item.slice(2, -1) : item.replace(/^(i\d+\s+|!)/, "")));
}

/** The fixed address that LLVM gave a variable in LDS. */
export function absoluteAddress(ir: IrModule, name: string): number | undefined {
  const option = ir.globals.get(name)?.options.find((each) => each.startsWith("!absolute_symbol"));
  const [address] = metadataItems(ir, option?.split("!").at(-1));
  return /^\d+$/.test(address ?? "") ? Number(address) : undefined;
}
