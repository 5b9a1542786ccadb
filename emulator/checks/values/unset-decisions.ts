import { EXEC, FLAT_SCRATCH, MODE, type RegisterFile } from "../../../isa/registers.js";
import type { Control } from "../../../isa/semantics/operation.js";
import type { LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { Space } from "../../state/in-flight.js";
import { isEmpty, type Lanes, listLanes, NO_LANES, oneLane, unite } from "../../state/lanes.js";
import {
  CONDITION,
  JUMP_TARGET,
  STAGING,
  SYNC_RESOURCE,
  shadowOf,
  unsetLanesOf,
  WAVE_OFFSET,
} from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { RegisterLane } from "../../unset/origins.js";

// The places at which an unset value decides something. `uninitialized.ts` words what they find.

/** An unset value, and what it decides. */
export interface Decision {
  readonly place: RegisterLane;
  readonly what: string;
  readonly lanes?: Lanes;
  readonly addressesScratch?: boolean;
}

const scalarPlace = (register: number): RegisterLane => ({ file: "scalar", register, lane: 0 });

export function unsetLaneMask(wave: Wave, { file, lanes }: AccessStep): Decision | undefined {
  if (file === "scalar" && lanes === EXEC) return undefined;
  const unset =
    file === "scalar" ? { low: wave.unsetBits(file, lanes, 0), high: 0 } : wave.mask(shadowOf("scalar", lanes));
  if (isEmpty(unset)) return undefined;
  const what = lanes === EXEC ? "the set of lanes that make the access" : "the address";
  return {
    place: scalarPlace(unset.low === 0 ? lanes + 1 : lanes),
    what,
    lanes: file === "vector" ? unset : undefined,
  };
}

/** The flags of a buffer descriptor shape an address without being part of it. */
export function unsetDescriptor(wave: Wave, { assumptions }: Site): Decision | undefined {
  const flags = assumptions.find(
    ({ register, mask }) => register !== MODE && wave.unsetBits("scalar", register, 0) & mask,
  );
  return flags && !isEmpty(wave.exec) ? { place: scalarPlace(flags.register), what: "the address" } : undefined;
}

export function unsetAddress(wave: Wave, { file, space }: AccessStep, accesses: LaneAccesses): Decision | undefined {
  const what = "the address";
  const base = space === "flat" ? FLAT_SCRATCH : WAVE_OFFSET;
  const addressesScratch = (accesses.spaces & Space.scratch) !== 0;
  if (addressesScratch && wave.unsetBits("scalar", base, 0))
    return { place: scalarPlace(base), what, addressesScratch };
  const { address } = STAGING[file];
  const words = space === "lds" || space === "scratch" ? 1 : 2;
  for (let register = address; register < address + words; register++) {
    if (file === "vector" && isEmpty(wave.mask(unsetLanesOf(register)))) continue;
    const lanes = accesses.lanesWhere(({ lane }) => wave.unsetBits(file, register, lane) !== 0);
    if (!isEmpty(lanes)) return { ...inLanes(file, register, lanes), what, addressesScratch };
  }
  return undefined;
}

export const BYTE_SHIFTS = [0, 8, 16, 24];
export const everyByteIsTouched = (bits: number): boolean => BYTE_SHIFTS.every((shift) => (bits >>> shift) & 0xff);

export function inLanes(file: RegisterFile, register: number, lanes: Lanes): Pick<Decision, "place" | "lanes"> {
  return { place: { file, register, lane: listLanes(lanes)[0] }, lanes: file === "vector" ? lanes : undefined };
}

function unsetScalar(wave: Wave, register: number, what: string): Decision | undefined {
  return wave.scalar(shadowOf("scalar", register)) ? { place: scalarPlace(register), what } : undefined;
}

export function unsetControl(wave: Wave, control: Control): Decision | undefined {
  switch (control.kind) {
    case "branch":
      return control.when && unsetScalar(wave, CONDITION, "the branch");
    case "skip-vectors":
      return unsetScalar(wave, CONDITION, "the skipping of vector instructions");
    case "jump":
    case "call":
      return (
        unsetScalar(wave, JUMP_TARGET, "the target of the jump") ??
        unsetScalar(wave, JUMP_TARGET + 1, "the target of the jump")
      );
    case "counted-barrier":
    case "wave-sync":
      return (
        unsetScalar(wave, SYNC_RESOURCE, "the choice of a barrier or semaphore") ??
        unsetScalar(wave, CONDITION, "the count of a barrier or semaphore")
      );
    case "export":
      return unsetExport(
        wave,
        control.values.flatMap((value, channel) => (value ? [STAGING.vector.data + channel] : [])),
      );
    default:
      return undefined;
  }
}

function unsetExport(wave: Wave, registers: readonly number[]): Decision | undefined {
  if (registers.some((register) => isEmpty(wave.mask(unsetLanesOf(register))))) return undefined;
  const isWhollyUnset = (lane: number): boolean =>
    registers.every((register) => everyByteIsTouched(wave.unsetBits("vector", register, lane)));
  const lanes = listLanes(wave.exec).filter(isWhollyUnset).map(oneLane).reduce(unite, NO_LANES);
  return registers.length === 0 || isEmpty(lanes)
    ? undefined
    : { ...inLanes("vector", registers[0], lanes), what: "the exported value" };
}
