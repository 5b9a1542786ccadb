import { box, element } from "./dom.js";
import { BELOW, LEFT, Slot } from "./slot.js";

export interface Panes {
  readonly header: HTMLElement;
  readonly side: HTMLElement;
  readonly listing: HTMLElement;
  readonly timeline?: HTMLElement;
}

export function layOut({ header, side, listing, timeline }: Panes): HTMLElement {
  const middle = box("slot", listing);
  middle.style.gridArea = "listing";
  const left = new Slot("side", LEFT, middle, side);
  const below = timeline && new Slot("timeline", BELOW, middle, timeline);
  return box("page", header, element("main", {}, left.root, left.divider, middle, below?.divider, below?.root));
}
