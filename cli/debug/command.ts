import type { Debugging } from "../../api/debug.js";
import { quoted, unknownName } from "../../api/wording.js";
import { badInput } from "../../isa/errors.js";
import type { Sources } from "./sources.js";

/** What commands work on, and what they remember from one to the next. */
export interface Context extends Debugging {
  readonly sources: Sources;
  /** Ctrl-C, for the command that is running. */
  signal?: AbortSignal;
  /** What an empty line does, if not the last command again. */
  sequel?: string;
  /** Gives the lines that follow the last listing, until the wave moves. */
  listMore?: () => string[];
  /** The exit status that the session has earned so far. */
  status: number;
  hasQuit: boolean;
}

export interface Command {
  /** The full name, then the abbreviations that win over other commands with the same start. */
  readonly names: readonly string[];
  /** Its arguments, as `help` shows them. Absent if it takes none. */
  readonly usage?: string;
  readonly summary: string;
  readonly details?: readonly string[];
  /** Whether an empty line runs it again. */
  readonly repeats?: boolean;
  /** Gives the lines to print, and throws a `WavesanError` for bad arguments. */
  run(context: Context, args: string): string[] | Promise<string[]>;
}

/** As in gdb, any start of a name will do if only one command has it. */
export function findCommand(commands: readonly Command[], word: string, what: string): Command {
  const exact = commands.find(({ names }) => names.includes(word));
  const matches = exact ? [exact] : commands.filter(({ names }) => names.some((name) => name.startsWith(word)));
  if (matches.length === 1) return matches[0];
  const fullNames = (some: readonly Command[]): string[] => some.map(({ names }) => names[0]);
  if (matches.length === 0) throw badInput(unknownName(what, word, fullNames(commands)));
  throw badInput(`${quoted(word)} could be ${fullNames(matches).join(", ")}`);
}

/** Splits a line into its command and the rest, which may start with a format, as in `print/x`. */
export function parseCommand(commands: readonly Command[], line: string, what: string): [Command, string] {
  const [word] = /^.[^\s/]*/s.exec(line) ?? [""];
  const [command, args] = [findCommand(commands, word, what), line.slice(word.length).trim()];
  if (args && command.usage === undefined) throw badInput(`${command.names[0]} takes no arguments`);
  return [command, args];
}

/** An absent count is 1. */
export function countIn(text: string): number {
  if (text === "") return 1;
  if (!/^\d{1,15}$/.test(text) || Number(text) === 0) throw badInput(`${quoted(text)} is not a count of 1 or more`);
  return Number(text);
}
