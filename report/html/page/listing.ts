import { STALL_MEANINGS } from "../../../emulator/profile/causes.js";
import type { PageCost, PageData, PageLaunch, PageLine } from "../data.js";
import { box, element, figure, percent, segment, text } from "./dom.js";
import type { Mark } from "./focus.js";
import { folded, placesOf, type Row, rowsOf } from "./listing-rows.js";
import { rankedStalls, STALL_COLOURS } from "./palette.js";

/** In pixels, as in the style sheet. */
const ROW_HEIGHT = 20;
const COST_HEADINGS = ["runs", "stalled", "stalls by cause", "cost"];

function explanationOf({ runs, stalls, chargedCycles, memory }: PageCost): string {
  const lines = rankedStalls(stalls).map(([cause, cycles]) => `${figure(cycles)} cycles: ${STALL_MEANINGS[cause]}`);
  if (chargedCycles > 0) lines.push(`${figure(chargedCycles)} cycles of waits elsewhere are charged to it`);
  if (memory) lines.push(`mean latency: ${figure(memory.latencyCycles / runs)} cycles`);
  if (memory?.bankConflictCycles) lines.push(`${figure(memory.bankConflictCycles)} cycles of bank conflicts`);
  return lines.join("\n");
}

/** The code with its stall heat. Only the rows in view are in the document. */
export class Listing {
  readonly root: HTMLElement;
  private readonly window = box("rows");
  private readonly extent = box("extent", this.window);
  private readonly scroller = element("div", { className: "scroller", tabIndex: 0 }, this.extent);
  private readonly allRows: readonly Row[];
  private readonly faulty: ReadonlySet<number>;
  private readonly hasCosts: boolean;
  private rows: readonly Row[];
  private marks: readonly Mark[] = [];
  private costs = new Map<number, PageCost>();
  private longestStall = 1;
  private waveCycles = 1;

  constructor(
    { listing, findings, launches }: PageData,
    private readonly onChoose: (address: number) => void,
  ) {
    this.allRows = rowsOf(listing);
    this.rows = this.allRows;
    this.faulty = new Set(findings.map(({ ends }) => ends[0].address));
    this.hasCosts = launches.length > 0;
    const search = element("input", { type: "search", placeholder: "Find", ariaLabel: "Find in the listing" });
    search.onkeydown = ({ key }) => {
      if (key === "Enter") this.findNext(search.value.trim().toLowerCase());
    };
    const headings = box(
      "row headings",
      text("address", "address"),
      ...(this.hasCosts ? COST_HEADINGS.map((name, column) => text(column === 2 ? "heat" : "number", name)) : []),
      text("instruction", "instruction"),
      search,
    );
    this.root = element("section", { className: "listing", ariaLabel: "Listing" }, headings, this.scroller);
    this.scroller.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  showLaunch({ costs, waveCycles }: PageLaunch): void {
    this.costs = new Map(costs.map((cost) => [cost.address, cost]));
    this.longestStall = costs.reduce((longest, { stallCycles }) => Math.max(longest, stallCycles), 1);
    this.waveCycles = waveCycles;
    const hottest = costs.find(({ stallCycles }) => stallCycles === this.longestStall) ?? costs.at(0);
    this.unfoldAt(hottest?.address);
  }

  costAt(address: number): PageCost | undefined {
    return this.costs.get(address);
  }

  mark(marks: readonly Mark[]): void {
    this.marks = marks;
    this.draw();
  }

  /** Brings all marked rows into view at once. If too many are marked, the first mark wins. */
  reveal(): void {
    const room = Math.floor(this.scroller.clientHeight / ROW_HEIGHT);
    const addresses = this.marks.map(({ address }) => address);
    this.rows = folded(this.allRows, new Set(addresses), room);
    const places = placesOf(this.rows, new Set(addresses));
    if (places.length === 0) return;
    const [first, last] = [places[0], places[places.length - 1]];
    const [foremost = first] = placesOf(this.rows, new Set(addresses.slice(0, 1)));
    this.centre(last - first < room ? (first + last) / 2 : foremost);
  }

  private centre(place: number): void {
    this.extent.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.scroller.scrollTop = (place + 0.5) * ROW_HEIGHT - this.scroller.clientHeight / 2;
    this.draw();
  }

  private findNext(wanted: string): void {
    const matches = this.allRows
      .flatMap((row) => (row.kind === "line" ? row.line : []))
      .filter(({ address, instruction, source }) =>
        `0x${address.toString(16)} ${instruction} ${source ?? ""}`.toLowerCase().includes(wanted),
      );
    const next = matches.find(({ address }) => address > (this.marks[0]?.address ?? -1)) ?? matches.at(0);
    if (!next) return;
    this.onChoose(next.address);
    this.reveal();
  }

  private unfoldAt(address = 0): void {
    this.rows = this.allRows;
    this.centre(placesOf(this.rows, new Set([address])).at(0) ?? 0);
  }

  private draw(): void {
    this.extent.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    const first = Math.floor(this.scroller.scrollTop / ROW_HEIGHT);
    const visible = this.rows.slice(first, first + Math.ceil(this.scroller.clientHeight / ROW_HEIGHT) + 1);
    this.window.style.top = `${first * ROW_HEIGHT}px`;
    this.window.replaceChildren(...visible.map((row) => this.rowElement(row)));
  }

  private rowElement(row: Row): HTMLElement {
    if (row.kind === "line") return this.lineElement(row.line);
    if (row.kind !== "fold") return box(`row ${row.kind}`, `${row.name}:`);
    return element(
      "button",
      { className: "row fold", onclick: () => this.unfoldAt(this.marks.at(0)?.address) },
      `show ${figure(row.hidden)} rows`,
    );
  }

  private lineElement({ address, instruction, source = "", ran }: PageLine): HTMLElement {
    const cost = this.costs.get(address);
    const mark = this.marks.find((one) => one.address === address);
    const classes = ["row line", !ran && "idle", this.faulty.has(address) && "faulty", mark?.kind];
    const row = element(
      "div",
      { className: classes.filter(Boolean).join(" "), onclick: () => this.onChoose(address) },
      text("address", address.toString(16)),
      ...(this.hasCosts ? this.costCells(cost) : []),
      text("instruction", element("code", {}, instruction), mark?.role && text("tag", mark.role)),
      element("span", { className: "source", title: source }, source.replace(/.*[\\/]/, "")),
    );
    row.title = cost ? explanationOf(cost) : ran ? "" : "This instruction did not run.";
    row.style.setProperty("--heat", String((cost?.stallCycles ?? 0) / this.longestStall));
    return row;
  }

  private costCells(cost: PageCost | undefined): HTMLElement[] {
    const stalls = rankedStalls(cost?.stalls ?? {});
    return [
      text("number", cost && figure(cost.runs)),
      text("number stalled", cost && cost.stallCycles > 0 && figure(cost.stallCycles)),
      text("heat", ...stalls.map(([cause, cycles]) => segment(STALL_COLOURS[cause], cycles / this.longestStall))),
      text("number", cost && percent(cost.cost / this.waveCycles)),
    ];
  }
}
