import { badInput } from "../../isa/errors.js";

const PIECE = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|./gs;

/** Splits at spaces, with quotes and backslashes as in a POSIX shell. Nothing is expanded. */
export function splitFlags(text: string): string[] {
  const words: string[] = [];
  let isInWord = false;
  for (const [piece, space, single, double, escaped, plain] of text.matchAll(PIECE)) {
    const part = single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain;
    if (space === undefined && part === undefined) throw badInput(`--with=${text}: nothing ends the ${piece}`);
    if (part !== undefined) words.push((isInWord ? words.pop() : "") + part);
    isInWord = part !== undefined;
  }
  return words;
}
