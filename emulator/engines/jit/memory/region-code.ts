import { FIRST_REGION_HIGH_WORD, MOST_REGIONS } from "../../../memory/address-space.js";
import { REGION_TABLE, RegionEntry } from "../../../memory/region-entry.js";
import { DeviceWord } from "../../../state/heap-map.js";
import type { WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, Type } from "../../../wasm/opcodes.js";
import { type AccessContext, type AccessShape, isTagged } from "./access-shape.js";
import type { Plane } from "./spans.js";
import type { TagPlanes } from "./word-tests.js";

export interface RegionLocals {
  /** The rounded high word that picks the region, and the offset of its entry in the table. */
  readonly highWord: Local;
  readonly entry: Local;
  readonly lowWord: Local;
  /** The highest offset at which the access fits. */
  readonly lastOffset: Local;
  readonly host: Local;
  /** Absent if no such access is tagged. */
  readonly tags: RegionTagLocals | undefined;
}

export interface RegionTagLocals extends TagPlanes {
  /** Whether this region is tagged: 1 or 0. */
  readonly areNeeded: Local;
}

export const pushEntryWord = (code: WaveCode, entry: Local, word: number): WaveCode =>
  code.get(entry).memory(I32.load, REGION_TABLE + 4 * word);

export const pushStamp = (code: WaveCode): WaveCode => code.i32(0).memory(I32.load, 4 * DeviceWord.stamp);

/** Finds the region near an address, as `RegionTable.near` does, or fails. */
export function emitRegionLookup(
  context: AccessContext,
  address: { pushLow(): void; pushHigh(): void },
  { bytes, kind, part }: Pick<AccessShape, "bytes" | "kind" | "part">,
  fail: Label,
): RegionLocals {
  const { code, machine } = context;
  address.pushLow();
  code.i32(31).op(I32.shrU);
  address.pushHigh();
  const highWord = code.op(I32.add).keep(Type.i32);
  const entry = code.get(highWord).i32(FIRST_REGION_HIGH_WORD).op(I32.sub).keep(Type.i32);
  code
    .get(entry)
    .i32(2 * MOST_REGIONS)
    .op(I32.geU)
    .brIf(fail);
  code
    .get(entry)
    .i32(4 * RegionEntry.words)
    .op(I32.mul)
    .set(entry);
  const field = (word: number): WaveCode => pushEntryWord(code, entry, word);

  if (part !== "defined") field(RegionEntry.unset).op(I32.eqz).brIf(fail);
  const size = part === "defined" ? RegionEntry.definedSize : RegionEntry.size;
  const lastOffset = field(size).i32(bytes).op(I32.sub).keep(Type.i32);
  code.get(lastOffset).i32(0).op(I32.ltS).brIf(fail);
  const lowWord = field(RegionEntry.lowWord).keep(Type.i32);
  const host = field(part === "unset" ? RegionEntry.unset : RegionEntry.host).keep(Type.i32);
  const region = { highWord, entry, lowWord, lastOffset, host, tags: undefined };
  return isTagged(machine, { space: "global", part }) ? { ...region, tags: emitOpen(context, region, kind) } : region;
}

function emitOpen(context: AccessContext, region: RegionLocals, kind: AccessShape["kind"]): RegionTagLocals {
  const { code, module, services } = context;
  const field = (word: number): WaveCode => pushEntryWord(code, region.entry, word);
  field(kind === "load" ? RegionEntry.loadsOpenIn : RegionEntry.storesOpenIn);
  pushStamp(code).op(I32.ne);
  code.if(() => services.emitOpen(code, module, region.highWord, kind === "load"));
  const planeAt = (word: number): Plane => ({ distance: field(word).get(region.host).op(I32.sub).keep(Type.i32) });
  return {
    areNeeded: (kind === "load" ? field(RegionEntry.testsLoads) : code.i32(1)).keep(Type.i32),
    writer: planeAt(RegionEntry.writers),
    reader: planeAt(RegionEntry.readers),
  };
}
