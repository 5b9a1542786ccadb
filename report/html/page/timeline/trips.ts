// Trips are named one by one where they are wide enough. Narrower ones are named together, over a comb.
import { TRACK } from "../../../tracks.js";
import { figure } from "../dom.js";
import { FADED, pixelOf, TRIP_COLOUR } from "./colours.js";
import type { Band } from "./paint.js";
import type { Scene } from "./scene.js";
import type { Surface } from "./surface.js";
import { tripName } from "./words.js";

/** In pixels: the narrowest trip that gets its number, and the narrowest that is a tooth of the comb. */
const ROOM_FOR_NUMBER = 32;
const TOOTH = 3;
const COMB_HEIGHT = 3;

const [SOLID, PALE] = [pixelOf(TRIP_COLOUR), pixelOf(TRIP_COLOUR, FADED)];

/** The trips from `first` to `last`, which are one wide trip, or narrow ones of one loop that touch. */
interface Stretch {
  readonly first: number;
  last: number;
  readonly left: number;
  right: number;
  readonly isWide: boolean;
}

function widthOf({ recording: { spans }, view }: Scene, trip: number): number {
  return view.xOf(spans.end[trip]) - view.xOf(spans.start[trip]);
}

function stretchesOf(scene: Scene, track: number): Stretch[] {
  const { recording, view } = scene;
  const { loop } = recording.spans;
  const stretches: Stretch[] = [];
  scene.eachVisible(track, (trip, left, right) => {
    const isWide = widthOf(scene, trip) >= ROOM_FOR_NUMBER;
    // Those that end in the same pixel are not visited.
    const last = Math.max(trip, recording.firstEndingAfter(track, view.cycleAt(right), trip) - 1);
    const before = stretches.at(-1);
    const goesOn = before && !isWide && !before.isWide && left <= before.right && loop[before.first] === loop[trip];
    if (goesOn) Object.assign(before, { last, right });
    else stretches.push({ first: trip, last, left, right, isWide });
  });
  return stretches;
}

export function paintTrips(scene: Scene, surface: Surface, { track, top, bottom }: Band): void {
  const stretches = stretchesOf(scene, track);
  surface.band(top, bottom - 1, (line) => {
    for (const { left, right } of stretches) line.fill(PALE, left, Math.max(right - 1, left + 1));
  });
  scene.eachVisible(track, (trip, left) => {
    const width = widthOf(scene, trip);
    const isInView = scene.view.holds(scene.recording.spans.start[trip]);
    if (!isInView || width < TOOTH) return;
    surface.rectangle(left, left + 1, width < ROOM_FOR_NUMBER ? bottom - 1 - COMB_HEIGHT : top, bottom - 1, SOLID);
  });
}

/** The longest first. */
function labelsOf({ recording }: Scene, { first, last }: Stretch): string[] {
  const { start, end, value, loop } = recording.spans;
  const count = last - first + 1;
  let cycles = 0;
  for (let trip = first; trip <= last; trip++) cycles += end[trip] - start[trip];
  const [length, number, trips] = [figure(cycles / count), figure(value[first]), `${figure(count)} trips`];
  if (count === 1)
    return [
      `${tripName(recording, first)}: ${length} cycles`,
      `trip ${number}: ${length} cycles`,
      `${number}: ${length}`,
      number,
    ];
  const isOneEntry = value[last] - value[first] === last - first;
  const which = isOneEntry ? `trips ${number} to ${figure(value[last])}` : trips;
  return [`loop ${loop[first]}, ${which}: about ${length} cycles each`, `${trips} of ${length}`, trips, `×${count}`];
}

export function labelTrips(scene: Scene, surface: Surface, { track, top, bottom }: Band): void {
  for (const stretch of stretchesOf(scene, track)) {
    const { left, right } = stretch;
    if (right - left < ROOM_FOR_NUMBER / 2) continue;
    const label = labelsOf(scene, stretch).find((words) => surface.fits(words, left, right));
    if (label) surface.label(label, left, right, (top + bottom - 1) / 2, surface.theme.ink);
  }
}

/** In a wave's activity, marks where each trip starts that is wide enough to tell from the next. */
export function tickTrips(scene: Scene, { context, theme }: Surface, { wave, top, bottom }: Band): void {
  const { recording, view } = scene;
  context.fillStyle = theme.ink;
  for (const track of recording.tracksOf(wave, TRACK.trips)) {
    scene.eachVisible(track, (trip, left) => {
      if (widthOf(scene, trip) >= ROOM_FOR_NUMBER && view.holds(recording.spans.start[trip]))
        context.fillRect(left, top, 1, bottom - top - 1);
    });
  }
}
