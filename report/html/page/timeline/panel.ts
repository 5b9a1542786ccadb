import { type Sighting, TRACK } from "../../../tracks.js";
import type { PageTimeline } from "../../timeline-data.js";
import { box, element, figure, text } from "../dom.js";
import type { Mark } from "../focus.js";
import { AllWaves } from "./all-waves.js";
import { listenToKeys, listenToPointer, ZOOM_STEP } from "./gestures.js";
import { OneWave } from "./one-wave.js";
import { Ruler } from "./ruler.js";
import { type Hit, Scene } from "./scene.js";
import { Tooltip } from "./tooltip.js";
import { unpack } from "./unpack.js";
import { GUTTER, type Viewport } from "./viewport.js";

/** The least cycles that are shown on each side of a finding. */
const SIGHTING_MARGIN = 150;
const HELP = "Wheel, or W and S, to zoom. Drag, or A and D, to pan. Click a wave for its detail.";

export interface TimelineActions {
  /** The reader clicked a span of `address`, which waits for `blamed` if that differs. */
  chooseSpan(address: number, blamed: number): void;
  chooseNothing(): void;
  instructionAt(address: number): string;
}

/** The toolbar and the canvases, which share one time axis. */
export class TimelinePanel {
  readonly root: HTMLElement;
  private readonly ruler = new Ruler();
  private readonly allWaves = new AllWaves();
  private readonly oneWave = new OneWave();
  private readonly tooltip = new Tooltip();
  private readonly range = element("output", {});
  private readonly warning = text("warning");
  private readonly fit = element("input", { type: "checkbox", checked: true, onchange: () => this.arrange() });
  private readonly bySimd = element("input", { type: "checkbox", onchange: () => this.arrange() });
  private scene: Scene | undefined;
  private wanted: PageTimeline | undefined;
  private isDrawPending = false;

  constructor(private readonly actions: TimelineActions) {
    const panes = [this.allWaves, this.oneWave];
    const parts = [this.toolbar(), this.ruler.root, ...panes.map(({ root }) => root), this.tooltip.root];
    this.root = element("section", { className: "timeline", ariaLabel: "Timeline" }, ...parts);
    for (const pane of panes) this.listenTo(pane);
    listenToKeys((change) => this.move(change));
    this.allWaves.root.onscroll = () => this.requestDraw();
    new ResizeObserver(() => this.requestDraw()).observe(this.allWaves.root);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.requestDraw();
  }

  async show(timeline: PageTimeline): Promise<void> {
    this.wanted = timeline;
    const data = await unpack(timeline);
    if (timeline !== this.wanted) return;
    this.scene = new Scene(timeline, data, this.actions.instructionAt);
    this.warning.textContent = timeline.truncated ? "The recording stops early; see --max-events and --groups." : "";
    this.arrange();
  }

  mark(marks: readonly Mark[], sighting?: Sighting): void {
    const { scene } = this;
    if (!scene) return;
    scene.marked = new Set(marks.map(({ address }) => address));
    const issues = sighting?.ends.flatMap(({ issue }) => issue ?? []) ?? [];
    scene.issues = issues;
    if (issues.length > 0) {
      const cycles = issues.map(({ cycle }) => cycle);
      const [{ wave }, since, cycle] = [issues[0], Math.min(...cycles), Math.max(...cycles)];
      const margin = Math.max(cycle - since, SIGHTING_MARGIN);
      scene.wave = wave;
      scene.view.show(since - margin, cycle - since + 2 * margin);
      this.allWaves.reveal(wave);
    }
    this.requestDraw();
  }

  private toolbar(): HTMLElement {
    const button = (name: string, ariaLabel: string, change: (view: Viewport) => void): HTMLElement =>
      element("button", { ariaLabel, title: ariaLabel, onclick: () => this.move(change) }, name);
    return box(
      "toolbar",
      element("h2", {}, "Timeline"),
      button("+", "Zoom in", (view) => view.zoom(ZOOM_STEP)),
      button("−", "Zoom out", (view) => view.zoom(1 / ZOOM_STEP)),
      button("All", "Show all cycles", (view) => view.showAll()),
      element("label", {}, this.fit, "fit all waves"),
      element("label", {}, this.bySimd, "by SIMD"),
      this.range,
      this.warning,
      text("faint help", HELP),
    );
  }

  private listenTo(pane: AllWaves | OneWave): void {
    listenToPointer(pane.root, {
      move: (change) => this.move(change),
      leave: () => this.tooltip.hide(),
      click: (x, y) => this.choose(this.scene && pane.hit(this.scene, x, y)),
      hover: (x, y, event) => {
        const hit = this.scene && pane.hit(this.scene, x, y);
        if (this.scene && hit) this.tooltip.show(this.scene, hit, event);
        else this.tooltip.hide();
      },
    });
  }

  private choose(hit: Hit | undefined): void {
    const { scene } = this;
    if (!scene) return;
    const { tracks, spans } = scene.data;
    scene.wave = hit?.wave ?? scene.wave;
    if (hit?.span === undefined || tracks.kind[hit.track] === TRACK.levels) this.actions.chooseNothing();
    else this.actions.chooseSpan(spans.address[hit.span], spans.blamed[hit.span]);
  }

  private arrange(): void {
    if (!this.scene) return;
    this.allWaves.arrange(this.scene, { fit: this.fit.checked, bySimd: this.bySimd.checked });
    this.allWaves.reveal(this.scene.wave);
    this.requestDraw();
  }

  private move(change: (view: Viewport) => void): void {
    if (this.scene) change(this.scene.view);
    this.tooltip.hide();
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
    const { view } = scene;
    view.width = Math.max(this.allWaves.root.clientWidth - GUTTER, 1);
    this.range.value = `cycles ${figure(view.start)} to ${figure(view.end)}`;
    for (const part of [this.ruler, this.allWaves, this.oneWave]) part.draw(scene);
  }
}
