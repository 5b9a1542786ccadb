import { combineWaits, EMPTY_WAIT, sufficientCount, type Wait, waitFor, waitText } from "../../isa/counters/index.js";
import type { Target } from "../../isa/targets.js";
import { issuedOperation, trackOf } from "../path/in-flight.js";
import type { Conflict, Pending } from "../path/scoreboard.js";
import { ALL_LANES, intersect, isEmpty, type Lanes, NO_LANES, oneLane, unite } from "../state/lanes.js";
import { RING_LENGTH } from "../state/layout.js";
import type { Wave } from "../state/wave.js";

// The scoreboard knows only the path. These narrow what it suspects to the lanes and memories of one wave.

/** The lanes in which an operation may be pending. A flat access holds only the counters of what it addressed. */
export function lanesInFlight(wave: Wave, { site, event, younger }: Pending): Lanes {
  const track = trackOf(event);
  if (track === undefined || younger >= RING_LENGTH) return ALL_LANES;
  const { lanes, spaces } = issuedOperation(wave, track, younger);
  if (site.instruction.format === "flat" && spaces === 0) return NO_LANES;
  return site.writes.some((use) => use.lanes === "any") ? ALL_LANES : lanes;
}

function lanesOf(wave: Wave, { pending, use }: Conflict): Lanes {
  const inFlight = lanesInFlight(wave, pending);
  if (use.file === "scalar" || use.lanes === "any") return inFlight;
  return intersect(inFlight, use.lanes === "active" ? wave.exec : oneLane(use.lanes));
}

export function weakestWait(pendings: readonly Pending[], target: Target): Wait {
  const waits = pendings.map(({ event, younger }) => waitFor(event.counter, sufficientCount(event, younger, target)));
  return waits.reduce(combineWaits, EMPTY_WAIT);
}

export const fixFor = (wait: Wait, target: Target): string => waitText(wait, target).join("\n");

export interface RealConflicts {
  /** The youngest of the wanted kind, which the message names. */
  readonly named: Conflict;
  readonly lanes: Lanes | undefined;
  /** The operations that conflict, and the weakest wait that covers them all. */
  readonly addresses: readonly number[];
  readonly wait: Wait;
}

export function realConflicts(
  wave: Wave,
  suspected: readonly Conflict[],
  kind: Conflict["kind"],
  target: Target,
): RealConflicts | undefined {
  const real = suspected.filter((conflict) => !isEmpty(lanesOf(wave, conflict)));
  const ofKind = real.filter((conflict) => conflict.kind === kind).reverse();
  if (ofKind.length === 0) return undefined;
  const [named] = ofKind;
  const lanes = ofKind.map((conflict) => lanesOf(wave, conflict)).reduce(unite);
  return {
    named,
    lanes: named.use.file === "vector" ? intersect(lanes, wave.allLanes) : undefined,
    addresses: [...new Set(ofKind.map(({ pending }) => pending.site.address))],
    wait: weakestWait(
      real.map(({ pending }) => pending),
      target,
    ),
  };
}
