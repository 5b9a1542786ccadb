// A memory operand that does not spell its address space has that of its pointer, which only the IR tells.

import type { AddressSpace, MemoryOperand } from "../ir/instruction.js";
import type { MirSource } from "../ir/source.js";
import { quoteName, unquoteName } from "../llvm-ir/text.js";
import { parseMemoryOperand } from "../mir/parse-instruction.js";

const NAME = String.raw`%("[^"]*"|[\w.$-]+)`;
const POINTER_TYPE = String.raw`\bptr(?: addrspace\((\d+)\))?`;
/** A parameter or an operand: its type, any attributes, and its name. */
const TYPED_VALUE = new RegExp(String.raw`${POINTER_TYPE}(?: [a-z_]+(?:\([^()]*\))?| \d+)* ${NAME}`, "g");
/** A result has the type after "to" if it is a cast, and otherwise that of the first pointer in the line. */
const RESULT = new RegExp(String.raw`^\s*${NAME} = (?:.* to .*?\bptr|.*?(?=addrspace\())\s*(?:addrspace\((\d+)\))?`);
const CONSTANT = new RegExp(`\`[^\`]*?${POINTER_TYPE}[^\`]*\``);

/** llc still reads typed pointers. `i32 addrspace(1)*` becomes `i32 ptr addrspace(1)`, which the patterns above take. */
const withOpaquePointers = (text: string): string => text.replace(/(?:( addrspace\(\d+\))? ?\*)+/g, " ptr$1");
const constantIn = (text: string): RegExpExecArray | null => CONSTANT.exec(withOpaquePointers(text));

/** Tells operands with different pointers apart. Undefined for one that has none. */
export const pointerOf = ({ pointer, text }: MemoryOperand): string | undefined => pointer ?? constantIn(text)?.[0];

/** The address space of each pointer that a function's IR names. */
function spacesIn(name: string, lines: readonly string[]): Map<string, string | undefined> {
  const isDefinition = (line: string): boolean => /^\s*define\s/.test(line);
  const start = lines.findIndex((line) => isDefinition(line) && line.includes(`@${quoteName(name)}(`));
  const end = lines.findIndex((line, index) => index > start && isDefinition(line));
  const own = start < 0 ? [] : lines.slice(start, end < 0 ? undefined : end);
  const spaces = new Map<string, string | undefined>();
  for (const line of own.map(withOpaquePointers)) {
    const [, result, space] = RESULT.exec(line) ?? [];
    if (result && !spaces.has(result)) spaces.set(result, space);
    for (const [, typed, value] of line.matchAll(TYPED_VALUE)) spaces.set(value, typed);
  }
  return spaces;
}

export function spaceFinder(name: string, { irLines, ir }: MirSource): (operand: MemoryOperand) => AddressSpace {
  let spaces: Map<string, string | undefined> | undefined;
  function numberOf({ pointer, text }: MemoryOperand): string | number | undefined {
    if (!pointer) return constantIn(text)?.[1];
    if (pointer.startsWith("@")) return ir.globals.get(unquoteName(pointer.slice(1)))?.addressSpace;
    spaces ??= spacesIn(name, irLines);
    return spaces.get(pointer.slice("%ir.".length));
  }
  return (operand) => {
    if (operand.addressSpace !== "flat") return operand.addressSpace;
    return parseMemoryOperand(`(load (s32), addrspace ${numberOf(operand) ?? 0})`).addressSpace;
  };
}
