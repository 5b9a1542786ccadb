import { badInput, unsupported } from "../errors.js";
import { type ByteReader, hex } from "./byte-reader.js";
import { R_AMDGPU } from "./elf-constants.js";
import type { ElfRelocation } from "./elf-tables.js";
import type { Relocation } from "./types.js";

interface RelocationKind {
  /** The size of the field that it fills. */
  readonly bytes: number;
  /** Whether the address of the place is subtracted. */
  readonly isRelative?: boolean;
  /** Whether it reaches the symbol's slot in the global offset table, rather than the symbol. */
  readonly usesGot?: boolean;
  encode?(value: bigint): bigint;
  /** The addend of a REL entry, if the field does not hold it as it is. */
  decode?(stored: number): number;
}

/** The ABI extends the addend of a REL entry with zeros, which only a high half shows. */
const HIGH_HALF: RelocationKind = { bytes: 4, encode: (value) => value >> 32n, decode: (stored) => stored >>> 0 };
/** A branch counts dwords from the instruction after it. */
const branchOffset = (distance: bigint): bigint => (distance - 4n) / 4n;
const branchDistance = (offset: number): number => offset * 4 + 4;

const KINDS: Readonly<Record<number, RelocationKind>> = {
  [R_AMDGPU.ABS32_LO]: { bytes: 4 },
  [R_AMDGPU.ABS32_HI]: HIGH_HALF,
  [R_AMDGPU.ABS64]: { bytes: 8 },
  [R_AMDGPU.REL32]: { bytes: 4, isRelative: true },
  [R_AMDGPU.REL64]: { bytes: 8, isRelative: true },
  [R_AMDGPU.ABS32]: { bytes: 4 },
  [R_AMDGPU.GOTPCREL]: { bytes: 4, isRelative: true, usesGot: true },
  [R_AMDGPU.GOTPCREL32_LO]: { bytes: 4, isRelative: true, usesGot: true },
  [R_AMDGPU.GOTPCREL32_HI]: { ...HIGH_HALF, isRelative: true, usesGot: true },
  [R_AMDGPU.REL32_LO]: { bytes: 4, isRelative: true },
  [R_AMDGPU.REL32_HI]: { ...HIGH_HALF, isRelative: true },
  [R_AMDGPU.RELATIVE64]: { bytes: 8 },
  [R_AMDGPU.REL16]: { bytes: 2, isRelative: true, encode: branchOffset, decode: branchDistance },
};

export const usesGot = (type: number): boolean => KINDS[type].usesGot === true;

/** Checks that the field at `place` exists, and returns the addend, which a REL entry keeps in that field. */
export function addendOf({ type, addend }: ElfRelocation, place: ByteReader): number {
  if (!(type in KINDS)) throw unsupported(`${place.what} has type ${type}, which is not supported`);
  const { bytes, decode } = KINDS[type];
  const stored = place.signed(bytes);
  const value = addend ?? decode?.(stored) ?? stored;
  if (!Number.isSafeInteger(value))
    throw unsupported(`${place.what} has an addend of over 53 bits, which is not supported`);
  return value;
}

/** Refuses a branch that its field cannot hold, as a linker does. */
export function checkReach(
  { type, address, symbol, symbolAddress, isAbsolute, addend }: Relocation,
  name: string,
): void {
  if (type !== R_AMDGPU.REL16 || symbolAddress === undefined || isAbsolute) return;
  const offset = branchOffset(BigInt(symbolAddress + addend - address));
  if (offset !== BigInt.asIntN(16, offset))
    throw badInput(`${name}: the branch at ${hex(address)} cannot reach ${symbol}`);
}

/** Fills the field at the start of `place`, for an image at `loadAddress`. An undefined symbol leaves it alone. */
export function applyRelocation(relocation: Relocation, place: Uint8Array, loadAddress: number): void {
  const { bytes, isRelative, encode } = KINDS[relocation.type];
  const target = relocation.gotSlot ?? relocation.symbolAddress;
  if (target === undefined) return;
  const targetMoves = relocation.gotSlot !== undefined || !relocation.isAbsolute;
  let value = BigInt(target) + BigInt(relocation.addend);
  if (targetMoves) value += BigInt(loadAddress);
  if (isRelative) value -= BigInt(loadAddress + relocation.address);
  if (encode) value = encode(value);
  for (let index = 0; index < bytes; index++) place[index] = Number(BigInt.asUintN(8, value >> BigInt(8 * index)));
}
