// Reads an instruction by trying each of its mnemonic's encodings, the shortest first, as LLVM does.
import type { Scope } from "../../assembler/expression.js";
import { LineError, type Token, type Tokens } from "../../assembler/tokens.js";
import type { WaveSize } from "../../targets.js";
import { newWords } from "../bit-field.js";
import { decodeWords } from "../decode.js";
import { writeRow } from "../encode.js";
import type { ParsedInstruction } from "../instruction-set.js";
import type { Row, Rows } from "../rows.js";
import { Reader } from "../syntax/reader.js";
import { instructionProblem, type Problem, rowProblem } from "./checks.js";
import { rowsForWord, whyUnknownMnemonic } from "./mnemonics.js";
import { isOmissible, RowParser } from "./row-parser.js";

export function parse(rows: Rows, tokens: Tokens, scope: Scope, waveSize: WaveSize): ParsedInstruction {
  const reader = new Reader(tokens, scope);
  const start = tokens.peek();
  const halves = [parseHalf(rows, reader, waveSize, false)];
  if (halves[0].row.encoding.layout.format === "vopd") {
    if (waveSize !== 32) throw tokens.error("dual instructions need wave32", start);
    tokens.expect("::");
    halves.push(parseHalf(rows, reader, waveSize, true));
  }
  tokens.expectEnd();
  refuse(instructionProblem(halves), tokens, start);
  // Going through the bits gives exactly the instruction that the decoder would.
  const words = newWords();
  for (const half of halves) writeRow(half.row, half, words);
  const instruction = decodeWords(rows, words, waveSize);
  if (!instruction) throw tokens.error(whyNotEncodable(halves[0]), start);
  const fixup = halves.find((half) => half.fixup)?.fixup;
  return fixup ? { instruction, fixup } : { instruction };
}

function refuse(problem: Problem | undefined, tokens: Tokens, start: Token): void {
  if (problem) throw tokens.error(problem.message, problem.place ?? start);
}

function parseHalf(rows: Rows, reader: Reader, waveSize: WaveSize, isSecond: boolean): RowParser {
  const { tokens } = reader;
  if (tokens.peek().kind !== "name") throw tokens.expected("an instruction");
  const mnemonic = tokens.next();
  const named = rowsForWord(rows, mnemonic.text);
  if (named.length === 0) throw tokens.error(whyUnknownMnemonic(rows, mnemonic.text), mnemonic);
  const candidates = named.filter((row) => !row.encoding.layout.isSecondHalf === !isSecond);
  const { position } = tokens;
  // The encoding that reads furthest is the one that the author meant.
  let best: { error: LineError; progress: number } | undefined;
  for (const row of candidates) {
    for (const omitsOperand of waysToRead(row)) {
      tokens.position = position;
      let isComplete = false;
      try {
        const parsed = new RowParser(reader, row, waveSize).parse(omitsOperand);
        isComplete = true;
        refuse(rowProblem(parsed), tokens, mnemonic);
        return parsed;
      } catch (error) {
        if (!(error instanceof LineError)) throw error;
        const progress = tokens.position + Number(isComplete);
        const isWider = row.encoding.layout.format === "vop3" && !row.encoding.layout.extension;
        if (!best || progress > best.progress || (progress === best.progress && isWider)) best = { error, progress };
      }
    }
  }
  throw (
    best?.error ??
    tokens.error(`${mnemonic.text} cannot be the ${isSecond ? "second" : "first"} half of a dual instruction`, mnemonic)
  );
}

const waysToRead = (row: Row): boolean[] =>
  row.operands.some((slot) => isOmissible(slot, row)) ? [false, true] : [false];

/** Some opcodes exist only with a modifier, such as `gds`. */
function whyNotEncodable({ row, modifiers }: RowParser): string {
  const preset = newWords();
  preset.set(row.shape.preset ?? []);
  const missing = row.fields.find(({ name, bits, mask }) => bits.read(preset) & mask & ~(modifiers[name] ?? 0));
  return missing ? `${row.mnemonic} needs ${missing.name}` : `${row.mnemonic} cannot be encoded with these operands`;
}
