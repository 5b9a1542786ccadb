import { addTo } from "../../../../emulator/profile/sums.js";
import { element } from "../dom.js";
import { themeColour } from "../palette.js";
import type { RowContext } from "./listing-row.js";
import type { Row } from "./listing-rows.js";

/** In pixels. Costs are drawn left of the marks. */
const COST_WIDTH = 9;
const MARK_WIDTH = 4;
const LEAST_HEIGHT = 2;

/** All rows at a glance, beside the scroll bar: where the cost lies, and the marks and matches. */
export class Minimap {
  readonly root = element("div", { className: "minimap", ariaHidden: "true" });
  private readonly canvas = element("canvas", { width: COST_WIDTH + MARK_WIDTH });
  private rows: readonly Row[] = [];
  private context: RowContext | undefined;

  constructor(goTo: (place: number) => void) {
    const { root, canvas } = this;
    root.append(canvas);
    canvas.onclick = ({ offsetY }) => goTo(Math.floor((offsetY / canvas.height) * this.rows.length));
    new ResizeObserver(() => this.draw()).observe(root);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  show(rows: readonly Row[], context: RowContext): void {
    this.rows = rows;
    this.context = context;
    this.draw();
  }

  private draw(): void {
    const { canvas, rows, context } = this;
    canvas.height = this.root.clientHeight;
    const pen = canvas.getContext("2d");
    if (!pen || !context) return;
    const pitch = canvas.height / rows.length;
    const height = Math.max(pitch, LEAST_HEIGHT);
    const costsByY = new Map<number, number>();
    const marksByY = new Map<number, "fault" | "accent">();
    for (const [place, row] of rows.entries()) {
      if (row.kind !== "line") continue;
      const { address } = row.line;
      const y = Math.floor((place * pitch) / LEAST_HEIGHT) * LEAST_HEIGHT;
      addTo(costsByY, y, context.costs.at(address)?.cost ?? 0);
      const mark = context.marks.get(address)?.[0];
      if (mark?.kind === "fault") marksByY.set(y, "fault");
      else if ((mark || context.matches.has(address)) && !marksByY.has(y)) marksByY.set(y, "accent");
    }
    const most = Math.max(1, ...costsByY.values());
    pen.fillStyle = themeColour("faint");
    for (const [y, cost] of costsByY) pen.fillRect(0, y, (COST_WIDTH * cost) / most, height);
    for (const [y, colour] of marksByY) {
      pen.fillStyle = themeColour(colour);
      pen.fillRect(COST_WIDTH, y, MARK_WIDTH, height);
    }
  }
}
