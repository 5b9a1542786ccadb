// The symbols that the user sets from outside the file.
import { badInput } from "../errors.js";
import type { Assembly } from "./assembly.js";
import { constant } from "./expression.js";

const SYMBOL_NAME = /^[a-z_.][\w.$]*$/i;

function checkedValue(name: string, value: number | bigint): bigint {
  if (!SYMBOL_NAME.test(name) || name === ".") throw badInput(`cannot define "${name}": it is not a symbol's name`);
  const isInteger = typeof value === "bigint" ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
  if (!isInteger) throw badInput(`cannot define ${name}: ${value} is not a signed 64-bit integer`);
  return BigInt(value);
}

/** Each also becomes a statement, so that what a pass writes assembles with no flags. */
export function defineGivenSymbols({ options, symbols, sections, statements }: Assembly): void {
  for (const [name, given] of Object.entries(options.defsyms ?? {})) {
    const value = checkedValue(name, given);
    symbols.assign(name, constant(value));
    statements.push({
      kind: "directive",
      name: ".set",
      text: `.set ${name}, ${value}`,
      origin: { file: options.fileName, line: 1 },
      column: 1,
      section: sections.current.name,
    });
  }
}
