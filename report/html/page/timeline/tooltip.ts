import { STALL_CAUSES, STALL_MEANINGS } from "../../../../emulator/profile/causes.js";
import { ISSUE, TRACK } from "../../../tracks.js";
import { box, type Child, element, figure, text } from "../dom.js";
import type { Hit, Scene } from "./scene.js";

/** Pixels between the pointer and the tooltip. */
const OFFSET = 12;

function describe(scene: Scene, track: number, span: number): Child[] {
  const { start, end, address, value, blamed } = scene.data.spans;
  const kind = scene.data.tracks.kind[track];
  const time = text("", `cycles ${figure(start[span])} to ${figure(end[span])} (${figure(end[span] - start[span])})`);
  if (kind === TRACK.levels) return [element("b", {}, `${scene.counterName(track)} is ${value[span]}`), time];
  const instruction = element("code", {}, scene.instructionAt(address[span]));
  if (kind === TRACK.operations)
    return [element("b", {}, `in flight on ${scene.counterName(track)}`), instruction, time];
  if (value[span] === ISSUE) return [element("b", {}, "issue"), instruction, time];
  const awaited = blamed[span] !== address[span] && element("code", {}, `for ${scene.instructionAt(blamed[span])}`);
  return [element("b", {}, STALL_MEANINGS[STALL_CAUSES[value[span]]]), instruction, awaited, time];
}

export class Tooltip {
  readonly root = element("div", { className: "tooltip", role: "tooltip", hidden: true });

  show(scene: Scene, { wave, track, span }: Hit, { clientX, clientY }: MouseEvent): void {
    const { root } = this;
    const whose = text("faint", `group ${scene.waveName(wave)}, on ${scene.simdName(wave)}`);
    root.replaceChildren(box("", ...(span === undefined ? [] : describe(scene, track, span)), whose));
    root.hidden = false;
    root.style.left = `${Math.max(0, Math.min(clientX + OFFSET, innerWidth - root.offsetWidth - OFFSET))}px`;
    root.style.top = `${clientY - root.offsetHeight - OFFSET}px`;
  }

  hide(): void {
    this.root.hidden = true;
  }
}
