import { type Sighting, TRACK } from "../../../tracks.js";
import type { PageTimeline } from "../../timeline-data.js";
import { box, element } from "../dom.js";
import type { Mark } from "../focus.js";
import { AllWaves } from "./all-waves.js";
import { Ends } from "./ends.js";
import { listenToPointer } from "./gestures.js";
import { CURSOR_KEYS, commandOf, PAGE_KEYS } from "./keys.js";
import { OneWave } from "./one-wave.js";
import type { Pane } from "./pane.js";
import { Recording } from "./recording.js";
import { Ruler } from "./ruler.js";
import { type Hit, Scene } from "./scene.js";
import { Toolbar } from "./toolbar.js";
import { Tooltip } from "./tooltip.js";
import { unpack } from "./unpack.js";
import { GUTTER } from "./viewport.js";
import { describe } from "./words.js";

export interface TimelineActions {
  /** The reader chose a span of `address`, which waits for `blamed` if that differs. */
  chooseSpan(address: number, blamed: number): void;
  chooseNothing(): void;
  instructionAt(address: number): string;
}

/** The toolbar and the panes, which share one time axis. */
export class TimelinePanel {
  readonly root: HTMLElement;
  private readonly toolbar = new Toolbar({ change: (how) => this.change(how), arrange: () => this.arrange() });
  private readonly ruler = new Ruler();
  private readonly ends = new Ends();
  private readonly allWaves = new AllWaves();
  private readonly oneWave = new OneWave();
  private readonly panes = [this.ends, this.allWaves, this.oneWave];
  private readonly tooltip = new Tooltip();
  private readonly spoken = element("div", { className: "spoken", role: "status" });
  private scene: Scene | undefined;
  private wanted: PageTimeline | undefined;
  private isDrawPending = false;

  constructor(private readonly actions: TimelineActions) {
    const { toolbar, ruler, ends, panes, tooltip, spoken } = this;
    const parts = [toolbar.root, ends.missing, box("ruler", ruler.root, toolbar.key), ...panes.map(({ root }) => root)];
    this.root = element("section", { className: "timeline", ariaLabel: "Timeline" }, ...parts, tooltip.root, spoken);
    const sizes = new ResizeObserver(() => this.layOut());
    for (const pane of panes) {
      sizes.observe(pane.root);
      this.listenTo(pane);
    }
    addEventListener("keydown", (event) => {
      const command = commandOf(PAGE_KEYS, event);
      if (command) this.change(command);
      if (event.key === "Escape") tooltip.hide();
    });
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.requestDraw();
  }

  async show(timeline: PageTimeline): Promise<void> {
    this.wanted = timeline;
    const tracks = await unpack(timeline);
    if (timeline !== this.wanted) return;
    this.scene = new Scene(new Recording(timeline, tracks, this.actions.instructionAt));
    this.ends.show(this.scene);
    this.arrange();
  }

  /** A sighting must be of the launch that is shown. */
  mark(marks: readonly Mark[], sighting?: Sighting): void {
    const { scene } = this;
    if (!scene) return;
    scene.mark(marks, sighting?.ends ?? []);
    const ends = this.ends.show(scene);
    if (ends) this.spoken.textContent = ends;
    this.showWave(scene);
  }

  private listenTo(pane: Pane): void {
    const { root } = pane;
    root.onscroll = () => this.requestDraw();
    root.onblur = () => this.tooltip.hide();
    root.onfocus = () => root.matches(":focus-visible") && this.showCursor(pane);
    root.onkeydown = (event) => this.press(pane, event);
    listenToPointer(pane, {
      move: (how) => this.change(({ view }) => how(view)),
      leave: () => this.describe(undefined, 0, 0),
      click: (x, y) => this.click(pane, x, y),
      hover: (x, y, { clientX, clientY }) => this.describe(this.hitAt(pane, x, y), clientX, clientY),
    });
  }

