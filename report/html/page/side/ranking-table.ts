import type { Detail, Row, Subject } from "../../../profile/ranking.js";
import type { PageRanking } from "../../data.js";
import { classes, element, figure, isSelectingText } from "../dom.js";
import type { Actions } from "../focus.js";
import { lineKey } from "../program.js";
import { Cells } from "./cells.js";
import { rove } from "./roving.js";

/** What a long table starts with, if others share its tab. */
const FIRST_ROWS = 16;

function keyOf(subject: Subject): string {
  if ("address" in subject) return `address ${subject.address}`;
  return "loop" in subject ? `loop ${subject.loop}` : lineKey(subject);
}

const line = (className: string, ...cells: readonly HTMLElement[]): HTMLElement =>
  element("div", { className, role: "row" }, ...cells);

/** One ranking, whose rows and details choose their subjects. */
export class RankingTable {
  readonly root: HTMLElement;
  private readonly table: HTMLElement;
  private readonly cells: Cells;
  /** The subject of each line that has one. */
  private readonly keys = new Map<HTMLElement, string>();

  constructor(
    ranking: PageRanking,
    sharesTab: boolean,
    private readonly actions: Actions,
  ) {
    const { title, rows, isCut } = ranking;
    const hasChoices = rows.some(({ subject }) => subject);
    const shown = sharesTab ? rows.slice(0, FIRST_ROWS) : rows;
    this.cells = new Cells(ranking, hasChoices ? "gridcell" : "cell");
    this.table = element(
      "div",
      { role: hasChoices ? "grid" : "table", ariaLabel: title },
      line("cells column-names", ...this.cells.headings()),
      ...shown.map((row) => this.groupOf(row)),
    );
    const cut = element("p", { className: "faint", hidden: !isCut }, `These are the first ${figure(rows.length)}.`);
    const end = shown.length < rows.length ? this.moreButton(rows.slice(shown.length), cut) : cut;
    this.root = element("section", { className: "ranking" }, element("h2", {}, title), this.table, end);
    const [first] = this.keys.keys();
    if (first) first.tabIndex = 0;
    rove(this.table, "[role=row][tabindex]", ["ArrowUp", "ArrowDown"]);
  }

  mark(subject: Subject | undefined): void {
    const wanted = subject && keyOf(subject);
    for (const [choice, key] of this.keys) choice.ariaSelected = String(key === wanted);
  }

  private moreButton(rest: readonly Row[], sequel: HTMLElement): HTMLElement {
    const button = element("button", { className: "link" }, `show ${figure(rest.length)} more`);
    button.onclick = () => {
      const groups = rest.map((row) => this.groupOf(row));
      this.table.append(...groups);
      const first = groups[0].firstElementChild as HTMLElement;
      first.tabIndex = -1;
      first.focus();
      button.replaceWith(sequel);
    };
    return button;
  }

  private groupOf(row: Row): HTMLElement {
    const { subject, details = [], share = 0 } = row;
    const head = line("cells", ...this.cells.of(row));
    head.style.setProperty("--share", String(share));
    if (subject) this.offer(head, subject);
    const notes = details.map((detail) => this.noteOf(detail, subject));
    return element("div", { role: "rowgroup" }, head, ...notes);
  }

  /** A click on one that has no subject chooses its row's. */
  private noteOf({ text, subject, isAdvice }: Detail, rowSubject: Subject | undefined): HTMLElement {
    const note = line(classes("note", isAdvice && "advice"), this.cells.whole(text));
    note.title = text;
    if (subject) this.offer(note, subject);
    else if (rowSubject) this.listenToPointer(note, rowSubject);
    return note;
  }

  private offer(choice: HTMLElement, subject: Subject): void {
    this.keys.set(choice, keyOf(subject));
    choice.tabIndex = -1;
    choice.onfocus = () => this.actions.describe(subject);
    choice.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.actions.choose(subject);
    };
    this.listenToPointer(choice, subject);
  }

  private listenToPointer(choice: HTMLElement, subject: Subject): void {
    choice.classList.add("choice");
    choice.onpointermove = () => this.actions.preview(subject);
    choice.onpointerleave = () => this.actions.preview();
    choice.onclick = () => {
      if (!isSelectingText()) this.actions.choose(subject);
    };
  }
}
