import { groupedBy } from "../../../../emulator/profile/sums.js";
import type { Subject } from "../../../profile/ranking.js";
import { shortLine } from "../../../profile/reader.js";
import { Costs } from "../costs.js";
import { box, element, figure, text } from "../dom.js";
import type { Actions, Focus } from "../focus.js";
import type { Program } from "../program.js";
import { loopSummary } from "../wording.js";
import { fitColumn, heading, headingsOver } from "./cells.js";
import { Finder } from "./finder.js";
import { type RowContext, rowElement } from "./listing-row.js";
import { addressOf, folded, placesOf, type Row, rowsOf } from "./listing-rows.js";
import { Minimap } from "./minimap.js";
import { RowList } from "./row-list.js";

function subjectOf(row: Row | undefined): Subject | undefined {
  if (row?.kind === "line") return { address: row.line.address };
  return row?.kind === "loop" ? { loop: row.loop.number } : undefined;
}

const costHeadings = (): HTMLElement[] => [
  heading("runs", "runs", "How often a wave ran it"),
  heading("cost", "cost", "Its share of the cycles of all waves. A wait's stall is charged to what it waited for."),
  heading("stalled", "stalled", "The cycles that waves stood here"),
  heading("bar-heading", "stall", "The cycles that waves stood here, by cause"),
];

export interface ListingActions extends Actions {
  /** The finder has gone to an instruction. */
  visit(address: number): void;
  /** The finder has a new query, whose matches take the place of all marks. */
  startSearch(): void;
}

/** The code, with its loops and costs. */
export class Listing {
  readonly root: HTMLElement;
  readonly finder: Finder;
  private readonly list: RowList<Row>;
  private readonly minimap = new Minimap((place) => this.list.show(place));
  private readonly loopInView = text("loop-in-view");
  private context: RowContext;
  private allRows: readonly Row[] = [];

  constructor(
    program: Program,
    private readonly actions: ListingActions,
  ) {
    this.context = { program, costs: new Costs(program), marks: new Map(), matches: new Set() };
    this.list = new RowList("Instructions", {
      render: (row) => rowElement(row, this.context),
      choose: (row) => this.choose(row),
      hover: (row) => actions.preview(subjectOf(row)),
      reach: (row) => this.reach(row),
    });
    this.finder = new Finder(program, {
      visit: (address) => actions.visit(address),
      showMatches: (matches) => this.showMatches(matches),
      startSearch: () => actions.startSearch(),
    });
    const headings = headingsOver(
      this.list,
      text("brackets"),
      heading("address", "addr", "Its address, in hexadecimal"),
      program.data.origins.length > 0 &&
        heading("origin", "line", "Your line of source. It is underlined where the code was inlined."),
      ...(program.data.launches.length > 0 ? costHeadings() : []),
      text("", "instruction"),
    );
    this.root = element(
      "section",
      { className: "code-pane listing", ariaLabel: "Listing" },
      box("pane-bar", element("h2", {}, "Listing"), this.loopInView, this.finder.root),
      headings,
      box("body", this.list.root, this.minimap.root),
    );
    this.list.root.addEventListener("scroll", () => this.nameLoopInView());
  }

  showCosts(costs: Costs): void {
    this.context = { ...this.context, costs };
    this.allRows = rowsOf(this.context.program.data.listing, costs);
    this.fitColumns();
    this.setRows(this.allRows);
  }

  /** Marks rows, and brings them into view. Those of one instruction or finding come at once, however far apart. */
  showFocus(focus: Focus): void {
    const { subject, marks } = focus;
    this.context = { ...this.context, marks: groupedBy(marks, ({ address }) => address) };
    const addresses = new Set(this.context.marks.keys());
    const isFolding = subject !== undefined && "address" in subject;
    this.setRows(isFolding ? folded(this.allRows, addresses, this.list.room) : this.allRows);
    this.finder.showMarks(addresses, marks.at(0)?.address);
    this.reveal(focus);
  }

  goTo(address: number): void {
    const placeIn = (rows: readonly Row[]): number => rows.findIndex((row) => addressOf(row) === address);
    if (placeIn(this.list.rows) < 0) this.setRows(this.allRows);
    this.list.show(placeIn(this.list.rows));
  }

  private reveal({ subject, marks }: Focus): void {
    const { list } = this;
    const places = placesOf(list.rows, this.context.marks);
    if (!subject || places.length === 0) return;
    const [first, last] = [places[0], places[places.length - 1]];
    if ("loop" in subject) {
      const opening = list.rows.findIndex((row) => row.kind === "loop" && row.loop.number === subject.loop);
      list.show(opening, opening, Math.min(last, opening + list.room - 2));
      return;
    }
    const foremost = places.find((place) => addressOf(list.rows[place]) === marks[0].address) ?? first;
    if (last - first < list.room || "address" in subject) list.show(foremost, first, last);
    else list.show(foremost);
  }

  private choose(row: Row): void {
    const subject = subjectOf(row);
    if (subject) this.actions.choose(subject);
    if (row.kind !== "fold") return;
    this.setRows(
      this.list.rows.flatMap((other) => (other === row ? row.hidden : other)),
      row.hidden[0],
    );
  }

  private reach(row: Row): void {
    const subject = subjectOf(row);
    if (subject) this.actions.describe(subject);
  }

  private showMatches(matches: ReadonlySet<number>): void {
    this.context = { ...this.context, matches };
    this.setRows(this.list.rows);
  }

  /** If the cursor's row is folded away or unfolded, the cursor stays near. */
  private setRows(rows: readonly Row[], anchor = this.list.cursor): void {
    const isGone = anchor?.kind === "fold" && !rows.includes(anchor);
    this.list.setRows(rows, isGone ? anchor.hidden[0] : anchor);
    this.minimap.show(rows, this.context);
    this.nameLoopInView();
  }

  /** A long loop's own row is mostly out of view. */
  private nameLoopInView(): void {
    const loop = this.list.rows[this.list.top]?.loops.at(-1);
    this.loopInView.textContent = loop ? `in ${loopSummary(loop)}` : "";
  }

  private fitColumns(): void {
    const { program, costs } = this.context;
    const { instructions, data } = program;
    const depth = this.allRows.reduce((most, { loops }) => Math.max(most, loops.length), 0);
    const runs = costs.launch?.costs.reduce((most, cost) => Math.max(most, cost.runs), 0) ?? 0;
    const columns = {
      address: ["addr", instructions.at(-1)?.address.toString(16) ?? ""],
      line: ["line", ...data.origins.map(({ line }) => `${line}`)],
      origin: ["line", ...data.origins.map(shortLine)],
      runs: ["runs", figure(runs)],
      stalled: ["stalled", figure(costs.most.stall)],
      text: instructions.map(({ instruction }) => instruction),
    };
    for (const [name, texts] of Object.entries(columns)) fitColumn(this.root, name, texts);
    this.root.style.setProperty("--depth", `${depth}`);
    this.root.classList.toggle("one-file", new Set(data.origins.map(({ file }) => file)).size < 2);
  }
}
