// What a code object leaves to a linker or a driver. None of it keeps the rest of the code from running.
import { alignUp } from "./byte-reader.js";
import { R_AMDGPU, SCRATCH_SYMBOLS } from "./elf-constants.js";
import { type Image, rangeAt } from "./image.js";
import { MAX_IMAGE_BYTES } from "./limits.js";
import type { CodeSymbol, Kernel, Relocation } from "./types.js";

/** Undefined symbols share a stretch of addresses past every image, where there is no memory. */
const FIRST_STAND_IN = MAX_IMAGE_BYTES;
const STAND_IN_BYTES = 2 ** 29;
const roomForEach = (names: readonly string[]): number => STAND_IN_BYTES >> (32 - Math.clz32(names.length));

/** It is in the middle of the symbol's room, since an index may be negative. */
const standInAddress = (undefinedSymbols: readonly string[], index: number): number =>
  FIRST_STAND_IN + (index + 1 / 2) * roomForEach(undefinedSymbols);

/** The undefined symbol from which an address, counted from the start of the image, was made. */
export const undefinedSymbolAt = (undefinedSymbols: readonly string[], address: number): string | undefined =>
  undefinedSymbols[Math.floor((address - FIRST_STAND_IN) / roomForEach(undefinedSymbols))];

/** Gives an undefined symbol the number that `values` has for it, or else an address that stands in for it. */
export function bound(
  relocation: Relocation,
  undefinedSymbols: readonly string[],
  values: ReadonlyMap<string, number>,
): Relocation {
  if (relocation.symbolAddress !== undefined) return relocation;
  const value = values.get(relocation.symbol);
  const symbolAddress = value ?? standInAddress(undefinedSymbols, undefinedSymbols.indexOf(relocation.symbol));
  return { ...relocation, symbolAddress, isAbsolute: value !== undefined };
}

/** These make no whole address, unless another gives its high half. */
const PARTIAL: readonly number[] = [R_AMDGPU.ABS32_LO, R_AMDGPU.ABS32, R_AMDGPU.REL16];

export interface Completed {
  readonly kernels: readonly Kernel[];
  /** Where the variables of `.amdgpu_lds` are. */
  readonly ldsAddresses: ReadonlyMap<string, number>;
}

/**
 * Places the variables of LDS as a driver would, after what their users have already. A kernel that may use an undefined
 * symbol as a number is marked, since nothing would show that it had.
 */
export function completeKernels(image: Image, functions: readonly CodeSymbol[], kernels: readonly Kernel[]): Completed {
  const open = image.relocations.filter(
    ({ symbol, symbolAddress }) => symbolAddress === undefined && !SCRATCH_SYMBOLS.includes(symbol),
  );
  const entries = new Set(kernels.map(({ entry }) => entry));
  const mayReach = ({ entry }: Kernel, { address }: Relocation): boolean => {
    const owner = rangeAt(functions, address)?.address;
    return owner !== undefined && (owner === entry || !entries.has(owner));
  };

  const openNames = new Set(open.map(({ symbol }) => symbol));
  const variables = new Map(
    image.symbols
      .filter(({ name, section }) => section === "lds" && openNames.has(name))
      .map((each) => [each.name, each]),
  );
  const inLds = open.filter(({ symbol }) => variables.has(symbol));
  const users = kernels.filter((kernel) => inLds.some((use) => mayReach(kernel, use)));
  const ldsAddresses = new Map<string, number>();
  let ldsEnd = users.reduce((most, { descriptor }) => Math.max(most, descriptor.ldsBytes), 0);
  // The value of such a symbol is its alignment. One with no size is the start of dynamic LDS, so it comes last.
  for (const { name, value, size } of [...variables.values()].sort((a, b) => b.size - a.size)) {
    const address = alignUp(ldsEnd, value || 1);
    ldsAddresses.set(name, address);
    ldsEnd = address + size;
  }

  const whole = new Set(open.filter(({ type }) => type === R_AMDGPU.ABS32_HI).map(({ symbol }) => symbol));
  const numbers = open.filter(
    ({ type, symbol }) => PARTIAL.includes(type) && !whole.has(symbol) && !variables.has(symbol),
  );
  const complete = (kernel: Kernel): Kernel => {
    const number = numbers.find((use) => mayReach(kernel, use));
    return {
      ...kernel,
      ...(users.includes(kernel) && { descriptor: { ...kernel.descriptor, ldsBytes: ldsEnd } }),
      ...(number && { unknownNumber: number.symbol }),
    };
  };
  return { kernels: kernels.map(complete), ldsAddresses };
}
