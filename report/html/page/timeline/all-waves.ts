import { outlineEnd, outlineOccurrence } from "./outlines.js";
import { Pane, type Row } from "./pane.js";
import type { Scene } from "./scene.js";
import { LEAST_OUTLINE } from "./surface.js";

const FULL_ROW_HEIGHT = 18;

export interface Arrangement {
  readonly bySimd: boolean;
  /** Squeezes all waves into the pane, rather than scrolling. */
  readonly fit: boolean;
}

/** A row for each wave, which shows when it issues and why it stalls. */
export class AllWaves extends Pane {
  /** The wave of each row, and the row of each wave. */
  private order: number[] = [];
  private rowOfWave: number[] = [];
  private names: string[] = [];
  private fit = true;

  constructor() {
    super("all-waves", "All waves");
  }

  arrange({ recording }: Scene, { bySimd, fit }: Arrangement): void {
    const { unit, simd, group, index } = recording.waves;
    const inGroups = (a: number, b: number): number => group[a] - group[b] || index[a] - index[b];
    const inSimds = (a: number, b: number): number => unit[a] - unit[b] || simd[a] - simd[b] || a - b;
    this.order = [...group.keys()].sort(bySimd ? inSimds : inGroups);
    this.rowOfWave = new Array(this.order.length);
    for (const [row, wave] of this.order.entries()) this.rowOfWave[wave] = row;
    this.names = this.order.map((wave) => (bySimd ? recording.simdName(wave) : recording.waveName(wave)));
    this.fit = fit;
    // What few waves leave of the pane goes to the chosen one.
    this.root.style.maxHeight = `${this.order.length * FULL_ROW_HEIGHT}px`;
  }

  reveal(wave: number): void {
    this.putCursor(this.rowOfWave[wave] ?? 0);
    this.scrollToCursor();
  }

  protected rowsOf({ recording }: Scene): Row[] {
    const fitted = Math.max(this.root.clientHeight, 1) / this.order.length;
    const height = this.fit ? Math.min(fitted, FULL_ROW_HEIGHT) : FULL_ROW_HEIGHT;
    return this.order.map((wave, row) => {
      const track = recording.activityOf(wave);
      return { wave, track, name: this.names[row], top: row * height, bottom: (row + 1) * height };
    });
  }

  protected drawChoice(scene: Scene): void {
    const { surface } = this;
    const chosen = this.mainRow(scene);
    if (!chosen) return;
    surface.pointAt(chosen.top, chosen.bottom);
    outlineOccurrence(scene, surface, chosen);
    // Outlines around all the waves of a deadlock would hide thin rows. The fault itself comes last, over the others.
    const isThin = chosen.bottom - chosen.top < LEAST_OUTLINE;
    const ends = isThin ? scene.ends.slice(0, scene.focus.finding?.ends.length) : scene.ends;
    for (const [place, { issue }] of [...ends.entries()].reverse())
      if (issue) outlineEnd(scene, surface, this.rowOf(issue.wave), place);
  }

  protected override mainRow({ wave }: Scene): Row | undefined {
    return this.rows.length > 0 ? this.rowOf(wave) : undefined;
  }

  private rowOf(wave: number): Row {
    return this.onCanvas(this.rows[this.rowOfWave[wave]]);
  }
}
