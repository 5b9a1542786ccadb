// How many registers an image instruction names. The mnemonic and the modifiers decide; no field says it.
import type { Modifiers } from "../instruction.js";
import type { BitField } from "./bit-field.js";
import type { Row } from "./rows.js";
import type { OperandSlot } from "./table.js";

/** By the value of `dim`. */
export const DIMENSIONS = [
  { name: "1D", coordinates: 1, gradients: 2 },
  { name: "2D", coordinates: 2, gradients: 4 },
  { name: "3D", coordinates: 3, gradients: 6 },
  { name: "CUBE", coordinates: 3, gradients: 4 },
  { name: "1D_ARRAY", coordinates: 2, gradients: 2 },
  { name: "2D_ARRAY", coordinates: 3, gradients: 4 },
  { name: "2D_MSAA", coordinates: 3, gradients: 4 },
  { name: "2D_MSAA_ARRAY", coordinates: 4, gradients: 4 },
] as const;

/** The widest tuple below 16 registers. */
const WIDEST_EXACT_TUPLE = 12;
const ADDRESSES_PER_WORD = 4;
const GATHERED_COMPONENTS = 4;

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

export function imageDataWidth(slot: OperandSlot, { dmask = 0, d16, tfe = 0 }: Modifiers, row: Row): number {
  const base = Number(slot.count);
  if (row.mnemonic.includes("bvh")) return base;
  const components = base === GATHERED_COMPONENTS ? base : Math.max(1, dmask.toString(2).replaceAll("0", "").length);
  return (d16 ? Math.ceil(components / 2) : components) + tfe;
}

/** The node, the extent, the origin, the direction and its inverse; or the variants of gfx12. */
function rayParts(mnemonic: string, a16: number): number[] {
  if (mnemonic.includes("dual")) return [2, 2, 3, 3, 2];
  if (mnemonic.includes("bvh8")) return [2, 2, 3, 3, 1];
  return [mnemonic.includes("bvh64") ? 2 : 1, 1, 3, ...(a16 ? [3] : [3, 3])];
}

function addressDwords(mnemonic: string, { dim = 0, a16 }: Modifiers): number {
  const parts = mnemonic.split("_");
  const has = (...names: string[]) => Number(names.some((name) => parts.includes(name)));
  const { coordinates, gradients } = DIMENSIONS[dim];
  const components = (has("resinfo") ? 0 : coordinates) + has("l", "cl", "mip", "resinfo");
  const gradientDwords = has("g16") ? 2 * Math.ceil(gradients / 4) : gradients;
  const extras = has("o") + has("b") + has("c");
  return extras + (a16 ? Math.ceil(components / 2) : components) + has("d", "cd") * gradientDwords;
}

/** The fields for the addresses after the first. */
export function moreAddressFields({ encoding, target }: Row, { nsa = 0 }: Modifiers): BitField[] {
  const byteAt = (bit: number) => encoding.bits(`${bit + 7}:${bit}`);
  if (target.hasFixedAddressFields) return (encoding.has("ssamp") ? [72, 80, 88] : [72, 80, 88, 56]).map(byteAt);
  return Array.from({ length: nsa * ADDRESSES_PER_WORD }, (_, index) => byteAt(64 + 8 * index));
}

/** The value of `nsa` for so many addresses. */
export const extraAddressWords = (addresses: number): number => Math.ceil((addresses - 1) / ADDRESSES_PER_WORD);

/** The dwords of each address operand. gfx9 does not encode them, so there it is the least that the opcode takes. */
export function imageAddressWidths(slot: OperandSlot, modifiers: Modifiers, row: Row): number[] {
  const { hasAddressLists, hasAddressListTuples } = row.target;
  if (!hasAddressLists) return [Number(slot.count)];
  const ray = row.mnemonic.includes("bvh") ? rayParts(row.mnemonic, modifiers.a16 ?? 0) : undefined;
  const dwords = ray ? sum(ray) : addressDwords(row.mnemonic, modifiers);
  const fields = 1 + moreAddressFields(row, modifiers).length;
  if (fields === 1) return [dwords > WIDEST_EXACT_TUPLE ? 16 : dwords];
  if (ray && hasAddressListTuples) return ray;
  const singles = hasAddressListTuples ? Math.min(dwords, fields) - 1 : dwords - 1;
  return [...new Array<number>(singles).fill(1), dwords - singles];
}
