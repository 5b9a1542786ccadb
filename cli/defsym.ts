import { InvalidArgumentError } from "commander";
import { integerIn } from "../isa/assembler/integer-text.js";

export type Defsyms = Readonly<Record<string, bigint>>;

/** Reads NAME=VALUE as llvm-mc does. A later value replaces an earlier one. */
export function defsym(text: string, earlier: Defsyms = {}): Defsyms {
  const [, name, written] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("It must have the form NAME=VALUE.");
  const value = integerIn(written);
  if (value === undefined) throw new InvalidArgumentError("Its value must be an integer, such as 64, -1 or 0x40.");
  return { ...earlier, [name]: value };
}
