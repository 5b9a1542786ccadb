import type { PageData, PageEnd, PageFinding } from "../../data.js";
import { box, element, text } from "../dom.js";
import type { Actions } from "../focus.js";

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

/** A card for each finding and failure, and then the notes. */
export class Findings {
  readonly root: HTMLElement;
  private readonly cards: ReadonlyMap<PageFinding, HTMLElement>;

  constructor({ findings, failures, notes }: PageData, actions: Actions) {
    this.cards = new Map(findings.map((one) => [one, findingCard(one, () => actions.chooseFinding(one))]));
    this.root = box(
      "findings",
      findings.length + failures.length === 0 && element("p", {}, "No findings."),
      ...this.cards.values(),
      ...failures.map(failureCard),
      ...notes.map((note) => element("p", { className: "faint" }, `Note: ${note}`)),
    );
  }

  mark(chosen: PageFinding | undefined): void {
    for (const [finding, card] of this.cards) card.ariaPressed = String(finding === chosen);
  }
}
