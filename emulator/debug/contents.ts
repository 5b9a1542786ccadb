import { badInput } from "../../isa/errors.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { Machine } from "../engines/machine.js";
import { Field } from "../state/layout.js";
import type { Wave } from "../state/wave.js";

/** What registers or memory hold. `unset` marks the bits that were never written, if a rule keeps track of them. */
export interface Contents {
  readonly bytes: Uint8Array;
  readonly unset: Uint8Array;
}

/** A guest address, an offset in the work-group's LDS, or an offset in one lane's scratch. */
export type Pointer =
  | { readonly space: "global"; readonly address: number }
  | { readonly space: "lds"; readonly address: number; readonly wave: Wave }
  | { readonly space: "scratch"; readonly address: number; readonly wave: Wave; readonly lane: number };

export function readRegisters(machine: Machine, wave: Wave, range: RegisterRange, lane: number): Contents {
  const { file, register, count } = range;
  const gather = (word: (register: number) => number): Uint8Array =>
    new Uint8Array(Int32Array.from({ length: count }, (_, index) => word(register + index)).buffer);
  return {
    bytes: gather((one) => wave.read(file, one, lane)),
    unset: gather((one) => (machine.tracksUnset ? wave.unsetBits(file, one, lane) : 0)),
  };
}

/** One allocation, as a pointer into it sees it. */
export interface Allocation {
  readonly name: string;
  readonly size: number;
  /** Of the pointer, from the allocation's start. */
  readonly offset: number;
  hostOf(offset: number): number;
  unsetAt(host: number): number;
}

function globalAllocation({ memory, heap, shadows }: Machine, address: number): Allocation {
  const region = memory.regions.all.find((one) => address >= one.address && address <= one.address + one.size);
  if (!region)
    throw badInput(`no buffer holds the address ${address < 0 ? "-" : ""}0x${Math.abs(address).toString(16)}`);
  const unsetPlane = shadows.find(region, "unset");
  return {
    name: region.name,
    size: region.size,
    offset: address - region.address,
    hostOf: (offset) => region.host + offset,
    unsetAt: (host) => (unsetPlane === 0 ? 0 : heap.bytes[host + unsetPlane]),
  };
}

export function allocationAt(machine: Machine, pointer: Pointer): Allocation {
  if (pointer.space === "global") return globalAllocation(machine, pointer.address);
  const { heap, slotPlan, tracksUnset } = machine;
  const { wave, address: offset } = pointer;
  // The planes of LDS and scratch mark the bits that were written.
  const unwrittenIn = (plane: number) => (host: number) => (tracksUnset ? ~heap.bytes[host + plane] : 0);
  if (pointer.space === "lds") {
    const hostOf = (byte: number): number => wave.group.slot + byte;
    return { name: "lds", size: wave.scalar(Field.ldsBytes), offset, hostOf, unsetAt: unwrittenIn(slotPlan.ldsPlane) };
  }
  // Scratch interleaves the lanes dword by dword.
  const firstDword = (wave.scalar(Field.scratch) >>> 0) + 4 * pointer.lane;
  return {
    name: `scratch[${pointer.lane}]`,
    size: slotPlan.scratchBytes,
    offset,
    hostOf: (byte) => firstDword + (byte >> 2) * 4 * wave.size + (byte & 3),
    unsetAt: unwrittenIn(slotPlan.scratchPlane),
  };
}

/** The bytes must lie inside the allocation. */
export function readMemory({ heap }: Machine, { offset, hostOf, unsetAt }: Allocation, length: number): Contents {
  const hosts = Array.from({ length }, (_, byte) => hostOf(offset + byte));
  return { bytes: Uint8Array.from(hosts, (host) => heap.bytes[host]), unset: Uint8Array.from(hosts, unsetAt) };
}
