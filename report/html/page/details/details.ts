import type { Subject } from "../../../profile/ranking.js";
import { box, element } from "../dom.js";
import type { Describer } from "./describe.js";

const HINT = "Point at a row, or move to it with the arrow keys, to read about it here. A click or Enter marks it.";

/** Describes what the pointer is over, and otherwise what was last chosen or reached by the keyboard. */
export class Details {
  readonly root = element("section", { className: "details", ariaLabel: "Details", tabIndex: 0 });
  private describer: Describer | undefined;
  private held: Subject | undefined;
  private shown = "";

  use(describer: Describer): void {
    this.describer = describer;
    this.shown = "";
    this.hold(undefined);
  }

  hold(subject: Subject | undefined): void {
    this.held = subject;
    this.preview(subject);
  }

  preview(subject = this.held): void {
    const { root, describer } = this;
    const key = JSON.stringify(subject ?? null);
    if (key === this.shown) return;
    this.shown = key;
    // The link that has the focus is about to go.
    if (root.contains(document.activeElement)) root.focus();
    const [title, ...entries] = (subject && describer?.describe(subject)) ?? [];
    root.replaceChildren(title || box("faint", HINT), box("entries", ...entries));
    root.scrollTop = 0;
  }
}
