import { box, element } from "./dom.js";
import type { Side } from "./side/side.js";
import { BELOW, LEFT, Slot } from "./slot.js";

/** As in the style sheet. In such a window the source is a tab of the side pane. */
const NARROW = matchMedia("(width < 1200px)");

export interface Panes {
  readonly side: Side;
  readonly listing: HTMLElement;
  readonly details: HTMLElement;
  readonly source?: HTMLElement;
  readonly timeline?: HTMLElement;
  /** At first, and if the window is wide. */
  readonly isSourceShown: boolean;
}

function switchOf(name: string, slot: Slot): HTMLElement {
  const button = element("button", { ariaPressed: String(slot.isShown), title: "Show or hide this pane" }, name);
  button.onclick = () => {
    slot.isShown = !slot.isShown;
    button.ariaPressed = String(slot.isShown);
  };
  return button;
}

function placeSource(source: HTMLElement, slot: Slot, button: HTMLElement, side: Side): void {
  const hadFocus = source.contains(document.activeElement);
  button.hidden = NARROW.matches;
  slot.isShown = !NARROW.matches && button.ariaPressed === "true";
  side.holdSource(NARROW.matches ? source : undefined, hadFocus);
  if (!NARROW.matches) slot.root.append(source);
  if (hadFocus) source.querySelector<HTMLElement>("[tabindex]")?.focus();
}

/** The panes around the listing, and the buttons that show and hide them. */
export function layOut(panes: Panes): { main: HTMLElement; switches: HTMLElement } {
  const { side, listing, details, source, timeline, isSourceShown } = panes;
  const middle = box("slot", listing);
  middle.style.gridArea = "listing";
  const main = element("main", {});
  const switches = element("div", { className: "switches", role: "group", ariaLabel: "Panes" });

  const sideSlot = new Slot("side", LEFT, middle, side.root);
  main.append(sideSlot.root, sideSlot.divider);
  switches.append(switchOf("Tables", sideSlot));
  if (source) {
    const slot = new Slot("source", LEFT, middle);
    slot.isShown = isSourceShown;
    const button = switchOf("Source", slot);
    main.append(slot.root, slot.divider);
    switches.append(button);
    placeSource(source, slot, button, side);
    NARROW.addEventListener("change", () => placeSource(source, slot, button, side));
  }
  const detailsSlot = new Slot("details", BELOW, middle, details);
  main.append(middle, detailsSlot.divider, detailsSlot.root);
  if (timeline) {
    const slot = new Slot("timeline", BELOW, middle, timeline);
    main.append(slot.divider, slot.root);
    switches.append(switchOf("Timeline", slot));
  }
  return { main, switches };
}
