import { type RegisterFile, SCC } from "../../isa/registers.js";
import type { Use } from "../../isa/semantics/footprint.js";
import type { LaneAccess } from "../interpreter/lane-accesses.js";
import { Space } from "../path/in-flight.js";
import type { Computation } from "../program/computation.js";
import type { Site } from "../program/site.js";
import type { Group } from "../state/group.js";
import { hasLane } from "../state/lanes.js";
import { shadowOf } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import { isUnset } from "./unset-uses.js";

/** Where an unset value came from. `address` is the instruction that first read it, or that spoilt it. */
type Source =
  | { readonly kind: "register"; readonly address: number; readonly file: RegisterFile; readonly register: number }
  | { readonly kind: "memory"; readonly address: number; readonly space: Space }
  /** A local function returned with a callee-saved register changed. */
  | { readonly kind: "clobbered"; readonly address: number; readonly file: RegisterFile; readonly register: number };

/** `isChosen`: an unset condition picked the word, which has only been copied since. So it is not padding. */
export type Origin = Source & { readonly isChosen?: boolean };

export interface RegisterLane {
  readonly file: RegisterFile;
  readonly register: number;
  readonly lane: number;
}

/**
 * Follows the origin of each unset word, for the wording of a finding. An origin counts only while its word is unset,
 * so nothing has to clear it. An unset word with none was never written.
 */
export class Origins {
  /** By the word's index in the heap. Slots are used again, so each work-group has its own. */
  private readonly byGroup = new WeakMap<Group, Map<number, Origin>>();

  of(wave: Wave, { file, register, lane }: RegisterLane): Origin | undefined {
    return this.wordsOf(wave).get(wave.indexOf(file, register, lane));
  }

  /** The origin of an unset word that a site reads. */
  ofUnset(wave: Wave, { address }: Site, place: RegisterLane): Origin {
    return this.of(wave, place) ?? { kind: "register", address, file: place.file, register: place.register };
  }

  set(wave: Wave, { file, register, lane }: RegisterLane, origin: Origin): void {
    this.wordsOf(wave).set(wave.indexOf(file, register, lane), origin);
  }

  /** Before a computation runs: its results take the origin of the first source that is unset. */
  compute(wave: Wave, site: Site, computation: Computation): void {
    const sources = computation.footprint.unsetSources.filter((use) => isUnset(wave, use));
    const { exec } = wave;
    const results: [RegisterLane, Origin | undefined][] = [];
    for (const { file, register, lanes, isLaneMask } of computation.footprint.written) {
      if (file === "scalar") {
        const origin = this.firstOrigin(wave, site, sources, undefined);
        results.push([{ file, register, lane: 0 }, origin]);
        if (isLaneMask && wave.size === 64) results.push([{ file, register: register + 1, lane: 0 }, origin]);
        continue;
      }
      for (let lane = 0; lane < wave.size; lane++) {
        const isWritten = typeof lanes === "number" ? lane === lanes : lanes === "any" || hasLane(exec, lane);
        if (isWritten) results.push([{ file, register, lane }, this.firstOrigin(wave, site, sources, lane)]);
      }
    }
    const isCopy = site.steps.accesses.length > 0 || computation.footprint.reads.length === 1;
    for (const [place, origin] of results) {
      if (!origin) continue;
      const isChosen = (isCopy && origin.isChosen) || sources.some((use) => isUnsetCondition(wave, use, place.lane));
      this.set(wave, place, isChosen === Boolean(origin.isChosen) ? origin : { ...origin, isChosen });
    }
  }

  load(wave: Wave, site: Site, place: RegisterLane, { space }: LaneAccess, host: number): void {
    const stored = space === Space.global ? undefined : this.wordsOf(wave).get(host >>> 2);
    this.set(wave, place, stored ?? { kind: "memory", address: site.address, space });
  }

  store(wave: Wave, place: RegisterLane, { space }: LaneAccess, host: number): void {
    const origin = this.of(wave, place);
    if (origin && space !== Space.global) this.wordsOf(wave).set(host >>> 2, origin);
  }

  /** The origin of the first of `sources` that is unset in a lane, or in any active lane. */
  private firstOrigin(wave: Wave, site: Site, sources: readonly Use[], lane: number | undefined): Origin | undefined {
    for (const use of sources) {
      const place = unsetPlace(wave, use, lane);
      if (place) return this.ofUnset(wave, site, place);
    }
    return undefined;
  }

  private wordsOf({ group }: Wave): Map<number, Origin> {
    const words = this.byGroup.get(group) ?? new Map<number, Origin>();
    this.byGroup.set(group, words);
    return words;
  }
}

function isUnsetCondition(wave: Wave, { file, register, isLaneMask }: Use, lane: number): boolean {
  if (isLaneMask) return hasLane(wave.mask(shadowOf(file, register)), lane);
  return file === "scalar" && register === SCC;
}

function unsetPlace(
  wave: Wave,
  { file, register, bits, lanes, isLaneMask }: Use,
  ownLane: number | undefined,
): RegisterLane | undefined {
  const unsetAt = (word: number, lane: number): RegisterLane | undefined =>
    wave.unsetBits(file, word, lane) & bits ? { file, register: word, lane } : undefined;
  if (file === "scalar")
    return unsetAt(register, 0) ?? (isLaneMask && wave.size === 64 ? unsetAt(register + 1, 0) : undefined);
  if (typeof lanes === "number") return unsetAt(register, lanes);
  if (lanes === "active" && ownLane !== undefined) return unsetAt(register, ownLane);
  const { exec } = wave;
  for (let lane = 0; lane < wave.size; lane++) {
    const place = lanes === "any" || hasLane(exec, lane) ? unsetAt(register, lane) : undefined;
    if (place) return place;
  }
  return undefined;
}
