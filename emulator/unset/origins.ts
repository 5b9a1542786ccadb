import { type RegisterFile, SCC } from "../../isa/registers.js";
import type { Use } from "../../isa/semantics/footprint.js";
import type { WaveSize } from "../../isa/targets.js";
import { Computation } from "../code/computation.js";
import type { LaneAccess } from "../code/lane-accesses.js";
import type { Site } from "../code/site.js";
import type { Group } from "../state/group.js";
import { Space } from "../state/in-flight.js";
import { hasLane, listLanes } from "../state/lanes.js";
import { shadowOf } from "../state/layout.js";
import { presentRun, type Run } from "../state/runs.js";
import { isUnset } from "../state/unset-uses.js";
import type { Wave } from "../state/wave.js";
import { computedFrom } from "./data-flow.js";

/** Where an unset value came from. */
type Source =
  | { readonly kind: "register"; readonly file: RegisterFile; readonly register: number }
  | { readonly kind: "memory"; readonly space: Space }
  /** A factor of a matrix product lacks the copies that the target needs. */
  | { readonly kind: "unrepeated"; readonly file: RegisterFile; readonly register: number }
  /** A pixel shader wrote the register while this helper lane was off. */
  | { readonly kind: "left-out"; readonly file: RegisterFile; readonly register: number }
  /** A local function returned with a callee-saved register changed. */
  | { readonly kind: "clobbered"; readonly file: RegisterFile; readonly register: number };

/** The run is of the instruction that first read the value, or that spoilt it. */
export type Origin = Source &
  Run & {
    /** An unset condition picked the word, which has only been copied since. So it is not padding. */
    readonly isChosen?: boolean;
    /** Arithmetic has been done on it, which is never done on padding. */
    readonly isComputed?: boolean;
  };

/** One write of a computation, with the registers whose unset bits can reach it. */
interface Flow {
  readonly written: Use;
  readonly sources: readonly Use[];
  readonly computedFrom: readonly Use[];
}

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
  private readonly flows = new Map<Computation, Flow[]>();

  of(wave: Wave, { file, register, lane }: RegisterLane): Origin | undefined {
    return this.wordsOf(wave).get(wave.indexOf(file, register, lane));
  }

  /** The origin of an unset word that a site reads. */
  ofUnset(wave: Wave, { address }: Site, place: RegisterLane): Origin {
    const { file, register } = place;
    return this.of(wave, place) ?? { kind: "register", ...presentRun(wave, address), file, register };
  }

  set(wave: Wave, { file, register, lane }: RegisterLane, origin: Origin): void {
    this.wordsOf(wave).set(wave.indexOf(file, register, lane), origin);
  }

  /** Before a computation runs: each result takes the origin of the first of its sources that is unset. */
  compute(wave: Wave, site: Site, computation: Computation): void {
    const isCopy = site.steps.accesses.length > 0 || computation.footprint.reads.length === 1;
    const results = this.flowsOf(computation, wave.size).flatMap(({ written, sources, computedFrom }) => {
      const unset = sources.filter((use) => isUnset(wave, use));
      const operands = computedFrom.filter((use) => isUnset(wave, use));
      return (unset.length > 0 ? placesOf(wave, written) : []).flatMap((place) => {
        const lane = place.file === "vector" ? place.lane : undefined;
        const origin = this.firstOrigin(wave, site, unset, lane);
        if (!origin) return [];
        const isChosen = (isCopy && origin.isChosen) || unset.some((use) => isUnsetCondition(wave, use, place.lane));
        const isComputed = origin.isComputed || operands.some((use) => unsetPlace(wave, use, lane));
        return [{ place, origin: { ...origin, isChosen, isComputed } }];
      });
    });
    for (const { place, origin } of results) this.set(wave, place, origin);
  }

  load(wave: Wave, site: Site, place: RegisterLane, { space }: LaneAccess, host: number): void {
    const stored = space === Space.global ? undefined : this.wordsOf(wave).get(host >>> 2);
    this.set(wave, place, stored ?? { kind: "memory", ...presentRun(wave, site.address), space });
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

  private flowsOf(computation: Computation, waveSize: WaveSize): Flow[] {
    const flows =
      this.flows.get(computation) ??
      computation.writes.map((write): Flow => {
        const { written, unsetSources } = new Computation([write], waveSize).footprint;
        return { written: written[0], sources: unsetSources, computedFrom: computedFrom(write, waveSize) };
      });
    this.flows.set(computation, flows);
    return flows;
  }

  private wordsOf({ group }: Wave): Map<number, Origin> {
    const words = this.byGroup.get(group) ?? new Map<number, Origin>();
    this.byGroup.set(group, words);
    return words;
  }
}

function placesOf(wave: Wave, { file, register, lanes, isLaneMask }: Use): RegisterLane[] {
  if (file === "scalar") {
    const registers = isLaneMask && wave.size === 64 ? [register, register + 1] : [register];
    return registers.map((one) => ({ file, register: one, lane: 0 }));
  }
  const written = typeof lanes === "number" ? [lanes] : listLanes(lanes === "any" ? wave.allLanes : wave.exec);
  return written.map((lane) => ({ file, register, lane }));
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
