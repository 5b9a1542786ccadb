// Every row of a table gives a column the same width, so cells line up even where a narrow pane wraps them.
import type { Column, Ranking, Row } from "../../../profile/ranking.js";
import { shortLine } from "../../../profile/reader.js";
import { element, swatch } from "../dom.js";
import { colourOfCause } from "../key.js";
import { lineKey } from "../program.js";
import { grouped } from "../wording.js";

/** In characters. Longer words wrap, and longer code takes a line of its own. */
const WIDEST_WORDS = 22;
const SWATCH_WIDTH = 3;
const COLUMNS_OF_CAUSES = ["cause", "mostly"];

const colourOf = (words: string, { name }: Column): string | undefined =>
  COLUMNS_OF_CAUSES.includes(name) ? colourOfCause(words) : undefined;

function shownText(words: string, { kind }: Column, { subject }: Row): string {
  if (kind === "number") return grouped(words);
  return subject && "file" in subject && words === lineKey(subject) ? shortLine(subject) : words;
}

function widthOf({ columns, rows }: Ranking, at: number): number {
  const column = columns[at];
  const lengths = rows.map((row) => {
    const words = shownText(row.cells[at], column, row);
    return words.length + (colourOf(words, column) ? SWATCH_WIDTH : 0);
  });
  const longest = Math.max(...lengths, ...column.name.split(" ").map(({ length }) => length));
  return column.kind === "words" ? Math.min(longest, WIDEST_WORDS) : longest;
}

export class Cells {
  private readonly widths: readonly number[];

  constructor(
    private readonly ranking: Ranking,
    private readonly role: "cell" | "gridcell",
  ) {
    this.widths = ranking.columns.map((_, at) => widthOf(ranking, at));
  }

  headings(): HTMLElement[] {
    return this.ranking.columns.map(({ name }, at) => this.cell(at, name ? "columnheader" : this.role, name));
  }

  of(row: Row): HTMLElement[] {
    return this.ranking.columns.map((column, at) => {
      const words = shownText(row.cells[at], column, row);
      const cell = this.cell(at, this.role, words);
      const colour = colourOf(words, column);
      if (colour) cell.prepend(swatch(colour));
      if (column.kind !== "number") cell.title = row.cells[at];
      return cell;
    });
  }

  /** One that has a line to itself. */
  whole(words: string): HTMLElement {
    return element("span", { role: this.role }, words);
  }

  private cell(at: number, role: string, words: string): HTMLElement {
    const cell = element("span", { className: this.ranking.columns[at].kind, role }, words);
    cell.style.setProperty("--letters", `${this.widths[at]}`);
    return cell;
  }
}
