// How one row of the listing looks.
import { baseName } from "../../../profile/figures.js";
import type { PageCost, PageLine } from "../../data.js";
import type { Costs } from "../costs.js";
import { box, type Child, classes, element, figure, segment, text } from "../dom.js";
import type { Mark } from "../focus.js";
import { rankedStalls, STALL_COLOURS } from "../palette.js";
import type { Program } from "../program.js";
import { loopSummary } from "../wording.js";
import { costCell } from "./cells.js";
import type { Row } from "./listing-rows.js";

export interface RowContext {
  readonly program: Program;
  readonly costs: Costs;
  readonly marks: ReadonlyMap<number, readonly Mark[]>;
  readonly matches: ReadonlySet<number>;
}

function brackets(row: Row): HTMLElement {
  const parts = row.loops.map((loop, depth) =>
    text(
      classes(
        "bracket",
        row.kind === "loop" && row.loop === loop && "opens",
        row.kind === "line" && depth >= row.closesFrom && "closes",
      ),
    ),
  );
  return text("brackets", ...parts);
}

function costCells(cost: PageCost | undefined, costs: Costs): HTMLElement[] {
  const stalls = rankedStalls(cost?.stalls ?? {});
  const bar = text("bar", ...stalls.map(([cause, cycles]) => segment(STALL_COLOURS[cause], cycles / costs.most.stall)));
  return [
    text("runs", cost && figure(cost.runs)),
    costCell(cost, costs.most.instruction, costs),
    text("stalled", cost && cost.stallCycles > 0 && figure(cost.stallCycles)),
    bar,
  ];
}

function originCell({ address }: PageLine, program: Program): HTMLElement {
  const origin = program.originAt(address);
  if (!origin) return text("origin");
  const number = text(classes(origin.inlinedFrom && "inlined"), `${origin.line}`);
  return text("origin", text("file", `${baseName(origin.file)}:`), number);
}

function lineCells(line: PageLine, { program, costs, marks }: RowContext): Child[] {
  const { address, instruction } = line;
  const cost = costs.at(address);
  const roles = (marks.get(address) ?? []).flatMap(({ role }) => role ?? []);
  const advice = (cost?.advice ?? []).map((one) => text("advice", one.text.split(":")[0]));
  // Both would leave too little of the instruction.
  const tags = roles.length > 0 ? roles.map((role) => text("tag", role)) : advice;
  return [
    text("address", address.toString(16)),
    program.data.origins.length > 0 && originCell(line, program),
    ...(costs.launch ? costCells(cost, costs) : []),
    element("code", { className: classes(cost?.pipe === "matrix" && "matrix") }, instruction),
    tags.length > 0 && text("tags", ...tags),
  ];
}

function lineElement(row: Row, line: PageLine, context: RowContext): HTMLElement {
  const { program, costs, marks, matches } = context;
  const mark = marks.get(line.address)?.[0];
  const hasRun = costs.launch ? costs.at(line.address) !== undefined : line.ran;
  const names = classes(
    "row line",
    !hasRun && "idle",
    program.findingsAt(line.address).length > 0 && "faulty",
    matches.has(line.address) && "match",
    mark?.kind,
  );
  const made = box(names, brackets(row), ...lineCells(line, context));
  made.ariaSelected = String(mark !== undefined);
  return made;
}

export function rowElement(row: Row, context: RowContext): HTMLElement {
  const plain = (words: string): HTMLElement => box(`row ${row.kind}`, brackets(row), text("words", words));
  switch (row.kind) {
    case "line":
      return lineElement(row, row.line, context);
    case "loop":
      return plain(row.isContinued ? `loop ${row.loop.number}, continued` : loopSummary(row.loop));
    case "fold":
      return plain(`show ${figure(row.hidden.length)} rows`);
    default:
      return plain(`${row.name}:`);
  }
}
