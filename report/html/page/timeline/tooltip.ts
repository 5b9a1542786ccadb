import { box, clamp, element } from "../dom.js";

/** Pixels between the tooltip and what it is about. */
const OFFSET = 12;

export class Tooltip {
  readonly root = element("div", { className: "tooltip", role: "tooltip", hidden: true });

  /** Goes above a point of the window, or below it where there is no room. */
  show(lines: readonly HTMLElement[], x: number, y: number): void {
    const { root } = this;
    root.replaceChildren(box("", ...lines));
    root.hidden = false;
    const above = y - root.offsetHeight - OFFSET;
    root.style.left = `${clamp(x + OFFSET, 0, innerWidth - root.offsetWidth - OFFSET)}px`;
    root.style.top = `${above >= 0 ? above : y + 2 * OFFSET}px`;
  }

  hide(): void {
    this.root.hidden = true;
  }
}
