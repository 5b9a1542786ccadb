import type { Charge, Loop } from "../../../emulator/profile/profile.js";
import { ratio, sumOf } from "../../../emulator/profile/sums.js";
import { mean, percent } from "../../profile/figures.js";
import { figure } from "./dom.js";

export const amount = (count: number, noun: string): string => `${figure(count)} ${count === 1 ? noun : `${noun}s`}`;

export const shareOf = (part: number, whole: number): string => percent(ratio(part, whole));

/** Each with its share of their sum. */
export function withShares(charges: readonly Charge[]): (Charge & { readonly share: string })[] {
  const whole = sumOf(charges, ({ cycles }) => cycles);
  return charges.map((charge) => ({ ...charge, share: shareOf(charge.cycles, whole) }));
}

/** Parts the thousands of the figures in a text. */
export const grouped = (figures: string): string =>
  figures.replace(/(?<![.\d])\d{4,}/g, (digits) => figure(Number(digits)));

export const meanOf = (total: number, count: number): string => grouped(`${mean(total, count)}`);

export const cyclesPerTripOf = ({ cyclesPerTrip }: Loop): string => `${grouped(cyclesPerTrip.toFixed(1))} cycles`;

export function tripsOf({ trips, entries }: Loop): string {
  return `${meanOf(trips, entries)} ${trips === entries ? "trip" : "trips"} per entry`;
}

export const loopSummary = (loop: Loop): string =>
  `loop ${loop.number}: ${tripsOf(loop)}, ${cyclesPerTripOf(loop)} each`;
