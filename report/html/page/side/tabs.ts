import { element } from "../dom.js";
import { rove } from "./roving.js";

export interface Tab {
  readonly button: HTMLElement;
  readonly panel: HTMLElement;
}

/** Panels stay in the document, so each keeps its scroll position. */
export class Tabs {
  private readonly strip = element("div", { className: "tabs", role: "tablist", ariaLabel: "Tables" });
  readonly root = element("aside", { className: "side", ariaLabel: "Findings and tables" }, this.strip);
  private readonly tabs: Tab[] = [];

  constructor() {
    rove(this.strip, "[role=tab]", ["ArrowLeft", "ArrowRight"], (button) => button.click());
  }

  /** The first that is added starts open. */
  add(name: string): Tab {
    const id = `tab-${this.tabs.length}`;
    const button = element("button", { id, role: "tab", onclick: () => this.open(tab) }, name);
    const panel = element("div", { id: `${id}-panel`, className: "panel", role: "tabpanel", tabIndex: 0 });
    const tab = { button, panel };
    button.setAttribute("aria-controls", panel.id);
    panel.setAttribute("aria-labelledby", id);
    this.tabs.push(tab);
    this.strip.append(button);
    this.root.append(panel);
    this.open(this.tabs[0]);
    return tab;
  }

  open(wanted: Tab): void {
    for (const tab of this.tabs) {
      tab.button.ariaSelected = String(tab === wanted);
      tab.button.tabIndex = tab === wanted ? 0 : -1;
      tab.panel.hidden = tab !== wanted;
    }
  }

  setOffered(tab: Tab, isOffered: boolean): void {
    tab.button.hidden = !isOffered;
    if (!isOffered && !tab.panel.hidden) this.open(this.tabs[0]);
  }
}
