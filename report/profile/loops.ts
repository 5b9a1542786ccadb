import type { Loop } from "../../emulator/profile/profile.js";
import { byCycles } from "../../emulator/profile/sums.js";
import { hex } from "../../isa/code-object/byte-reader.js";
import { plainName } from "../../isa/code-object/demangle.js";
import { mean } from "./figures.js";
import type { Detail, Ranking, Row } from "./ranking.js";
import { numbers, type ProfileReader, shortLine, words } from "./reader.js";

function partsOfTrip(label: string, parts: readonly (readonly [string, number])[], trips: number): Detail[] {
  const each = parts.toSorted((a, b) => b[1] - a[1]).map(([name, cycles]) => [name, mean(cycles, trips)] as const);
  const listed = each.filter(([, cycles]) => cycles > 0).map(([name, cycles]) => `${cycles} ${name}`);
  return listed.length > 0 ? [{ text: `${label}: ${listed.join(", ")}` }] : [];
}

function nameOf(loop: Loop, kernel: string): string {
  const { number, parent, last, ranges } = loop;
  const bounds = `${hex(ranges[0].start)}-${hex(last)}`;
  const where = parent ? `in loop ${parent}` : loop.function !== kernel && `in ${plainName(loop.function)}`;
  return [`loop ${number}`, where, `at ${bounds}`, shortLine(loop)].filter(Boolean).join(" ");
}

function rowOf(loop: Loop, reader: ProfileReader): Row {
  const { cycles, trips, entries, cyclesPerTrip, issueCycles, stalls, busyCycles } = loop;
  const figures = [String(trips), String(mean(trips, entries)), cyclesPerTrip.toFixed(1)];
  return {
    ...reader.timeRow(cycles, ...figures, nameOf(loop, reader.profile.kernel)),
    subject: { loop: loop.number },
    details: [
      ...partsOfTrip("cycles of a trip", [["issue", issueCycles], ...Object.entries(stalls)], trips),
      ...partsOfTrip("pipes held in a trip", Object.entries(busyCycles), trips),
    ],
  };
}

/** The costliest, in the order of the code. An outer loop costs at least what an inner one does, so it comes too. */
export function loops(reader: ProfileReader): Ranking {
  const costliest = reader.profile.loops.toSorted(byCycles).slice(0, reader.top);
  return {
    topic: "loops",
    title: "loops, with their inner loops and calls",
    columns: [...numbers("share", "cycles", "trips", "per entry", "cycles per trip"), ...words("loop")],
    rows: costliest.sort((a, b) => a.number - b.number).map((loop) => rowOf(loop, reader)),
  };
}
