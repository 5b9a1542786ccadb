import { box, clamp, element } from "../dom.js";
import { type Band, labelBand, paintBand } from "./paint.js";
import type { Hit, Scene } from "./scene.js";
import { firstWhere } from "./search.js";
import { LEAST_OUTLINE, Surface, TEXT_HEIGHT } from "./surface.js";
import { GUTTER } from "./viewport.js";

/** Its pixels count from the top of all that the pane can scroll to. They need not be whole. */
export interface Row extends Band {
  readonly name?: string;
  /** Where the cursor goes when it comes to the row. */
  readonly cycle?: number;
}

/** Rows of tracks under the ruler, with a cursor. Only what is in view is drawn. */
export abstract class Pane {
  protected readonly surface = new Surface();
  readonly canvas = this.surface.canvas;
  readonly cursor = box("cursor");
  protected readonly extent = box("extent", this.canvas, this.cursor);
  readonly root: HTMLElement;
  protected rows: readonly Row[] = [];
  private cursorRow = 0;

  constructor(className: string, ariaLabel: string) {
    const properties = { className: `pane ${className}`, role: "application", ariaLabel, tabIndex: 0 };
    this.root = element("div", properties, this.extent);
  }

  /** After the pane's height or the reader's choice has changed. */
  layOut(scene: Scene): void {
    this.rows = this.rowsOf(scene);
    this.extent.style.height = `${Math.floor(this.rows.at(-1)?.bottom ?? 0)}px`;
    this.moveCursor(0);
  }

  /** `y` is the canvas's. Among rows too thin to aim at, a wave of the finding takes as much as its outline does. */
  rowAt(scene: Scene, y: number): number | undefined {
    const { rows } = this;
    const offset = y + this.root.scrollTop;
    const index = this.firstRowBelow(offset);
    if (index === rows.length || rows[index].top > offset) return undefined;
    const reach = Math.max(LEAST_OUTLINE - (rows[index].bottom - rows[index].top), 0);
    const first = this.firstRowBelow(offset - reach);
    const near = rows.slice(first, this.firstRowBelow(offset + reach) + 1);
    const marked = scene.isWaveOfFinding(rows[index].wave)
      ? -1
      : near.findIndex(({ wave }) => scene.isWaveOfFinding(wave));
    return marked < 0 ? index : first + marked;
  }

  hit({ recording }: Scene, cycle: number, index = this.cursorRow): Hit | undefined {
    const row = this.rows.at(index);
    return row && { wave: row.wave, track: row.track, cycle, span: recording.spanAt(row.track, cycle) };
  }

  get cursorCycle(): number | undefined {
    return this.rows.at(this.cursorRow)?.cycle;
  }

  putCursor(index: number): void {
    this.cursorRow = clamp(index, 0, this.rows.length - 1);
  }

  moveCursor(rows: number): void {
    this.putCursor(this.cursorRow + rows);
  }

  scrollToCursor(): void {
    const { root } = this;
    const { top, bottom } = this.rows.at(this.cursorRow) ?? { top: 0, bottom: 0 };
    root.scrollTop = clamp(root.scrollTop, bottom - root.clientHeight, top);
  }

  draw(scene: Scene): void {
    const { surface } = this;
    const height = clamp(this.extent.offsetHeight, 1, this.root.clientHeight);
    surface.clear(scene.view.width, height);
    const bands = this.rowsInView(1);
    for (const band of bands) paintBand(scene, surface, band);
    surface.showPixels();
    for (const band of bands) labelBand(scene, surface, band);
    this.writeNames(scene, height);
    this.drawChoice(scene);
    this.placeCursor(scene);
  }

  protected abstract rowsOf(scene: Scene): Row[];

  protected abstract drawChoice(scene: Scene): void;

  /** A row that is named even where rows are too thin for all to be. */
  protected mainRow(_scene: Scene): Row | undefined {
    return undefined;
  }

  /** In the canvas's pixels. */
  protected onCanvas(row: Row): Row {
    const { scrollTop } = this.root;
    return { ...row, top: Math.round(row.top - scrollTop), bottom: Math.round(row.bottom - scrollTop) };
  }

  private writeNames(scene: Scene, height: number): void {
    const { surface } = this;
    const middleOf = ({ top, bottom }: Row): number =>
      clamp((top + bottom) / 2, TEXT_HEIGHT / 2, height - TEXT_HEIGHT / 2);
    const main = this.mainRow(scene);
    const isClear = (row: Row): boolean => !main || Math.abs(middleOf(row) - middleOf(main)) >= TEXT_HEIGHT;
    const isInView = ({ top, bottom }: Row): boolean => top + bottom >= 0 && top + bottom <= 2 * height;
    const others = this.rowsInView(TEXT_HEIGHT, ({ name }) => name !== undefined)
      .map((row) => ({ ...row, bottom: Math.max(row.bottom, row.top + TEXT_HEIGHT) }))
      .filter((row) => isClear(row) && row.bottom <= height);
    for (const row of [...others, ...(main ? [main] : [])].filter(isInView)) {
      const ink = row.wave === scene.wave ? surface.theme.ink : surface.theme.faint;
      surface.gutterLabel(row.name ?? "", middleOf(row), ink);
    }
  }

  private firstRowBelow(offset: number): number {
    return firstWhere(0, this.rows.length, (index) => this.rows[index].bottom > offset);
  }

  /** Where rows start less than `least` pixels apart, one stands for those that follow it. */
  private rowsInView(least: number, isWanted: (row: Row) => boolean = () => true): Row[] {
    const { rows } = this;
    const { scrollTop, clientHeight } = this.root;
    const shown: Row[] = [];
    let index = this.firstRowBelow(scrollTop);
    while (index < rows.length && rows[index].top < scrollTop + clientHeight) {
      const row = rows[index++];
      if (!isWanted(row)) continue;
      index = firstWhere(index, rows.length, (next) => rows[next].top >= row.top + least);
      shown.push(this.onCanvas({ ...row, bottom: Math.max(row.bottom, rows[index - 1].bottom) }));
    }
    return shown;
  }

  private placeCursor(scene: Scene): void {
    const { view, recording, anchor } = scene;
    const [row, span] = [this.rows.at(this.cursorRow), this.hit(scene, anchor)?.span];
    if (!row) return;
    const { start, end } = recording.spans;
    const cycles = span === undefined ? [anchor, anchor] : [start[span], end[span]];
    const [left, right] = cycles.map((cycle) => clamp(view.xOf(cycle), 0, view.width));
    Object.assign(this.cursor.style, {
      left: `${GUTTER + Math.min(left, view.width - LEAST_OUTLINE / 2)}px`,
      width: `${Math.max(right - left, LEAST_OUTLINE / 2)}px`,
      top: `${row.top}px`,
      height: `${Math.max(row.bottom - row.top - 1, LEAST_OUTLINE / 2)}px`,
    });
  }
}
