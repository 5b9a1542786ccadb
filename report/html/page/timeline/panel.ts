import type { PageTimeline } from "../../timeline-data.js";
import { box, element, figure } from "../dom.js";
import type { Focus } from "../focus.js";
import { AllWaves } from "./all-waves.js";
import { Ends } from "./ends.js";
import { type Choices, type Display, Inspector } from "./inspector.js";
import { commandOf, PAGE_KEYS } from "./keys.js";
import { OneWave } from "./one-wave.js";
import { Recording } from "./recording.js";
import { Ruler } from "./ruler.js";
import { Scene } from "./scene.js";
import { Toolbar } from "./toolbar.js";
import { unpack } from "./unpack.js";
import { GUTTER } from "./viewport.js";
import { occurrenceText } from "./words.js";

export interface TimelineActions extends Choices {
  instructionAt(address: number): string;
}

/** The toolbar and the panes, which share one time axis. */
export class TimelinePanel implements Display {
  readonly root: HTMLElement;
  scene: Scene | undefined;
  private readonly toolbar = new Toolbar({ change: (how) => this.change(how), arrange: () => this.arrange() });
  private readonly ruler = new Ruler();
  private readonly ends = new Ends();
  private readonly allWaves = new AllWaves();
  private readonly panes = [this.ends, this.allWaves, new OneWave()];
  private readonly inspector: Inspector;
  private wanted: PageTimeline | undefined;
  private isDrawPending = false;

  constructor(private readonly actions: TimelineActions) {
    this.inspector = new Inspector(this, actions);
    const { toolbar, ruler, ends, panes, inspector } = this;
    this.root = element(
      "section",
      { className: "timeline", ariaLabel: "Timeline" },
      toolbar.root,
      ends.missing,
      box("ruler", ruler.root, toolbar.key),
      ...panes.map(({ root }) => root),
      inspector.tooltip.root,
      inspector.spoken,
    );
    const sizes = new ResizeObserver(() => this.layOut());
    for (const pane of panes) {
      sizes.observe(pane.root);
      pane.root.onscroll = () => this.requestDraw();
      inspector.listenTo(pane);
    }
    addEventListener("keydown", (event) => {
      const command = commandOf(PAGE_KEYS, event);
      if (command) this.change(command);
      if (event.key === "Escape") inspector.hide();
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

  /** A finding must be of the launch that is shown. */
  mark(focus: Focus): void {
    const { scene } = this;
    if (!scene) return;
    scene.mark(focus);
    this.inspector.announce(this.ends.show(scene));
    this.showWave();
  }

  change(how: (scene: Scene) => void): void {
    const { scene, inspector } = this;
    if (!scene) return;
    const { occurrence } = scene;
    how(scene);
    if (scene.occurrence !== occurrence)
      inspector.announce(`${occurrenceText(scene)}, at cycle ${figure(scene.cycle)}`);
    inspector.hide();
    this.requestDraw();
  }

  showWave(): void {
    this.layOut();
    if (this.scene) this.allWaves.reveal(this.scene.wave);
  }

  requestDraw(): void {
    if (this.isDrawPending) return;
    this.isDrawPending = true;
    requestAnimationFrame(() => {
      this.isDrawPending = false;
      this.draw();
    });
  }

  draw(): void {
    const { scene } = this;
    if (!scene) return;
    scene.view.width = Math.max(this.allWaves.root.clientWidth - GUTTER, 1);
    for (const part of [this.ruler, ...this.panes.filter(({ root }) => !root.hidden)]) part.draw(scene);
    this.toolbar.show(scene);
  }

  private arrange(): void {
    if (!this.scene) return;
    this.allWaves.arrange(this.scene, this.toolbar.arrangement);
    this.showWave();
  }

  private layOut(): void {
    const { scene } = this;
    if (scene) for (const pane of this.panes) pane.layOut(scene);
    this.requestDraw();
  }
}
