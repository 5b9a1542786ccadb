import { Sharing } from "../../checks/race-tags.js";
import type { Machine } from "../../machine.js";
import { FIRST_REGION_HIGH_WORD, RegionEntry } from "../../state/address-space.js";
import type { Label, Local } from "../../wasm/code.js";
import { I32, Type } from "../../wasm/opcodes.js";
import type { WaveCode } from "../../wasm/wave-code.js";
import type { RegionPart } from "./access-shape.js";

export interface RegionLocals {
  /** The rounded high word that picks the region. */
  readonly highWord: Local;
  readonly lowWord: Local;
  /** The highest offset at which the access fits. */
  readonly lastOffset: Local;
  readonly host: Local;
  /** Absent if no access is tagged. */
  readonly needsTags: Local | undefined;
}

/** Finds the region near an address, as `regionNear` does, or fails. */
export function emitRegionLookup(
  code: WaveCode,
  { plan, rules }: Machine,
  address: { pushLow(): void; pushHigh(): void },
  { bytes, isLoad, part }: { bytes: number; isLoad: boolean; part: RegionPart },
  fail: Label,
): RegionLocals {
  address.pushLow();
  code.i32(31).op(I32.shrU);
  address.pushHigh();
  const highWord = code.op(I32.add).keep(Type.i32);
  const entry = code.get(highWord).i32(FIRST_REGION_HIGH_WORD).op(I32.sub).keep(Type.i32);
  code
    .get(entry)
    .i32(2 * plan.regions.length)
    .op(I32.geU)
    .brIf(fail);
  code
    .get(entry)
    .i32(4 * RegionEntry.words)
    .op(I32.mul)
    .set(entry);
  const field = (word: number): WaveCode => code.get(entry).memory(I32.load, plan.regionTable + 4 * word);

  if (part !== "defined") field(RegionEntry.unset).op(I32.eqz).brIf(fail);
  const lastOffset = field(part === "defined" ? RegionEntry.definedSize : RegionEntry.size)
    .i32(bytes)
    .op(I32.sub)
    .keep(Type.i32);
  code.get(lastOffset).i32(0).op(I32.ltS).brIf(fail);
  const lowWord = field(RegionEntry.lowWord).keep(Type.i32);
  const host = field(part === "unset" ? RegionEntry.unset : RegionEntry.host).keep(Type.i32);
  if (!rules.has("global-race") || part === "unset")
    return { highWord, lowWord, lastOffset, host, needsTags: undefined };

  // Changing how a region is shared is the interpreter's job.
  const sharing = field(RegionEntry.sharing).keep(Type.i32);
  if (isLoad) code.get(sharing).i32(Sharing.presumedReadOnly).op(I32.eq).brIf(fail);
  else code.get(sharing).i32(Sharing.written).op(I32.ne).brIf(fail);
  const needsTags = code.get(sharing).i32(Sharing.readWithoutTags).op(I32.ne).keep(Type.i32);
  return { highWord, lowWord, lastOffset, host, needsTags };
}
