import { constants, deflateSync } from "node:zlib";
import type { Timeline } from "../../emulator/engines/cycle/recording.js";
import type { Profile } from "../../emulator/profile/profile.js";
import { type Tracks, tracksOf } from "../tracks.js";

/** Each column holds the differences between its cells, as 32-bit words, deflated and in base64. */
export type PackedTable = Readonly<Record<string, string>>;

export interface PageTimeline extends Pick<Timeline, "counters" | "groups" | "end" | "truncated"> {
  readonly tables: Readonly<Record<keyof Tracks, PackedTable>>;
  /** The addresses of the instructions that the matrix pipe executes. */
  readonly matrix: readonly number[];
}

function packColumn(cells: Uint32Array): string {
  const differences = cells.map((cell, row) => (row === 0 ? cell : cell - cells[row - 1]));
  return deflateSync(differences, { level: constants.Z_BEST_SPEED }).toString("base64");
}

function pack({ length, ...columns }: { readonly length: number }): PackedTable {
  return Object.fromEntries(Object.entries<Uint32Array>(columns).map(([name, cells]) => [name, packColumn(cells)]));
}

export function timelineOf(timeline: Timeline, { instructions }: Profile): PageTimeline {
  const { counters, groups, end, truncated } = timeline;
  const { waves, tracks, spans } = tracksOf(timeline);
  const tables = { waves: pack(waves), tracks: pack(tracks), spans: pack(spans) };
  const matrix = instructions.filter(({ pipe }) => pipe === "matrix").map(({ at }) => at.address);
  return { counters, groups, end, truncated, tables, matrix };
}
