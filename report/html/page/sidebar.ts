import type { PageData, PageEnd, PageFinding, PageLaunch } from "../data.js";
import { box, element, percent, text } from "./dom.js";

const COSTLIEST = 10;

export interface SidebarActions {
  showFinding(finding: PageFinding): void;
  showInstruction(address: number): void;
  instructionAt(address: number): string;
}

const detail = (role: string, ...content: readonly HTMLElement[]): HTMLElement =>
  text("detail", text("role", role), text("content", ...content));

const endDetail = ({ role, instruction, place }: PageEnd): HTMLElement =>
  detail(role, element("code", {}, instruction), text("faint", place));

function findingCard(finding: PageFinding, onclick: () => void): HTMLElement {
  const { rule, description, message, ends, callers, occurrence, fix } = finding;
  return element(
    "button",
    { className: "card finding", onclick },
    text("heading", element("b", { className: "rule", title: description }, rule), message),
    ...[...ends, ...callers].map(endDetail),
    occurrence && detail("seen", text("", occurrence)),
    fix && detail("fix", element("code", { className: "fix" }, fix)),
  );
}

function failureCard([heading, ...details]: readonly string[]): HTMLElement {
  return box("card failure", text("heading", heading), ...details.map((line) => element("code", {}, line)));
}

/** The findings, and then the costliest instructions. */
export class Sidebar {
  readonly root: HTMLElement;
  private readonly cards: ReadonlyMap<PageFinding, HTMLElement>;
  private readonly costliest = element("section", {});

  constructor(
    { findings, failures, notes }: PageData,
    private readonly actions: SidebarActions,
  ) {
    this.cards = new Map(findings.map((one) => [one, findingCard(one, () => actions.showFinding(one))]));
    this.root = element(
      "aside",
      {},
      element("h2", {}, "Findings"),
      findings.length === 0 && element("p", {}, "None."),
      ...this.cards.values(),
      ...failures.map(failureCard),
      ...notes.map((note) => element("p", { className: "faint" }, `Note: ${note}`)),
      this.costliest,
    );
  }

  showLaunch({ costs, waveCycles }: PageLaunch): void {
    const ranked = costs.toSorted((a, b) => b.cost - a.cost).slice(0, COSTLIEST);
    const rows = ranked.map(({ address, cost }) =>
      element(
        "button",
        { className: "costly", onclick: () => this.actions.showInstruction(address) },
        text("number", percent(cost / waveCycles)),
        element("code", {}, this.actions.instructionAt(address)),
      ),
    );
    const title = "A wait's stall is charged to the operation that it waited for.";
    this.costliest.replaceChildren(element("h2", { title }, "Costliest instructions"), ...rows);
  }

  choose(chosen: PageFinding | undefined): void {
    for (const [finding, card] of this.cards) card.ariaPressed = String(finding === chosen);
  }
}
