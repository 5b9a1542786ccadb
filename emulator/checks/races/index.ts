import type { Check } from "../check.js";
import type { MemoryView } from "../view.js";
import { Docket } from "./docket.js";
import { RaceDetector } from "./race-detector.js";
import { RaceTags } from "./race-tags.js";

/** The quick test, and after an attempt in which it tripped, the exact judge too. */
export function raceChecks(view: MemoryView): Check[] {
  const docket = new Docket(view);
  return [docket, new RaceTags(view, docket), ...(view.judgesRaces ? [new RaceDetector(view, docket)] : [])];
}
