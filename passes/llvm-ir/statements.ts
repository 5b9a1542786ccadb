import { withoutComment } from "./text.js";

/** What stands at the top level of the IR, on one line however it was written. */
export interface Statement {
  readonly text: string;
  readonly line: number;
}

function depthChange(text: string): number {
  const brackets = text.replace(/"[^"]*"|[^()[\]{}"]+/g, "");
  return [...brackets].reduce((depth, each) => depth + Number("([{".includes(each)) - Number(")]}".includes(each)), 0);
}

const lacksBody = (text: string): boolean => /^define\b/.test(text) && !text.endsWith("}");
const lacksEnd = (text: string): boolean => /[=,]$/.test(text) || /^declare\b[^@]*$/.test(text);

/** The lines that are not blank, with their indices. One that holds several functions comes in pieces. */
function piecesOf(lines: readonly string[]): [number, string][] {
  return lines.flatMap((line, index) => {
    const pieces = withoutComment(line).split(/(?<=\})\s*(?=(?:define|declare)\s)/);
    return pieces.map((piece): [number, string] => [index, piece.trim()]).filter(([, piece]) => piece);
  });
}

export function statementsOf(lines: readonly string[], firstLine: number): Statement[] {
  const statements: Statement[] = [];
  let parts: string[] = [];
  let line = firstLine;
  let depth = 0;
  for (const [index, part] of piecesOf(lines)) {
    if (parts.length === 0) line = firstLine + index;
    parts.push(part);
    depth += depthChange(part);
    if (depth > 0) continue;
    const text = parts.join(" ");
    if (lacksBody(text) || lacksEnd(text)) continue;
    statements.push({ text, line });
    [parts, depth] = [[], 0];
  }
  return parts.length > 0 ? [...statements, { text: parts.join(" "), line }] : statements;
}
