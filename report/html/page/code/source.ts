import type { SourceLine } from "../../../../emulator/profile/profile.js";
import { baseName } from "../../../profile/figures.js";
import type { Subject } from "../../../profile/ranking.js";
import type { PageData } from "../../data.js";
import { Costs } from "../costs.js";
import { box, classes, element, text } from "../dom.js";
import type { Actions, Focus, Mark } from "../focus.js";
import { lineKey, type Program } from "../program.js";
import { amount } from "../wording.js";
import { costCell, fitColumn, heading, headingsOver } from "./cells.js";
import { RowList } from "./row-list.js";

const TAB = "    ";

/** A file's name, or one of its lines. */
type Row = { readonly file: string; readonly isAtHand: boolean } | (SourceLine & { readonly code?: string });

const lineOf = (row: Row | undefined): SourceLine | undefined =>
  row && "line" in row ? { file: row.file, line: row.line } : undefined;

/** All the text that is at hand, and every other line that has instructions. */
function rowsOfFile(file: string, program: Program): Row[] {
  const { sources, origins } = program.data;
  const source = sources.find((one) => one.file === file);
  const withText = source?.lines.map((_, offset) => source.firstLine + offset) ?? [];
  const withCode = origins.filter((origin) => origin.file === file).map(({ line }) => line);
  const lines = [...new Set([...withText, ...withCode])].sort((a, b) => a - b);
  return [
    { file, isAtHand: source !== undefined },
    ...lines.map((line) => ({ file, line, code: program.textOf({ file, line })?.replaceAll("\t", TAB) })),
  ];
}

export const hasSource = ({ origins, sources, launches }: PageData): boolean =>
  origins.length > 0 && (sources.length > 0 || launches.length > 0);

/** The user's source, with the sum of each line's instructions. */
export class Source {
  readonly root: HTMLElement;
  private readonly list: RowList<Row>;
  private costs: Costs;
  private kinds = new Map<string, Mark["kind"]>();

  constructor(
    private readonly program: Program,
    actions: Actions,
  ) {
    const withLine = (act: (line: SourceLine) => void) => (row: Row) => {
      const line = lineOf(row);
      if (line) act(line);
    };
    this.costs = new Costs(program);
    this.list = new RowList("Lines", {
      render: (row) => this.rowElement(row),
      choose: withLine(actions.choose),
      reach: withLine(actions.describe),
      hover: (row) => actions.preview(lineOf(row)),
    });
    const { origins, launches } = program.data;
    const cost = launches.length > 0 && heading("cost", "cost", "The sum of its instructions, inlined code included");
    this.root = element(
      "section",
      { className: "code-pane source", ariaLabel: "Source" },
      box("pane-bar", element("h2", {}, "Source")),
      headingsOver(this.list, text("number", "line"), cost),
      box("body", this.list.root),
    );
    const rows = [...new Set(origins.map(({ file }) => file))].flatMap((file) => rowsOfFile(file, program));
    const lines = rows.filter((row) => "line" in row);
    this.list.setRows(rows);
    fitColumn(this.root, "line", ["line", ...lines.map(({ line }) => `${line}`)]);
    fitColumn(
      this.root,
      "text",
      lines.map(({ code = "" }) => code),
    );
  }

  showCosts(costs: Costs): void {
    this.costs = costs;
    this.list.draw();
  }

  showFocus({ subject, marks }: Focus): void {
    const line = subject && this.lineOfSubject(subject);
    this.kinds = new Map();
    // The first mark of a line decides its look.
    for (const { address, kind } of marks.toReversed()) {
      const origin = this.program.originAt(address);
      if (origin) this.kinds.set(lineKey(origin), kind);
    }
    if (line && marks.length === 0) this.kinds.set(lineKey(line), "chosen");
    this.list.draw();
    this.goTo(line);
  }

  goTo(line: SourceLine | undefined): void {
    const place = this.list.rows.findIndex((row) => "line" in row && row.line === line?.line && row.file === line.file);
    if (place >= 0) this.list.show(place);
  }

  private lineOfSubject(subject: Subject): SourceLine | undefined {
    if ("file" in subject) return subject;
    if ("address" in subject) return this.program.originAt(subject.address);
    const { file, line } = this.costs.loop(subject.loop) ?? {};
    return file && line ? { file, line } : undefined;
  }

  private rowElement(row: Row): HTMLElement {
    if (!("line" in row)) {
      const absence = !row.isAtHand && text("faint", " (its text is not at hand)");
      const name = text("words", baseName(row.file), absence);
      return element("div", { className: "row function", title: row.file }, name);
    }
    const { costs } = this;
    const kind = this.kinds.get(lineKey(row));
    const instructions = this.program.addressesOf(row).length;
    const made = box(
      classes("row line", instructions === 0 && "idle", kind),
      text("number", `${row.line}`),
      costs.launch && costCell(costs.ofLine(row), costs.most.line, costs),
      row.code === undefined ? text("faint", amount(instructions, "instruction")) : element("code", {}, row.code),
    );
    made.ariaSelected = String(kind !== undefined);
    return made;
  }
}
