// Frames around what the reader has chosen. They have a least size, so that they show at any zoom.
import type { Band } from "./paint.js";
import type { Scene } from "./scene.js";
import type { Surface } from "./surface.js";

function outlineSpan(
  { recording: { spans }, view }: Scene,
  surface: Surface,
  band: Band,
  span: number,
  colour: string,
): void {
  surface.outline(view.xOf(spans.start[span]), view.xOf(spans.end[span]), band.top, band.bottom, colour);
}

/** The end at a place among the finding's, if its issue or its operation is in the band. */
export function outlineEnd(scene: Scene, surface: Surface, band: Band, place: number): void {
  const { recording, ends, view } = scene;
  const { issue, spans } = ends[place];
  if (issue?.wave !== band.wave) return;
  const colour = place === 0 ? surface.theme.fault : surface.theme.accent;
  const span = spans.find((one) => recording.holds(band.track, one));
  if (span !== undefined) outlineSpan(scene, surface, band, span, colour);
  else if (band.track === recording.activityOf(band.wave))
    surface.outline(view.xOf(issue.cycle), view.xOf(issue.cycle), band.top, band.bottom, colour);
}

export function outlineOccurrence(
  { occurrences, occurrence, view }: Scene,
  surface: Surface,
  { top, bottom }: Band,
): void {
  const present = occurrences.at(occurrence);
  if (present) surface.outline(view.xOf(present.start), view.xOf(present.end), top, bottom, surface.theme.accent);
}

export function outlineAwaited(scene: Scene, surface: Surface, band: Band): void {
  const { awaited, recording } = scene;
  if (awaited !== undefined && recording.holds(band.track, awaited))
    outlineSpan(scene, surface, band, awaited, surface.theme.ink);
}
