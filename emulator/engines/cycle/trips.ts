import type { Locator } from "../../code/locator.js";
import { type LoopShape, loopsByAddress } from "../../profile/loop-shapes.js";
import type { Timeline } from "./recording.js";
import { rowsByWave } from "./sightings.js";
import { TableBuilder } from "./timeline.js";

interface Trip {
  readonly shape: LoopShape;
  readonly number: number;
  readonly start: number;
}

/** Where a wave is, as of its last instruction. */
interface Position {
  /** Outermost first, through calls too. */
  readonly trips: Trip[];
  address: number;
  /** When that instruction let go of the wave, with any stall after its issue. */
  end: number;
  /** The rows of its stalls that are yet to come, last first. */
  readonly stallRows: number[];
}

function passStalls(position: Position, stalls: Timeline["stalls"]): void {
  const { stallRows, address } = position;
  for (let row = stallRows.at(-1); row !== undefined && stalls.start[row] <= position.end; row = stallRows.at(-1)) {
    if (stalls.start[row] === position.end && stalls.address[row] !== address) return;
    position.end = Math.max(position.end, stalls.end[row]);
    stallRows.pop();
  }
}

/** Follows each wave through its loops. `shapes` are in the order of the profile's. */
export function tripsOf(
  { waves, issues, stalls }: Pick<Timeline, "waves" | "issues" | "stalls">,
  shapes: readonly LoopShape[],
  locator: Locator,
): Timeline["trips"] {
  const table = new TableBuilder(["wave", "loop", "number", "start", "end"]);
  if (shapes.length === 0) return table.finish();
  const around = loopsByAddress(shapes);
  const numbers = new Map(shapes.map((shape, index) => [shape, index + 1]));
  const stallRows = rowsByWave(stalls, waves.length);
  const positions = new Map<number, Position>();

  function close(wave: number, { shape, number, start }: Trip, end: number): void {
    table.add(wave, numbers.get(shape) ?? 0, number, start, end);
  }

  /** A loop stays open while the wave is in a function that it called. */
  function leave(wave: number, { trips, address: from, end }: Position, address: number): void {
    for (let trip = trips.at(-1); trip && !around.get(address)?.includes(trip.shape); trip = trips.at(-1)) {
      if (locator.functionAt(address) !== locator.functionAt(trip.shape.head.address)) return;
      if (from !== trip.shape.test?.address) close(wave, trip, end);
      trips.pop();
    }
  }

  function enter(wave: number, { trips, end }: Position, address: number): void {
    for (const shape of around.get(address) ?? []) {
      const depth = trips.findIndex((trip) => trip.shape === shape);
      if (depth < 0) trips.push({ shape, number: 1, start: end });
      if (depth < 0 || address !== shape.head.address) continue;
      close(wave, trips[depth], end);
      trips[depth] = { shape, number: trips[depth].number + 1, start: end };
    }
  }

  for (let row = 0; row < issues.length; row++) {
    const [wave, address] = [issues.wave[row], issues.address[row]];
    const position = positions.get(wave) ?? {
      trips: [],
      address,
      end: issues.start[row],
      stallRows: stallRows[wave].reverse(),
    };
    positions.set(wave, position);
    leave(wave, position, address);
    enter(wave, position, address);
    position.address = address;
    position.end = issues.end[row];
    passStalls(position, stalls);
  }
  for (const [wave, { trips, end }] of positions) for (const trip of trips) close(wave, trip, end);
  return table.finish();
}
