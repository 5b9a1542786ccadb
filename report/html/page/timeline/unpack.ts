import type { Table } from "../../../../emulator/engines/cycle/recording.js";
import type { Tracks } from "../../../tracks.js";
import type { PackedTable, PageTimeline } from "../../timeline-data.js";

async function unpackColumn(packed: string): Promise<Uint32Array> {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const cells = new Uint32Array(await new Response(inflated).arrayBuffer());
  for (let row = 1; row < cells.length; row++) cells[row] += cells[row - 1];
  return cells;
}

async function unpackTable<Column extends string>(packed: PackedTable): Promise<Table<Column>> {
  const columns = await Promise.all(Object.values(packed).map(unpackColumn));
  const entries = Object.keys(packed).map((name, column) => [name, columns[column]]);
  return { length: columns[0].length, ...Object.fromEntries(entries) };
}

export async function unpack({ tables }: PageTimeline): Promise<Tracks> {
  return {
    waves: await unpackTable(tables.waves),
    tracks: await unpackTable(tables.tracks),
    spans: await unpackTable(tables.spans),
  };
}
