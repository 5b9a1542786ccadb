import { badInput } from "../../isa/errors.js";

// What LLVM's IR and MIR spell alike.

/** The bytes of a string without its quotes, in which `\41` is a byte and `\\` a backslash. */
export function unescapeBytes(text: string): Buffer {
  const raw = Buffer.from(text).toString("latin1");
  const byte = (_: string, hex?: string): string => (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : "\\");
  return Buffer.from(raw.replace(/\\(?:([0-9a-f]{2})|\\)/gi, byte), "latin1");
}

export const unquoteName = (name: string): string =>
  name.startsWith('"') ? unescapeBytes(name.slice(1, -1)).toString() : name;

export function quoteName(name: string): string {
  if (/^([a-z$._-][\w$.-]*|\d+)$/i.test(name)) return name;
  const escaped = (byte: string): string => `\\${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  const bytes = Buffer.from(name).toString("latin1");
  return `"${bytes.replace(/[^ -~]|["\\]/g, escaped)}"`;
}

/** Splits at the commas that are outside brackets and strings. */
export function splitAtCommas(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(/"[^"]*"|[()[\]{}<>,]/g)) {
    if ("([{<".includes(token)) depth++;
    else if (")]}>".includes(token)) depth--;
    else if (token === "," && depth === 0) {
      items.push(text.slice(start, index).trim());
      start = index + 1;
    }
  }
  if (depth !== 0) throw badInput("a bracket has no partner");
  const last = text.slice(start).trim();
  return last || items.length > 0 ? [...items, last] : items;
}

/** Drops the comments of both kinds, except in strings. */
export function withoutComment(line: string): string {
  return line.replace(/("[^"]*")|;.*|\/\*.*?\*\//g, "$1");
}
