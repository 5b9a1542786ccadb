import { printParseErrorCode, visit } from "jsonc-parser";
import { badInput, limitReached } from "../../isa/errors.js";
import { MAX_JSON_DEPTH } from "../limits.js";
import { quoted } from "../wording.js";

const SYNTAX_ERRORS: Readonly<Record<string, string | undefined>> = {
  InvalidSymbol: "this is not JSON; keys and words need double quotes",
  InvalidEscapeCharacter: "a backslash in a string must be doubled; a path may use / instead",
  InvalidUnicode: "a backslash in a string must be doubled; a path may use / instead",
};

const inWords = (camelCase: string): string => camelCase.replace(/\B[A-Z]/g, " $&").toLowerCase();

/** Python's `json.dump` writes NaN and Infinity bare. This quotes them, outside strings, and keeps every line. */
export function quoteNonFinite(text: string): string {
  return text.replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|(-?\bInfinity\b|\bNaN\b)/g, (match, word) =>
    word ? `"${word}"` : match,
  );
}

/**
 * Parses JSON that may have comments and trailing commas. A repeated key is an error, and an integer that a double
 * would round is kept as a string.
 */
export function parseJson(text: string, fileName: string): unknown {
  const document: unknown[] = [];
  const open: (unknown[] | Record<string, unknown>)[] = [document];
  let key = "";

  const add = (value: unknown): void => {
    const parent = open[open.length - 1];
    if (Array.isArray(parent)) parent.push(value);
    else parent[key] = value;
  };
  const begin = (container: unknown[] | Record<string, unknown>, line: number): void => {
    if (open.length > MAX_JSON_DEPTH) {
      throw limitReached(`${fileName}:${line + 1}: values are nested more than ${MAX_JSON_DEPTH} deep`);
    }
    add(container);
    open.push(container);
  };

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line) => begin(Object.create(null), line),
      onArrayBegin: (_offset, _length, line) => begin([], line),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onObjectProperty(name, _offset, _length, line) {
        if (name in open[open.length - 1]) throw badInput(`${fileName}:${line + 1}: key ${quoted(name)} is repeated`);
        key = name;
      },
      onLiteralValue(value, offset, length) {
        const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
        add(isRounded ? text.slice(offset, offset + length) : value);
      },
      onError(code, offset, length, line, column) {
        // UTF-16, which the `>` of Windows PowerShell writes, is full of these.
        if (text.includes("\0")) throw badInput(`${fileName}: this is not UTF-8 text; save it as UTF-8`);
        const name = printParseErrorCode(code);
        const found = length > 0 ? quoted(text.slice(offset, offset + length)) : "the end of the file";
        throw badInput(`${fileName}:${line + 1}:${column + 1}: ${SYNTAX_ERRORS[name] ?? inWords(name)}, at ${found}`);
      },
    },
    { allowTrailingComma: true },
  );
  return document[0];
}
