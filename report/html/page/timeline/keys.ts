// The keyboard. The help is made of the same tables that bind the keys.
import type { Pane } from "./pane.js";
import type { Scene } from "./scene.js";

export const ZOOM_STEP = 1.5;
/** In pixels. */
const KEY_PAN = 120;
const PAGE_OF_ROWS = 10;
/** The share of the view that Shift and an arrow cross. */
const STRIDE = 0.1;

export const zoom = ({ view, anchor }: Scene, factor: number): void => view.zoom(factor, view.xOf(anchor));

/** What a key may ask of the panel. */
export interface KeyTarget {
  readonly scene: Scene;
  /** The pane that has the focus. */
  readonly pane: Pane;
  chooseSpan(): void;
  chooseWave(): void;
}

interface Binding<Target> {
  /** As the help shows them. */
  readonly names: string;
  readonly meaning: string;
  readonly keys: Readonly<Record<string, (target: Target) => void>>;
}

function goToRow({ scene, pane }: KeyTarget, rows: number): void {
  pane.moveCursor(rows);
  scene.goTo(pane.cursorCycle ?? scene.anchor);
}

function goToSpan({ scene, pane }: KeyTarget, from: number, direction: number): void {
  const hit = pane.hit(scene, from);
  const span = hit && scene.recording.spanBeside(hit.track, from, direction);
  if (span !== undefined) scene.goTo(scene.recording.spans.start[span]);
}

const stride = ({ scene }: KeyTarget, direction: number): void =>
  scene.goTo(scene.anchor + direction * Math.max(1, STRIDE * scene.view.cycles));

/** They work wherever the focus is, but for a field of text. */
export const PAGE_KEYS: readonly Binding<Scene>[] = [
  {
    names: "W S",
    meaning: "zoom in and out",
    keys: { w: (scene) => zoom(scene, ZOOM_STEP), s: (scene) => zoom(scene, 1 / ZOOM_STEP) },
  },
  { names: "A D", meaning: "pan", keys: { a: ({ view }) => view.pan(-KEY_PAN), d: ({ view }) => view.pan(KEY_PAN) } },
  { names: "F", meaning: "show all cycles", keys: { f: ({ view }) => view.showAll() } },
  {
    names: "N P",
    meaning: "next and previous occurrence of what is chosen",
    keys: { n: (scene) => scene.step(1), p: (scene) => scene.step(-1) },
  },
];

export const CURSOR_KEYS: readonly Binding<KeyTarget>[] = [
  {
    names: "↑ ↓ PageUp PageDown",
    meaning: "move the cursor over waves, or over one wave's tracks",
    keys: {
      ArrowUp: (target) => goToRow(target, -1),
      ArrowDown: (target) => goToRow(target, 1),
      PageUp: (target) => goToRow(target, -PAGE_OF_ROWS),
      PageDown: (target) => goToRow(target, PAGE_OF_ROWS),
    },
  },
  {
    names: "← → Home End",
    meaning: "move it over spans; with Shift, by a tenth of the view",
    keys: {
      ArrowLeft: (target) => goToSpan(target, target.scene.anchor, -1),
      ArrowRight: (target) => goToSpan(target, target.scene.anchor, 1),
      "Shift+ArrowLeft": (target) => stride(target, -1),
      "Shift+ArrowRight": (target) => stride(target, 1),
      Home: (target) => goToSpan(target, -1, 1),
      End: (target) => goToSpan(target, Number.POSITIVE_INFINITY, -1),
    },
  },
  { names: "Enter", meaning: "choose the span", keys: { Enter: (target) => target.chooseSpan() } },
  { names: "Space", meaning: "choose only its wave", keys: { " ": (target) => target.chooseWave() } },
];

function isTyping({ target }: KeyboardEvent): boolean {
  const isField = target instanceof HTMLInputElement && target.type !== "checkbox";
  return isField || target instanceof HTMLSelectElement || target instanceof HTMLTextAreaElement;
}

/** What a key does. A letter does the same as a capital. */
export function commandOf<Target>(
  bindings: readonly Binding<Target>[],
  event: KeyboardEvent,
): ((target: Target) => void) | undefined {
  const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey || isTyping(event)) return undefined;
  const name = key.length === 1 ? key.toLowerCase() : `${shiftKey ? "Shift+" : ""}${key}`;
  return bindings.find(({ keys }) => name in keys)?.keys[name];
}
