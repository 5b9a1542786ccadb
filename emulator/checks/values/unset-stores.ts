import { traitsOf } from "../../../isa/semantics/traits/index.js";
import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { Results } from "../../code/launch-parameters.js";
import type { AccessStep } from "../../code/steps.js";
import { type Extent, hostOfExtent } from "../../memory/address-space.js";
import { lowBytes } from "../../state/heap.js";
import { Space } from "../../state/in-flight.js";
import { hasLane, isEmpty, type Lanes, listLanes } from "../../state/lanes.js";
import { STAGING } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { RegisterLane } from "../../unset/origins.js";
import { Restart } from "../hints.js";
import type { View } from "../view.js";

import { BYTE_SHIFTS, type Decision, everyByteIsTouched, inLanes } from "./unset-decisions.js";

// Which stores of unset bits to global memory are faults, and which only copy padding.

/** The registers with the data that a store or an atomic sends to memory. */
function dataRegisters({ file, bytes, update, into }: AccessStep): number[] {
  const operands = update?.footprint.reads.filter(({ register }) => into === undefined || register < into);
  return (
    operands?.map(({ register }) => register) ??
    Array.from({ length: Math.ceil(bytes / 4) }, (_, index) => STAGING[file].data + index)
  );
}

/**
 * Padding and unused members are stored too, so a lane's store counts only if all of it is unset, and is no mere copy.
 * A buffer store takes a step for each dword: `candidates` are the lanes that were unset in its earlier steps.
 */
export function unsetResult(
  view: View,
  wave: Wave,
  step: AccessStep,
  accesses: LaneAccesses,
  candidates: Lanes,
): Decision | undefined {
  if (step.kind === "load" || !(accesses.spaces & Space.global)) return undefined;
  const { file, bytes } = step;
  const registers = dataRegisters(step);
  if (registers.length === 0) return undefined;
  const isWhollyUnset = (lane: number): boolean =>
    registers.every((register) => wave.unsetBits(file, register, lane) & lowBytes(bytes)) &&
    registers.every(
      (register) =>
        everyByteIsTouched(wave.unsetBits(file, register, lane) | ~lowBytes(bytes)) ||
        isNarrowValue(view, wave, { file, register, lane }),
    );
  const lanes = accesses.lanesWhere(
    (access) => isResult(view.launch.results, access) && hasLane(candidates, access.lane) && isWhollyUnset(access.lane),
  );
  return isEmpty(lanes) ? undefined : { ...inLanes(file, registers[0], lanes), what: "the stored value" };
}

/** The first word of a store, in one of these lanes, that is unset for another reason than that a struct was copied. */
export function firstSpoiltWord(view: View, wave: Wave, step: AccessStep, lanes: Lanes): RegisterLane | undefined {
  const { origins } = view;
  if (!origins) throw new Restart({ tracesValues: true });
  const places = listLanes(lanes).flatMap((lane) =>
    dataRegisters(step).map((register) => ({ file: step.file, register, lane })),
  );
  return places.find((place) => {
    const origin = origins.of(wave, place);
    if (step.kind === "atomic" || origin?.isComputed || origin?.isChosen || origin?.kind === "clobbered") return true;
    return (
      (origin?.kind === "memory" && origin.space === Space.lds) || (step.bytes >= 4 && isNarrowValue(view, wave, place))
    );
  });
}

/** The lanes of a store that put unset bits where the launch compares. */
export function unsetComparedValue(
  { launch }: View,
  wave: Wave,
  step: AccessStep,
  accesses: LaneAccesses,
): Decision | undefined {
  const { file, bytes } = step;
  const unsetRegister = (lane: number): number | undefined =>
    dataRegisters(step).find((register) => wave.unsetBits(file, register, lane) & lowBytes(bytes));
  const isCompared = ({ space, host }: LaneAccess): boolean =>
    space === Space.global && launch.results.compared.some((extent) => overlaps(extent, host, bytes));
  const lanes = accesses.lanesWhere((access) => isCompared(access) && unsetRegister(access.lane) !== undefined);
  const register = step.kind === "load" || isEmpty(lanes) ? undefined : unsetRegister(listLanes(lanes)[0]);
  return register === undefined
    ? undefined
    : { ...inLanes(file, register, lanes), what: "the stored value, which the launch compares," };
}

/** Counts a lane's data as written, so that a fault which has been reported has no further effects. */
export function settleData(wave: Wave, step: AccessStep, lanes: Lanes): void {
  for (const lane of step.kind === "store" ? listLanes(lanes) : []) {
    for (const register of dataRegisters(step)) wave.setUnsetBits(step.file, register, lane, 0);
  }
}

/**
 * Whether a word that is partly unset is one unset value, and not data with padding: it was picked by an unset condition,
 * or widened from an unset byte or short. Only its origin tells, so a word that looks the part starts a second attempt.
 */
function isNarrowValue({ origins, locator }: View, wave: Wave, place: RegisterLane): boolean {
  const { file, register, lane } = place;
  const unset = wave.unsetBits(file, register, lane);
  const looksWidened = (unset === 0xff || unset === 0xffff) && (wave.read(file, register, lane) & ~unset) === 0;
  const looksChosen = BYTE_SHIFTS.some((shift) => ((unset >>> shift) & 0xff) % 0xff !== 0);
  if (!looksWidened && !looksChosen) return false;
  if (!origins) throw new Restart({ tracesValues: true });
  const origin = origins.of(wave, place);
  if (origin?.isChosen) return true;
  const load = origin?.kind === "memory" ? locator.instructionAt(origin.address) : undefined;
  return looksWidened && load !== undefined && traitsOf(load).zeroExtendsLoad;
}

/** A device global is the program's own variable unless the launch names it. Its unset bytes are followed instead. */
function isResult({ globals }: Results, { space, region, host }: LaneAccess): boolean {
  if (space !== Space.global) return false;
  return region?.kind !== "image" || globals.some((global) => overlaps(global, host, 1));
}

const overlaps = (extent: Extent, host: number, bytes: number): boolean =>
  host + bytes > hostOfExtent(extent) && host < hostOfExtent(extent) + extent.size;
