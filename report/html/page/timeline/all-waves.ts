import { box } from "../dom.js";
import { themeColour } from "../palette.js";
import { labelSpans, paintActivity, TEXT_HEIGHT } from "./paint.js";
import type { Hit, Scene } from "./scene.js";
import { Surface } from "./surface.js";
import { GUTTER } from "./viewport.js";

const FULL_ROW_HEIGHT = 18;
/** The lowest row that is parted from the next. */
const TALL = 4;
const POINTER_WIDTH = 6;

export interface Arrangement {
  readonly bySimd: boolean;
  /** Squeezes all waves into the pane, rather than scrolling. */
  readonly fit: boolean;
}

/** A row for each wave, which shows when it issues and why it stalls. */
export class AllWaves {
  private readonly surface = new Surface();
  private readonly extent = box("extent", this.surface.canvas);
  readonly root = box("pane all-waves", this.extent);
  /** The wave of each row. */
  private order: number[] = [];
  private arrangement: Arrangement = { bySimd: false, fit: true };

  arrange({ data: { waves } }: Scene, arrangement: Arrangement): void {
    const { unit, simd, group, index } = waves;
    const byGroup = (a: number, b: number): number => group[a] - group[b] || index[a] - index[b];
    const bySimd = (a: number, b: number): number => unit[a] - unit[b] || simd[a] - simd[b] || a - b;
    this.order = [...group.keys()].sort(arrangement.bySimd ? bySimd : byGroup);
    this.arrangement = arrangement;
    this.setExtent();
  }

  reveal(wave: number): void {
    this.root.scrollTop = (this.order.indexOf(wave) + 0.5) * this.rowHeight - this.root.clientHeight / 2;
  }

  hit(scene: Scene, x: number, y: number): Hit | undefined {
    const wave = this.order.at(Math.floor((y + this.root.scrollTop) / this.rowHeight));
    return wave === undefined ? undefined : scene.hit(wave, scene.data.waves.firstTrack[wave], x);
  }

  draw(scene: Scene): void {
    const { surface, rowHeight } = this;
    const { firstTrack } = scene.data.waves;
    this.setExtent();
    surface.clear(scene.view.width, Math.max(this.root.clientHeight, 1));
    const parted = rowHeight >= TALL;
    this.eachRow(1, (wave, top, bottom) => {
      surface.band(top, parted ? bottom - 1 : bottom, (line) => paintActivity(scene, firstTrack[wave], line, parted));
    });
    surface.showPixels();

    const [ink, faint] = [themeColour("ink"), themeColour("faint")];
    this.eachRow(TEXT_HEIGHT, (wave, top) => {
      const name = this.arrangement.bySimd ? scene.simdName(wave) : scene.waveName(wave);
      surface.gutterLabel(name, top + Math.max(rowHeight, TEXT_HEIGHT) / 2, wave === scene.wave ? ink : faint);
      if (rowHeight >= TEXT_HEIGHT) labelSpans(scene, firstTrack[wave], surface, top + rowHeight / 2, ink);
    });
    this.pointAt(scene.wave);
    for (const { cycle } of scene.issues) surface.faultLine(scene.view.xOf(cycle));
  }

  private get rowHeight(): number {
    const fitted = Math.max(this.root.clientHeight, 1) / this.order.length;
    return this.arrangement.fit ? Math.min(fitted, FULL_ROW_HEIGHT) : FULL_ROW_HEIGHT;
  }

  private setExtent(): void {
    this.extent.style.height = this.arrangement.fit ? "100%" : `${this.order.length * FULL_ROW_HEIGHT}px`;
  }

  /** Visits the rows in view. Where they are lower than `least` pixels, one stands for those that follow it. */
  private eachRow(least: number, visit: (wave: number, top: number, bottom: number) => void): void {
    const { order, rowHeight } = this;
    const { scrollTop, clientHeight } = this.root;
    const step = Math.ceil(least / rowHeight);
    const topOf = (row: number): number => Math.round(row * rowHeight - scrollTop);
    for (let row = Math.floor(scrollTop / rowHeight); row < order.length && topOf(row) < clientHeight; row += step) {
      visit(order[row], topOf(row), topOf(row + step));
    }
  }

  private pointAt(wave: number): void {
    const { context } = this.surface;
    const top = this.order.indexOf(wave) * this.rowHeight - this.root.scrollTop;
    context.fillStyle = themeColour("accent");
    context.fillRect(-GUTTER, top, POINTER_WIDTH, Math.max(this.rowHeight, TALL));
  }
}