  private hitAt(pane: Pane, x: number, y: number): Hit | undefined {
    const [{ scene }, row] = [this, pane.rowAt(y)];
    return scene && row !== undefined && x >= 0 ? pane.hit(scene, Math.floor(scene.view.cycleAt(x)), row) : undefined;
  }

  private click(pane: Pane, x: number, y: number): void {
    const [{ scene }, row] = [this, pane.rowAt(y)];
    if (!scene || row === undefined) return;
    pane.putCursor(row);
    if (x >= 0) scene.cycle = Math.floor(scene.view.cycleAt(x));
    this.choose(scene, pane, x >= 0);
  }

  private press(pane: Pane, event: KeyboardEvent): void {
    const [{ scene }, command] = [this, commandOf(CURSOR_KEYS, event)];
    if (!scene || !command) return;
    event.preventDefault();
    scene.cycle = scene.anchor;
    command({
      scene,
      pane,
      chooseSpan: () => this.choose(scene, pane, true),
      chooseWave: () => this.choose(scene, pane, false),
    });
    this.showCursor(pane);
  }

  /** Chooses what a pane's cursor is on. A wave of the finding is chosen whole, so that the finding stays. */
  private choose(scene: Scene, pane: Pane, wantsSpan: boolean): void {
    const hit = pane.hit(scene, scene.anchor);
    if (!hit) return;
    const { wave, track, span } = hit;
    const { tracks, spans } = scene.recording;
    scene.chooseWave(wave);
    this.showWave(scene);
    if (!wantsSpan || (pane !== this.oneWave && scene.isWaveOfFinding(wave))) return;
    const isOfInstruction = tracks.kind[track] === TRACK.activity || tracks.kind[track] === TRACK.operations;
    if (span !== undefined && isOfInstruction) this.actions.chooseSpan(spans.address[span], spans.blamed[span]);
    else if (scene.ends.length === 0) this.actions.chooseNothing();
  }

  private showCursor(pane: Pane): void {
    const { scene } = this;
    if (!scene) return;
    pane.scrollToCursor();
    this.draw(scene);
    const { left, top } = pane.cursor.getBoundingClientRect();
    const lines = this.describe(pane.hit(scene, scene.anchor), left, top);
    this.spoken.textContent = lines.map(({ textContent }) => textContent).join(". ");
  }

  /** Shows the tooltip at a point of the window, and gives its lines. */
  private describe(hit: Hit | undefined, x: number, y: number): HTMLElement[] {
    const { scene } = this;
    if (!scene) return [];
    const { recording } = scene;
    const isActivity = hit?.span !== undefined && hit.track === recording.activityOf(hit.wave);
    const awaited = isActivity ? recording.awaitedBy(hit.wave, hit.span) : undefined;
    if (awaited !== scene.awaited) this.requestDraw();
    scene.awaited = awaited;
    const lines = hit ? describe(scene, hit) : [];
    if (hit) this.tooltip.show(lines, x, y);
    else this.tooltip.hide();
    return lines;
  }

  private arrange(): void {
    if (!this.scene) return;
    this.allWaves.arrange(this.scene, this.toolbar.arrangement);
    this.showWave(this.scene);
  }

  private showWave(scene: Scene): void {
    this.layOut();
    this.allWaves.reveal(scene.wave);
  }

  private change(how: (scene: Scene) => void): void {
    const { scene } = this;
    if (!scene) return;
    how(scene);
    this.tooltip.hide();
    this.requestDraw();
  }

  private layOut(): void {
    const { scene } = this;
    if (scene) for (const pane of this.panes) pane.layOut(scene);
    this.requestDraw();
  }

  private requestDraw(): void {
    if (this.isDrawPending) return;
    this.isDrawPending = true;
    requestAnimationFrame(() => {
      this.isDrawPending = false;
      if (this.scene) this.draw(this.scene);
    });
  }

  private draw(scene: Scene): void {
    scene.view.width = Math.max(this.allWaves.root.clientWidth - GUTTER, 1);
    for (const part of [this.ruler, ...this.panes.filter(({ root }) => !root.hidden)]) part.draw(scene);
    this.toolbar.show(scene);
  }
}
