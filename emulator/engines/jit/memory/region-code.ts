import { FIRST_REGION_HIGH_WORD, MOST_REGIONS } from "../../../memory/address-space.js";
import { pushEntryWord, RegionEntry } from "../../../memory/region-entry.js";
import type { WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, Type } from "../../../wasm/opcodes.js";
import type { AccessShape } from "./access-shape.js";

export interface RegionLocals {
  /** The rounded high word that picks the region, and the offset of its entry in the table. */
  readonly highWord: Local;
  readonly entry: Local;
  readonly lowWord: Local;
  /** The highest offset at which the access fits. */
  readonly lastOffset: Local;
  readonly host: Local;
}

/** Finds the region near an address, as `RegionTable.near` does, or fails. */
export function emitRegionLookup(
  code: WaveCode,
  address: { pushLow(): void; pushHigh(): void },
  { bytes, part }: Pick<AccessShape, "bytes" | "part">,
  fail: Label,
): RegionLocals {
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
  return { highWord, entry, lowWord, lastOffset, host };
}
