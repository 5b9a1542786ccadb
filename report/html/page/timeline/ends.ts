import type { SightedEnd } from "../../../../emulator/engines/cycle/recording.js";
import { box, clamp, text } from "../dom.js";
import { outlineEnd } from "./outlines.js";
import { Pane, type Row } from "./pane.js";
import type { Scene } from "./scene.js";
import { GUTTER } from "./viewport.js";
import { endText } from "./words.js";

const ROW_HEIGHT = 22;
/** The other waves of a deadlock are marked only among all waves. */
const MOST_ROWS = 32;
/** Pixels between a span and its flag. */
const FLAG_GAP = 6;
/** A flag lies on a span that is wider than this. */
const WIDEST_UNCOVERED = 40;
const NOT_MET = "No wave of this timeline met the fault. --groups picks the work-groups to record.";

interface Flag {
  readonly root: HTMLElement;
  /** Among the finding's ends. */
  readonly place: number;
  readonly issue: NonNullable<SightedEnd["issue"]>;
}

/** A row for each end of the chosen finding, so that they are in view together wherever their waves are listed. */
export class Ends extends Pane {
  /** Tells what the recording lacks of the finding. */
  readonly missing = box("missing");
  private readonly flagsRoot = box("");
  private flags: readonly Flag[] = [];

  constructor() {
    super("ends", "The waves of the finding");
    this.extent.append(this.flagsRoot);
    this.root.hidden = true;
  }

  /** Gives what a screen reader should hear. */
  show(scene: Scene): string {
    const listed = scene.ends.slice(0, MOST_ROWS).map((end) => ({ ...end, words: endText(scene, end) }));
    this.flags = listed.flatMap(({ issue, words }, place) =>
      issue ? { root: text(place === 0 ? "flag fault" : "flag", words), place, issue } : [],
    );
    const caveat = scene.focus.finding && scene.ends.length === 0 ? NOT_MET : [];
    const missing = [caveat, ...listed.filter(({ issue }) => !issue).map(({ words }) => words)].flat();
    this.flagsRoot.replaceChildren(...this.flags.map(({ root }) => root));
    this.missing.replaceChildren(...missing.map((words) => box("", words)));
    this.root.hidden = this.flags.length === 0;
    this.root.scrollTop = 0;
    this.putCursor(0);
    return [caveat, ...listed.map(({ words }) => words)].flat().join(". ");
  }

  protected rowsOf({ recording }: Scene): Row[] {
    return this.flags.map(({ issue: { wave, cycle } }, row) => {
      const [track, name] = [recording.activityOf(wave), recording.waveName(wave)];
      return { wave, track, name, cycle, isFlagged: true, top: row * ROW_HEIGHT + 2, bottom: (row + 1) * ROW_HEIGHT };
    });
  }

  protected drawChoice(scene: Scene): void {
    for (const [index, flag] of this.flags.entries()) {
      const band = this.onCanvas(this.rows[index]);
      outlineEnd(scene, this.surface, band, flag.place);
      if (band.wave === scene.wave) this.surface.pointAt(band.top, band.bottom);
      this.placeFlag(scene, flag, this.rows[index]);
    }
  }

  /** A flag goes on the side of its span that has more room, and points at it. At the edge it points out of view. */
  private placeFlag(
    { view, recording, ends }: Scene,
    { root, place, issue: { cycle } }: Flag,
    { track, top }: Row,
  ): void {
    const span = ends[place].spans.find((one) => recording.holds(track, one));
    const end = span === undefined ? cycle : recording.spans.end[span];
    const left = clamp(view.xOf(cycle), 0, view.width);
    const right = clamp(view.xOf(end), left, Math.min(left + WIDEST_UNCOVERED, view.width));
    const isBefore = left > view.width - right;
    const room = isBefore ? left : view.width - right;
    root.classList.toggle("before", isBefore);
    root.classList.toggle("away", end < view.start || cycle > view.end);
    Object.assign(root.style, {
      top: `${top + 1}px`,
      left: `${GUTTER + (isBefore ? left - FLAG_GAP : right + FLAG_GAP)}px`,
      maxWidth: `${Math.max(room - FLAG_GAP, 0)}px`,
    });
  }
}
