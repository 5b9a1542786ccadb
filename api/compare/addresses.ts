// A buffer lies at the same address in every build. Code, variables, LDS, scratch and the runtime's heap do not.
import { highWord, regionIndexNear } from "../../emulator/memory/address-space.js";
import { PRIVATE_APERTURE, SHARED_APERTURE } from "../../isa/semantics/operation.js";
import { POINTER_BYTES } from "../launch/values.js";
import { contentsOf, type Entrant } from "./build.js";
import type { Output } from "./outputs.js";

/** Beyond any offset in LDS, or in a lane's scratch. */
const APERTURE_REACH = 2 ** 22;

export interface Pointee {
  readonly memory: string;
  readonly isInAperture?: boolean;
  readonly symbol?: string;
  readonly offset?: number;
}

/** Nothing for an address that means the same in every build, or that is none. */
export function pointeeOf({ build, outcome }: Entrant, address: number): Pointee | undefined {
  const [low, high] = [address >>> 0, highWord(address)];
  if (high === SHARED_APERTURE || high === PRIVATE_APERTURE)
    return low < APERTURE_REACH
      ? { memory: high === SHARED_APERTURE ? "LDS" : "scratch", isInAperture: true }
      : undefined;
  const index = regionIndexNear(low, high);
  const region = index === undefined ? undefined : outcome.regions.find((one) => one.index === index);
  if (!region || address < region.address) return undefined;
  if (region.kind === "service" || region.kind === "refused") return { memory: region.name };
  const offset = address - region.address;
  if (region.kind !== "image" || offset > region.size) return undefined;
  // The end of one variable is the start of the next, so a pointer there names neither.
  const holders = build.job.code.symbols.filter(
    ({ kind, address: start, size }) =>
      offset === start || (kind === "object" && offset > start && offset <= start + size),
  );
  const [only] = holders.length === 1 ? holders : [];
  return { memory: region.name, symbol: only?.name, offset: only && offset - only.address };
}

const hasSymbol = ({ build }: Entrant, symbol: string | undefined): boolean =>
  build.job.code.symbols.some(({ name }) => name === symbol);

/** Pointers can be told apart only by symbols that all builds have. */
function mayBeAlike(pointees: readonly (Pointee | undefined)[], entrants: readonly Entrant[]): boolean {
  const [first] = pointees;
  if (!first || pointees.some((one) => one?.memory !== first.memory)) return false;
  const areNamed = pointees.every((one) => entrants.every((entrant) => hasSymbol(entrant, one?.symbol)));
  return !areNamed || pointees.every((one) => one?.symbol === first.symbol && one?.offset === first.offset);
}

/** Tells whether a byte of an output is a part of a pointer that may mean the same in every build. */
export function pointerTest(entrants: readonly Entrant[], output: Output): (at: number) => boolean {
  const views = entrants.map((entrant) => {
    const { buffer, byteOffset, length } = contentsOf(entrant, output).bytes;
    return new DataView(buffer, byteOffset, length);
  });
  const pointeeAt = (build: number, start: number): Pointee | undefined =>
    pointeeOf(entrants[build], views[build].getUint32(start + 4, true) * 2 ** 32 + views[build].getUint32(start, true));
  return (at) => {
    const last = Math.min(at, views[0].byteLength - POINTER_BYTES);
    for (let start = Math.max(at - POINTER_BYTES + 1, 0); start <= last; start++) {
      const first = pointeeAt(0, start);
      // Small integers look like a pointer to LDS or scratch when they are read askew.
      if (!first || (first.isInAperture && start % POINTER_BYTES !== 0)) continue;
      const pointees = entrants.map((_, build) => pointeeAt(build, start));
      if (mayBeAlike(pointees, entrants)) return true;
    }
    return false;
  };
}
