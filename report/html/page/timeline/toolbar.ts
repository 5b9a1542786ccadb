import { STALL_CAUSES } from "../../../../emulator/profile/causes.js";
import { box, element, swatch, text } from "../dom.js";
import { ISSUE_COLOUR, STALL_COLOURS } from "../palette.js";
import type { Arrangement } from "./all-waves.js";
import { MATRIX_COLOUR } from "./colours.js";
import { CURSOR_KEYS, PAGE_KEYS, ZOOM_STEP, zoom } from "./keys.js";
import type { Scene } from "./scene.js";
import { cyclesText, occurrenceText } from "./words.js";

const POINTER_HELP = [
  { names: "Wheel", meaning: "zoom, with Ctrl over a pane that scrolls" },
  { names: "Drag", meaning: "pan" },
  { names: "Click", meaning: "choose a span, or by its name only a wave" },
];
const TRUNCATED = "The recording stops early; see --max-events and --groups.";

export interface ToolbarActions {
  change(how: (scene: Scene) => void): void;
  arrange(): void;
}

const keyEntry = (colour: string, name: string): HTMLElement => element("li", {}, swatch(colour), name);
const keyList = (...entries: readonly HTMLElement[]): HTMLElement => element("ul", { className: "key" }, ...entries);

function help(): HTMLElement[] {
  const rows = [...POINTER_HELP, ...PAGE_KEYS, ...CURSOR_KEYS].flatMap(({ names, meaning }) => [
    element("dt", {}, names),
    element("dd", {}, meaning),
  ]);
  const stalls = STALL_CAUSES.map((cause) => keyEntry(STALL_COLOURS[cause], cause));
  const sheet = element(
    "div",
    { className: "timeline-help", popover: "auto" },
    element("dl", {}, ...rows),
    element("h2", {}, "Stalls"),
    keyList(...stalls),
  );
  return [element("button", { ariaLabel: "Help for the timeline", popoverTargetElement: sheet }, "Help"), sheet];
}

/** The controls above the ruler, and the key to the colours of issue beside it. */
export class Toolbar {
  readonly root: HTMLElement;
  private readonly matrixEntry = keyEntry(MATRIX_COLOUR, "matrix");
  readonly key = keyList(keyEntry(ISSUE_COLOUR, "issue"), this.matrixEntry);
  private readonly range = element("output", { ariaLive: "off" });
  private readonly place = text("place");
  private readonly occurrences: HTMLElement;
  private readonly warning = text("warning");
  private readonly fit = element("input", { type: "checkbox", checked: true });
  private readonly bySimd = element("input", { type: "checkbox" });

  constructor({ change, arrange }: ToolbarActions) {
    const button = (name: string, ariaLabel: string, how: (scene: Scene) => void): HTMLElement =>
      element("button", { ariaLabel, title: ariaLabel, onclick: () => change(how) }, name);
    this.fit.onchange = this.bySimd.onchange = arrange;
    this.occurrences = text(
      "group occurrences",
      button("‹", "Previous occurrence", (scene) => scene.step(-1)),
      this.place,
      button("›", "Next occurrence", (scene) => scene.step(1)),
    );
    this.occurrences.hidden = this.matrixEntry.hidden = true;
    this.root = box(
      "toolbar",
      element("h2", {}, "Timeline"),
      text(
        "group",
        button("+", "Zoom in", (scene) => zoom(scene, ZOOM_STEP)),
        button("−", "Zoom out", (scene) => zoom(scene, 1 / ZOOM_STEP)),
        button("All", "Show all cycles", ({ view }) => view.showAll()),
      ),
      element("label", { title: "Squeeze all waves into their pane" }, this.fit, "fit"),
      element("label", { title: "List the waves by SIMD" }, this.bySimd, "by SIMD"),
      this.occurrences,
      this.range,
      ...help(),
      this.warning,
    );
  }

  get arrangement(): Arrangement {
    return { fit: this.fit.checked, bySimd: this.bySimd.checked };
  }

  show(scene: Scene): void {
    const { recording, view, hasChosen } = scene;
    const { matrix, truncated } = recording.timeline;
    this.occurrences.hidden = !hasChosen;
    this.matrixEntry.hidden = matrix.length === 0;
    write(this.place, occurrenceText(scene));
    write(this.range, cyclesText(view.start, view.end));
    write(this.warning, truncated ? TRUNCATED : "");
  }
}

/** Spares the browser a new layout where nothing has changed. */
function write(target: HTMLElement, words: string): void {
  if (target.textContent !== words) target.textContent = words;
}
