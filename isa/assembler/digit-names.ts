// llc prints a symbol such as `64bit_add` without quotes, though a word that starts with a digit is otherwise a number.
import type { SourceLine } from "./source-lines.js";

const DECLARED = /^\s*\.(?:type|globl|weak|hidden|protected|amdgpu_lds)\s+(\d[\w.$]*)/;
const RELOCATED = /(?<![\w.$])(\d[\w.$]*)@(?:abs|rel|got)/;
/** These stay what they look like. `1f` and `1b` are uses of a numeric label. */
const NUMBER_OR_LABEL = /^(?:\d+[bf]?|0x[\da-f]+|\d+\.\d*)$/i;
const SUFFIX = /\.\w+$/;
const STRING_OR_WORD = /"(?:[^"\\]|\\.)*"|(?<![\w.$])\d[\w.$]*/g;

/** Quotes each such name that the file declares or relocates, and those derived from it, such as `64bit_add.num_vgpr`. */
export function withDigitNamesQuoted(lines: SourceLine[]): SourceLine[] {
  const found = lines.flatMap(({ text }) => (DECLARED.exec(text) ?? RELOCATED.exec(text))?.[1] ?? []);
  const names = new Set(found.filter((name) => !NUMBER_OR_LABEL.test(name)));
  if (names.size === 0) return lines;
  const quoted = (word: string): string =>
    names.has(word) || names.has(word.replace(SUFFIX, "")) ? `"${word}"` : word;
  return lines.map((line) => ({ ...line, text: line.text.replace(STRING_OR_WORD, quoted) }));
}
