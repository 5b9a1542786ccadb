import { variablesOf } from "../../api/launch/buffers.js";
import type { RegionContents } from "../../emulator/memory/earlier.js";
import { type Footprint, firstCommonByte, USES } from "../../emulator/memory/ranges.js";
import { isAllZeros } from "../../emulator/memory/sparse.js";
import type { Module } from "../code/module.js";
import { touchedStretchesOf } from "./needs.js";

export interface Variable {
  readonly name: string;
  /** In the image. */
  readonly offset: number;
  readonly contents: RegionContents;
}

export interface TouchedVariables {
  readonly variables: readonly Variable[];
  /** Whether the launch also touched bytes that had changed, and that no symbol names. */
  readonly lacksSymbols: boolean;
}

export const isWritten = (
  { writes = [], atomics = [], signals = [] }: Footprint,
  start: number,
  end: number,
): boolean => [writes, atomics, signals].some((ranges) => firstCommonByte(ranges, [start, end]) !== undefined);

/** The device globals that a launch touched, but for those that it only read as the code object has them. */
export function touchedVariables(
  { object, code }: Module,
  image: RegionContents,
  footprint: Footprint,
): TouchedVariables {
  const replayed = new Uint8Array(object.imageSize);
  object.loadInto(replayed, code.image.address);
  const differs = (start: number, end: number): boolean =>
    Buffer.compare(image.bytes.subarray(start, end), replayed.subarray(start, end)) !== 0;

  const variables: Variable[] = [];
  const names = new Set<string>();
  for (const { name, address: start, size } of variablesOf(object)) {
    // A launch file reaches only the first symbol of a name.
    if (names.has(name) || size === 0) continue;
    names.add(name);
    const end = start + size;
    if (USES.every((use) => firstCommonByte(footprint[use] ?? [], [start, end]) === undefined)) continue;
    const unset = image.unset instanceof Uint8Array ? image.unset.subarray(start, end) : undefined;
    if (!differs(start, end) && !isWritten(footprint, start, end) && (!unset || isAllZeros(unset))) continue;
    const bytes = image.bytes.subarray(start, end);
    variables.push({ name, offset: start, contents: { bytes, unset } });
    replayed.set(bytes, start);
  }
  return { variables, lacksSymbols: touchedStretchesOf(footprint).some(([start, end]) => differs(start, end)) };
}
