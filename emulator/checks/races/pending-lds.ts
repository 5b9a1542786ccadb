import { Stream } from "../../../isa/counters/index.js";
import type { Group } from "../../state/group.js";
import { Field } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { LoggedAccess } from "../lds-log.js";
import { NO_TAG, type TagUse, tagOfHalf } from "./tag-rules.js";

// An LDS access belongs to every epoch in which it is pending. So a wave that passes a barrier tags those again.

/** The barrier instructions that a wave has signalled. */
export class BarrierTrail {
  private readonly addresses = new Set<number>();
  last: number | undefined;

  add(address: number): void {
    this.addresses.add(address);
    this.last = address;
  }

  /**
   * Whether the wave has left behind the instruction at which another met it. Ping-pong schedules stagger their waves so,
   * and leave LDS reads pending across the barrier on purpose: a write that follows joins the same queue.
   */
  runsAheadOf(address: number): boolean {
    return address !== this.last && this.addresses.has(address);
  }
}

/** What one wave brings to its barriers. */
export interface Arrival {
  readonly trail: BarrierTrail;
  pending: readonly LoggedAccess[];
  /** Its half of a ping-pong schedule, and the one that it runs ahead of, if any. */
  half: number | undefined;
  aheadOf: number | undefined;
}

export const newArrival = (): Arrival => ({
  trail: new BarrierTrail(),
  pending: [],
  half: undefined,
  aheadOf: undefined,
});

/** At a release: the waves form two halves if they have met at just two instructions. */
export function findHalves({ waves }: Group, arrivals: readonly Arrival[]): void {
  const live = arrivals.filter((_, index) => waves[index].status !== "ended");
  const places = [...new Set(live.map(({ trail }) => trail.last as number))];
  for (const arrival of live) {
    const half = places.indexOf(arrival.trail.last as number);
    const isPingPong = places.length === 2;
    arrival.half = isPingPong ? half : undefined;
    arrival.aheadOf = isPingPong && arrival.trail.runsAheadOf(places[1 - half]) ? 1 - half : undefined;
  }
}

/** Once the wave's tag is that of the new epoch. */
export function setHalfTags(wave: Wave, { half, aheadOf }: Arrival): void {
  const ldsTag = wave.scalar(Field.ldsTag);
  wave.setScalar(Field.ownHalfTag, half === undefined ? NO_TAG : tagOfHalf(ldsTag, half));
  wave.setScalar(Field.otherHalfTag, aheadOf === undefined ? NO_TAG : tagOfHalf(ldsTag, aheadOf));
}

export function useOfPending({ step, track }: LoggedAccess, { half }: Arrival): TagUse {
  const isQueuedRead = step.kind === "load" && track === Stream.lds;
  return isQueuedRead && half !== undefined ? "lds pending load" : `lds ${step.kind}`;
}
