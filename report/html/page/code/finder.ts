import { box, element, figure } from "../dom.js";
import type { Program } from "../program.js";
import { Search } from "./search.js";

export interface FinderActions {
  startSearch(): void;
  showMatches(matches: ReadonlySet<number>): void;
  visit(address: number): void;
}

/** Steps through the matches of a query, or with no query through the marked instructions. */
export class Finder {
  readonly root: HTMLElement;
  private readonly input = element("input", {
    type: "search",
    placeholder: "Find",
    ariaLabel: "Find in the listing",
    title: "An instruction, a register, an address or file:line. The key / comes here.",
    spellcheck: false,
  });
  private readonly status = element("span", { className: "count", role: "status" });
  private readonly buttons = [this.button("↑", "Previous", -1), this.button("↓", "Next", 1)];
  private readonly search: Search;
  private stops: readonly number[] = [];
  private place = 0;

  constructor(
    program: Program,
    private readonly actions: FinderActions,
  ) {
    this.search = new Search(program);
    this.root = box("finder", this.status, ...this.buttons, this.input);
    this.input.oninput = () => this.find();
    this.input.onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") this.step(shiftKey ? -1 : 1);
    };
    addEventListener("keydown", (event) => this.takeShortcut(event));
  }

  showMarks(addresses: ReadonlySet<number>, foremost: number | undefined): void {
    if (this.query) return;
    const stops = addresses.size > 1 ? [...addresses].sort((a, b) => a - b) : [];
    this.setStops(stops, stops.indexOf(foremost ?? -1));
  }

  clear(): void {
    this.input.value = "";
    this.actions.showMatches(new Set());
  }

  private get query(): string {
    return this.input.value.trim();
  }

  private button(sign: string, name: string, direction: number): HTMLElement {
    return element("button", { ariaLabel: name, title: name, onclick: () => this.step(direction) }, sign);
  }

  /** The browser's own search sees only the rows in view. A second Ctrl+F still opens it. */
  private takeShortcut(event: KeyboardEvent): void {
    const isShortcut = event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey));
    if (!isShortcut || event.target === this.input) return;
    event.preventDefault();
    this.input.focus();
    this.input.select();
  }

  private find(): void {
    const matches = this.query ? this.search.matchesOf(this.query) : [];
    this.actions.startSearch();
    this.actions.showMatches(new Set(matches));
    this.setStops(matches, 0);
    this.step(0);
  }

  private step(direction: number): void {
    const { stops } = this;
    if (stops.length === 0) return;
    this.setStops(stops, (this.place + direction + stops.length) % stops.length);
    this.actions.visit(stops[this.place]);
  }

  private setStops(stops: readonly number[], place: number): void {
    this.stops = stops;
    this.place = place;
    const count = `${figure(place + 1)} of ${figure(stops.length)}`;
    if (this.query) this.status.textContent = stops.length > 0 ? count : "no match";
    else this.status.textContent = stops.length > 0 ? `mark ${count}` : "";
    // A button that is really disabled would drop the keyboard's focus.
    for (const button of this.buttons) button.ariaDisabled = String(stops.length === 0);
  }
}
