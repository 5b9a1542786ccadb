// Each piece of syntax is printed and parsed side by side, so that the two cannot drift apart.
import type { Instruction, Modifiers } from "../../instruction.js";
import type { Row } from "../rows.js";
import type { ModifierSlot } from "../table.js";
import type { Reader } from "./reader.js";

export type ModifierValues = Record<string, number | undefined>;

/** A value among the operands, such as `vmcnt(0)`. */
export interface ImmediateSyntax {
  print(value: number, row: Row, modifiers: Modifiers): string;
  parse(reader: Reader, row: Row, modifiers: ModifierValues): number;
}

export interface ModifierPlace {
  readonly row: Row;
  readonly slot: ModifierSlot;
}

/** A value after the operands, such as `offset:16`. */
export interface ModifierSyntax {
  /** The words that it can start with. Without this, its own name. */
  readonly keywords?: readonly string[];
  /** The value when the text has none. Without this, the slot's, or 0. */
  readonly initial?: number;
  /** Gives "" for a value that is left out. */
  print(value: number, place: ModifierPlace & { readonly instruction: Instruction }): string;
  /** Called just after `keyword`. `current` is the value so far. */
  parse(reader: Reader, place: ModifierPlace, keyword: string, current: number): number;
}
