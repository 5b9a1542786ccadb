// A MIR file is a stream of YAML documents. Bodies and the IR are cut out by line, so that each line keeps its number
// and the YAML library sees only the short headers.

export interface Lines {
  readonly lines: readonly string[];
  /** The number of the first, counted from 1. */
  readonly first: number;
}

export interface FunctionDocument {
  /** The document without its body, unless that is written as a quoted string. */
  readonly header: Lines;
  readonly body: Lines;
}

export interface MirDocuments {
  readonly ir: Lines;
  readonly functions: readonly FunctionDocument[];
}

const START = /^---(\s|$)/;
const END = /^(---|\.\.\.)(\s|$)/;
const isBlank = (line: string): boolean => /^\s*(#|$)/.test(line);
const withoutYamlComment = (line: string): string => (line.startsWith("#") ? "" : line);
const indentOf = (line: string): number => line.search(/\S|$/);

function indexFrom(lines: readonly string[], from: number, test: (line: string) => boolean): number {
  let at = from;
  while (at < lines.length && !test(lines[at])) at++;
  return at;
}

function cutBody({ lines, first }: Lines): FunctionDocument {
  const key = indexFrom(lines, 0, (line) => /^\s*body\s*:\s*(\||#|$)/.test(line));
  const start = /^\s*\|/.test(lines[key + 1] ?? "") ? key + 2 : key + 1;
  const end = indexFrom(lines, start, (line) => !isBlank(line) && indentOf(line) <= indentOf(lines[key]));
  return {
    header: { lines: [...lines.slice(0, key), ...lines.slice(end)], first },
    body: { lines: lines.slice(start, end).map((line) => (isBlank(line) ? "" : line)), first: first + start },
  };
}

export function splitDocuments(text: string): MirDocuments {
  const lines = text.split(/\r\n?|\n/);
  let ir: Lines = { lines: [], first: 1 };
  const functions: FunctionDocument[] = [];
  for (let at = 0; at < lines.length; ) {
    const line = lines[at];
    if (isBlank(line) || /^(\.\.\.(\s|$)|%YAML)/.test(line)) {
      at++;
      continue;
    }
    // A YAML formatter moves the `|` that opens the IR to a line of its own.
    if (START.test(line) && /^\s*\|/.test(lines[at + 1] ?? "")) at++;
    const isIr = /^(---)?\s*\|/.test(lines[at]);
    const start = isIr ? at + 1 : at;
    at = indexFrom(lines, at + 1, (each) => END.test(each));
    const document = { lines: lines.slice(start, at).map((each) => each.replace(START, "")), first: start + 1 };
    if (isIr) ir = { ...document, lines: document.lines.map(withoutYamlComment) };
    else if (!document.lines.every(isBlank)) functions.push(cutBody(document));
  }
  return { ir, functions };
}
