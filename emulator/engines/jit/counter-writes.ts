import { type CounterEvent, NO_WAIT, type Wait } from "../../../isa/counters/index.js";
import { EXEC } from "../../../isa/registers.js";
import { constant, type Expr, OPS, scalar } from "../../../isa/semantics/expr.js";
import type { Write } from "../../../isa/semantics/operation.js";
import type { Target } from "../../../isa/targets.js";
import type { Site } from "../../code/site.js";
import { counterOfTrack, isOrdered, memoryTracks, spacesCounted, trackOf } from "../../state/in-flight.js";
import { completedOn, issuedOn, RING_LENGTH, RingEntry, ringOf } from "../../state/layout.js";
import type { WordStore } from "./run.js";

// `applyWait` and `recordIssue` of `state/in-flight.ts`, as writes that fuse with their neighbours.

const { add, sub, and, mul, maxS } = OPS;

function tracked({ events }: Site): { event: CounterEvent; track: number }[] {
  return events.flatMap((event) => {
    const track = trackOf(event);
    return track === undefined ? [] : [{ event, track }];
  });
}

export function writesOfWait(wait: Wait, target: Target): Write[] {
  return memoryTracks(target).flatMap((track): Write[] => {
    const left = wait[counterOfTrack(track)];
    if (left === NO_WAIT || (left > 0 && !isOrdered(track))) return [];
    const issued = scalar(issuedOn(track));
    const value = left === 0 ? issued : maxS(scalar(completedOn(track)), sub(issued, left));
    return [{ kind: "scalar", register: completedOn(track), value }];
  });
}

export function writesOfIssue(site: Site): Write[] {
  return tracked(site).map(({ track }) => ({
    kind: "scalar",
    register: issuedOn(track),
    value: add(scalar(issuedOn(track)), 1),
  }));
}

/** `spaces` has the bits of the memories that the site addressed. */
export function ringStores(site: Site, spaces: Expr): WordStore[] {
  return tracked(site).map(({ event, track }) => {
    const values: Expr[] = [];
    values[RingEntry.address] = constant(site.address);
    values[RingEntry.spaces] = and(spaces, spacesCounted(event));
    values[RingEntry.lanes] = scalar(EXEC);
    values[RingEntry.lanes + 1] = scalar(EXEC + 1);
    return { index: add(mul(and(scalar(issuedOn(track)), RING_LENGTH - 1), RingEntry.words), ringOf(track)), values };
  });
}
