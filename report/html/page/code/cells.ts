// The cells that the listing and the source share.
import type { Cost } from "../../../../emulator/profile/profile.js";
import type { Costs } from "../costs.js";
import { box, type Child, classes, element, text } from "../dom.js";
import type { RowList } from "./row-list.js";

/** Figures below this part of the greatest recede. */
const SLIGHT = 0.05;

/** Its colour deepens up to `most`. */
export function costCell(cost: Cost | undefined, most: number, costs: Costs): HTMLElement {
  const isSlight = cost !== undefined && cost.cost < SLIGHT * most;
  const cell = text(classes("cost", isSlight && "faint"), cost && costs.share(cost.cost));
  cell.style.setProperty("--heat", String((cost?.cost ?? 0) / most));
  return cell;
}

export const heading = (className: string, name: string, title: string): HTMLElement =>
  element("span", { className, title }, name);

/** The names of columns, which follow the list sideways. */
export function headingsOver<Row>(list: RowList<Row>, ...names: readonly Child[]): HTMLElement {
  const row = box("row", ...names);
  list.root.addEventListener("scroll", () => {
    row.style.marginLeft = `${-list.root.scrollLeft}px`;
  });
  return box("headings", row);
}

/** Makes a column as wide as the longest of its texts. The style sheet reads it as `--NAME-width`. */
export function fitColumn(pane: HTMLElement, name: string, texts: readonly string[]): void {
  const longest = texts.reduce((most, { length }) => Math.max(most, length), 0);
  pane.style.setProperty(`--${name}-width`, `${longest}ch`);
}
