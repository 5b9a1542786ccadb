import { TRACK } from "../../../tracks.js";
import { element } from "../dom.js";
import { listenToPointer } from "./gestures.js";
import { CURSOR_KEYS, commandOf } from "./keys.js";
import { OneWave } from "./one-wave.js";
import type { Pane } from "./pane.js";
import type { Hit, Scene } from "./scene.js";
import { Tooltip } from "./tooltip.js";
import { describe } from "./words.js";

/** What the reader can choose for the whole page. */
export interface Choices {
  /** A span of `address`, which waits for `blamed` if that differs. */
  chooseSpan(address: number, blamed: number): void;
  chooseLoop(loop: number): void;
  chooseNothing(): void;
}

export interface Display {
  /** Absent until a recording is unpacked. */
  readonly scene: Scene | undefined;
  /** Changes the scene, and draws it at the next frame. */
  change(how: (scene: Scene) => void): void;
  showWave(): void;
  requestDraw(): void;
  draw(): void;
}

/** Describes and chooses what the pointer or a pane's cursor is on. */
export class Inspector {
  readonly tooltip = new Tooltip();
  readonly spoken = element("div", { className: "spoken", role: "status" });

  constructor(
    private readonly display: Display,
    private readonly choices: Choices,
  ) {}

  listenTo(pane: Pane): void {
    const { root } = pane;
    root.onblur = () => this.hide();
    root.onfocus = () => root.matches(":focus-visible") && this.showCursor(pane);
    root.onkeydown = (event) => this.press(pane, event);
    listenToPointer(pane, {
      move: (how) => this.display.change(({ view }) => how(view)),
      leave: () => this.hide(),
      click: (x, y) => this.click(pane, x, y),
      hover: (x, y, event) => this.hover(pane, x, y, event),
    });
  }

  announce(words: string): void {
    this.spoken.textContent = words;
  }

  hide(): void {
    this.tooltip.hide();
    this.showAwaited(undefined);
  }

  private hover(pane: Pane, x: number, y: number, { clientX, clientY }: MouseEvent): void {
    const { scene } = this.display;
    const row = scene && pane.rowAt(scene, y);
    const hit = scene && row !== undefined && x >= 0 && pane.hit(scene, Math.floor(scene.view.cycleAt(x)), row);
    if (hit) this.describe(scene, hit, clientX, clientY);
    else this.hide();
  }

  /** The gutter, left of 0, has the wave's name. */
  private click(pane: Pane, x: number, y: number): void {
    const { scene } = this.display;
    const row = scene && pane.rowAt(scene, y);
    if (!scene || row === undefined) return;
    pane.putCursor(row);
    scene.goTo(x >= 0 ? Math.floor(scene.view.cycleAt(x)) : (pane.cursorCycle ?? scene.anchor));
    if (x >= 0) this.chooseSpan(scene, pane);
    else this.chooseWave(scene, pane);
  }

  private press(pane: Pane, event: KeyboardEvent): void {
    const [{ scene }, command] = [this.display, commandOf(CURSOR_KEYS, event)];
    if (!scene || !command) return;
    event.preventDefault();
    scene.cycle = scene.anchor;
    const [chooseSpan, chooseWave] = [() => this.chooseSpan(scene, pane), () => this.chooseWave(scene, pane)];
    command({ scene, pane, chooseSpan, chooseWave });
    this.showCursor(pane);
  }

  private chooseWave(scene: Scene, pane: Pane): void {
    scene.chooseWave(pane.hit(scene, scene.anchor)?.wave ?? scene.wave);
    this.display.showWave();
  }

  /** Where a row stands for a wave of the finding, only that wave is chosen, so that the finding stays. */
  private chooseSpan(scene: Scene, pane: Pane): void {
    const hit = pane.hit(scene, scene.anchor);
    this.chooseWave(scene, pane);
    if (!hit || (scene.isWaveOfFinding(hit.wave) && !(pane instanceof OneWave))) return;
    const { tracks, spans } = scene.recording;
    const [{ span }, kind] = [hit, tracks.kind[hit.track]];
    if (span === undefined || kind === TRACK.levels) {
      if (scene.ends.length === 0) this.choices.chooseNothing();
    } else if (kind === TRACK.trips) this.choices.chooseLoop(spans.loop[span]);
    else this.choices.chooseSpan(spans.address[span], spans.blamed[span]);
  }

  private showCursor(pane: Pane): void {
    const { scene } = this.display;
    const hit = scene && pane.hit(scene, scene.anchor);
    if (!hit) return;
    pane.scrollToCursor();
    this.display.draw();
    // In a low split, the whole panel scrolls.
    pane.cursor.scrollIntoView({ block: "nearest" });
    const { left, top } = pane.cursor.getBoundingClientRect();
    this.announce(this.describe(scene, hit, left, top));
  }

  /** Shows the tooltip at a point of the window, and gives its words. */
  private describe(scene: Scene, hit: Hit, x: number, y: number): string {
    const { wave, track, span } = hit;
    const isActivity = span !== undefined && track === scene.recording.activityOf(wave);
    this.showAwaited(isActivity ? scene.recording.awaitedBy(wave, span) : undefined);
    const lines = describe(scene, hit);
    this.tooltip.show(lines, x, y);
    return lines.map(({ textContent }) => textContent).join(". ");
  }

  private showAwaited(operation: number | undefined): void {
    const { scene } = this.display;
    if (!scene || scene.awaited === operation) return;
    scene.awaited = operation;
    this.display.requestDraw();
  }
}
