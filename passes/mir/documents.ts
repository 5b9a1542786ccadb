// A MIR file is a stream of YAML documents. Bodies and the IR are cut out by line, so that each line keeps its number
// and the YAML library sees only the short headers.

export interface Lines {
  readonly lines: readonly string[];
  /** The number of the first, counted from 1. */
  readonly first: number;
}

export interface FunctionDocument {
  /** The document, with its body blanked. */
  readonly header: Lines;
  readonly body: Lines;
}

export interface MirDocuments {
  readonly ir: Lines;
  readonly functions: readonly FunctionDocument[];
  /** The comments that stand outside the documents. */
  readonly comments: readonly string[];
}

const START = /^---(\s|$)/;
const END = /^(---|\.\.\.)(\s|$)/;
const isIndented = (line: string): boolean => /^(\s|#|$)/.test(line);
const withoutYamlComment = (line: string): string => (line.startsWith("#") ? "" : line);

function indexFrom(lines: readonly string[], from: number, test: (line: string) => boolean): number {
  let at = from;
  while (at < lines.length && !test(lines[at])) at++;
  return at;
}

function cutBody({ lines, first }: Lines): FunctionDocument {
  const key = indexFrom(lines, 0, (line) => /^body:\s*\|/.test(line));
  const end = indexFrom(lines, key + 1, (line) => !isIndented(line));
  return {
    header: { lines: [...lines.slice(0, key), ...lines.slice(end)], first },
    body: { lines: lines.slice(key + 1, end).map(withoutYamlComment), first: first + key + 1 },
  };
}

export function splitDocuments(text: string): MirDocuments {
  const lines = text.split(/\r\n?|\n/);
  let ir: Lines = { lines: [], first: 1 };
  const functions: FunctionDocument[] = [];
  const comments: string[] = [];
  for (let at = 0; at < lines.length; ) {
    const line = lines[at];
    if (/^\s*(#|$)|^\.\.\.(\s|$)/.test(line)) {
      comments.push(line);
      at++;
      continue;
    }
    // A YAML formatter moves the `|` that opens the IR to a line of its own.
    if (START.test(line) && lines[at + 1]?.startsWith("|")) at++;
    const isIr = /^(---\s+)?\|/.test(lines[at]);
    const start = isIr || START.test(line) ? at + 1 : at;
    at = indexFrom(lines, at + 1, (each) => END.test(each));
    const document = { lines: lines.slice(start, at), first: start + 1 };
    if (isIr) ir = { ...document, lines: document.lines.map(withoutYamlComment) };
    else if (document.lines.some((each) => !isIndented(each))) functions.push(cutBody(document));
  }
  return { ir, functions, comments };
}
