import { type FailureKind, limitReached, WavesanError } from "../errors.js";
import { MAX_SOURCE_LINES, MAX_SOURCE_SIZE } from "./limits.js";
import type { Origin } from "./statement.js";
import { LineError } from "./tokens.js";

export interface SourceLine {
  /** With spaces in place of comments, so that columns stay true. */
  readonly text: string;
  /** What an error shows. */
  readonly shown: string;
  readonly origin: Origin;
}

/** Where to report a mistake that shows only after its line has been read. */
export interface Place {
  readonly line: SourceLine;
  readonly column: number;
}

const QUOTED = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:\\.'|[^'\n]*')/;
const BLOCK_COMMENT = /\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/;
/** Within a line, `#` needs a space on each side, since old section flags are written `#alloc`. */
const LINE_COMMENT = /(?:;|\/\/|#(?<=^[ \t]*#)|#(?<=[ \t]#)(?!\S))[^\n]*/;
const QUOTED_OR_COMMENT = new RegExp(`(${QUOTED.source})|(${BLOCK_COMMENT.source})|${LINE_COMMENT.source}`, "gm");

/** The lines of a file that hold more than comments. */
export function splitLines(source: string, file: string): SourceLine[] {
  if (source.length > MAX_SOURCE_SIZE) throw limitReached(`${file} has over ${MAX_SOURCE_SIZE} characters`);
  const plain = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const shown = plain.split("\n", MAX_SOURCE_LINES + 1);
  if (shown.length > MAX_SOURCE_LINES) throw limitReached(`${file} has over ${MAX_SOURCE_LINES} lines`);

  const uncommented = plain.replace(QUOTED_OR_COMMENT, (match, quoted, block, offset) => {
    if (!block) return quoted ?? "";
    if (match.slice(2).endsWith("*/")) return match.replace(/[^\n]+/g, (part) => " ".repeat(part.length));
    const before = plain.slice(0, offset).split("\n");
    const line = { text: "", shown: shown[before.length - 1], origin: { file, line: before.length } };
    throw errorAt({ line, column: before[before.length - 1].length + 1 }, "this comment has no closing */");
  });
  const lines: SourceLine[] = [];
  for (const [index, text] of uncommented.split("\n").entries()) {
    if (text.trim()) lines.push({ text, shown: shown[index], origin: { file, line: index + 1 } });
  }
  return lines;
}

/** A line's first word, in lower case. It finds directives in text that is not ready to be parsed. */
export const firstWord = ({ text }: SourceLine): string => /^\s*([\w.$]*)/.exec(text)?.[1].toLowerCase() ?? "";

export const startOf = (line: SourceLine): Place => ({ line, column: line.text.search(/\S|$/) + 1 });

/** An error whose message already says where it is. */
class PlacedError extends WavesanError {}

export const isPlaced = (error: WavesanError): boolean => error instanceof PlacedError;

/** Characters shown on each side of the caret. */
const CONTEXT = 160;
const MOST_INVOCATIONS = 8;

export function errorAt({ line, column }: Place, message: string, kind: FailureKind = "input"): WavesanError {
  const { origin } = line;
  const start = Math.max(0, column - CONTEXT);
  // Control characters could steer the user's terminal.
  const printable = (text: string): string => text.replace(/[^\P{Cc}\t]/gu, "?");
  const excerpt = printable(line.shown.slice(start, column + CONTEXT));
  const caret = `${excerpt.slice(0, column - 1 - start).replace(/[^\t]/g, " ")}^`;
  const notes: string[] = [];
  for (let via = origin.via; via && notes.length < MOST_INVOCATIONS; via = via.at.via) {
    notes.push(`  in ${via.kind === "macro" ? "macro " : ""}${via.name} at ${via.at.file}:${via.at.line}`);
  }
  const heading = `${origin.file}:${origin.line}:${column}: ${printable(message.slice(0, 4 * CONTEXT))}`;
  return new PlacedError(kind, [heading, excerpt, caret, ...notes].join("\n"));
}

/** Adds the place to an expected error that has none. Any other error is returned as it is. */
export function placed(error: unknown, place: Place): unknown {
  if (error instanceof PlacedError || !(error instanceof WavesanError)) return error;
  const column = error instanceof LineError ? error.column : place.column;
  return errorAt({ line: place.line, column }, error.message, error.kind);
}

/** Does work that was put off, and reports its errors at the place that asked for it. */
export function atPlace<Result>(place: Place, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw placed(error, place);
  }
}
