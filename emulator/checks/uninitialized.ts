import { EXEC, FLAT_SCRATCH, type RegisterFile, registerName } from "../../isa/registers.js";
import type { Control } from "../../isa/semantics/operation.js";
import { Restart } from "../hints.js";
import type { LaneAccesses } from "../interpreter/lane-accesses.js";
import { lowBytes } from "../interpreter/transfer.js";
import type { Machine } from "../machine.js";
import { Space } from "../path/in-flight.js";
import type { Site } from "../program/site.js";
import type { AccessStep } from "../program/steps.js";
import { isEmpty, type Lanes, listLanes, NO_LANES, oneLane, unite } from "../state/lanes.js";
import { CONDITION, JUMP_TARGET, STAGING, shadowOf, WAVE_OFFSET } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import type { Origin, RegisterLane } from "../unset/origins.js";
import type { Check } from "./check.js";
import { isStackRegister } from "./stack-pointer.js";

const MEMORY_NAMES = { [Space.global]: "global memory", [Space.lds]: "LDS", [Space.scratch]: "scratch" };

/** An unset value, and what it decides. */
interface Decision {
  readonly place: RegisterLane;
  readonly what: string;
  readonly lanes?: Lanes;
  readonly addressesScratch?: boolean;
}

const scalarPlace = (register: number): RegisterLane => ({ file: "scalar", register, lane: 0 });

/**
 * A never-written value decides an address, a branch or a stored result. Merely copying one is normal. The value's
 * origin picks the rule: an unset stack pointer and a register that a callee spoilt have rules of their own.
 */
export class Uninitialized implements Check {
  constructor(private readonly machine: Machine) {}

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    const address = unsetLaneMask(wave, step) ?? unsetAddress(wave, step, accesses);
    const decision = address ?? unsetResult(wave, step, accesses);
    if (decision) this.report(wave, site, decision);
    if (address) accesses.isExplained = true;
  }

  control(wave: Wave, site: Site, control: Control): void {
    const decision = unsetControl(wave, control);
    if (decision) this.report(wave, site, decision);
  }

  private report(wave: Wave, site: Site, { place, what, lanes, addressesScratch }: Decision): void {
    const { origins, findings } = this.machine;
    if (!origins) throw new Restart({ tracesValues: true });
    const origin: Origin = origins.of(wave, place) ?? { kind: "register", address: site.address, ...place };
    const name = origin.kind === "memory" ? MEMORY_NAMES[origin.space] : registerName(origin.file, origin.register);
    if (origin.kind === "clobbered") {
      findings.report(wave, {
        rule: "callee-saved",
        address: origin.address,
        message: `the function returns with ${name} changed, and ${what} in a caller then depends on it`,
        related: [{ role: "use", address: site.address }],
        fix: `save and restore ${name}`,
      });
      return;
    }
    const isStack =
      addressesScratch && origin.kind === "register" && origin.file === "scalar" && setsUpStack(origin.register);
    findings.report(wave, {
      rule: isStack && this.machine.rules.has("stack-pointer") ? "stack-pointer" : "uninitialized",
      address: site.address,
      message: `${what} depends on ${name}${origin.kind === "memory" ? " that" : ", which"} nothing has written`,
      related: [{ role: "origin", address: origin.address }],
      fix: isStack ? `set ${name} in the kernel's prologue` : undefined,
      lanes,
      cause: origin.kind === "memory" ? `${origin.address}` : name,
    });
  }
}

const setsUpStack = (register: number): boolean => isStackRegister(register) || register === FLAT_SCRATCH;

function unsetLaneMask(wave: Wave, { file, lanes }: AccessStep): Decision | undefined {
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

function unsetAddress(wave: Wave, { file, space }: AccessStep, accesses: LaneAccesses): Decision | undefined {
  const what = "the address";
  const base = space === "flat" ? FLAT_SCRATCH : WAVE_OFFSET;
  const addressesScratch = (accesses.spaces & Space.scratch) !== 0;
  if (addressesScratch && wave.unsetBits("scalar", base, 0))
    return { place: scalarPlace(base), what, addressesScratch };
  const { address } = STAGING[file];
  const words = space === "lds" || space === "scratch" ? 1 : 2;
  for (let register = address; register < address + words; register++) {
    const lanes = accesses.lanesWhere(({ lane }) => wave.unsetBits(file, register, lane) !== 0);
    if (!isEmpty(lanes)) return { ...inLanes(file, register, lanes), what, addressesScratch };
  }
  return undefined;
}

/** Padding and unused elements are stored along with real data, so a lane's store counts only if all of it is unset. */
function unsetResult(wave: Wave, step: AccessStep, accesses: LaneAccesses): Decision | undefined {
  if (step.kind === "load" || !(accesses.spaces & Space.global)) return undefined;
  const { file, bytes, update, into } = step;
  const operands = update?.reads.filter(({ register }) => into === undefined || register < into);
  const registers =
    operands?.map(({ register }) => register) ??
    Array.from({ length: Math.ceil(bytes / 4) }, (_, index) => STAGING[file].data + index);
  const isWhollyUnset = (lane: number): boolean =>
    registers.every((register) => everyByteIsTouched(wave.unsetBits(file, register, lane) | ~lowBytes(bytes)));
  const lanes =
    registers.length > 0
      ? accesses.lanesWhere(({ space, lane }) => space === Space.global && isWhollyUnset(lane))
      : NO_LANES;
  return isEmpty(lanes) ? undefined : { ...inLanes(file, registers[0], lanes), what: "the stored value" };
}

const everyByteIsTouched = (bits: number): boolean => [0, 8, 16, 24].every((shift) => (bits >>> shift) & 0xff);

function inLanes(file: RegisterFile, register: number, lanes: Lanes): Pick<Decision, "place" | "lanes"> {
  return { place: { file, register, lane: listLanes(lanes)[0] }, lanes: file === "vector" ? lanes : undefined };
}

function unsetControl(wave: Wave, control: Control): Decision | undefined {
  const unset = (register: number, what: string): Decision | undefined =>
    wave.unsetBits("scalar", register, 0) ? { place: scalarPlace(register), what } : undefined;
  switch (control.kind) {
    case "branch":
      return control.when && unset(CONDITION, "the branch");
    case "jump":
    case "call":
      return unset(JUMP_TARGET, "the target of the jump") ?? unset(JUMP_TARGET + 1, "the target of the jump");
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
  const isWhollyUnset = (lane: number): boolean =>
    registers.every((register) => everyByteIsTouched(wave.unsetBits("vector", register, lane)));
  const lanes = listLanes(wave.exec).filter(isWhollyUnset).map(oneLane).reduce(unite, NO_LANES);
  return registers.length === 0 || isEmpty(lanes)
    ? undefined
    : { ...inLanes("vector", registers[0], lanes), what: "the exported value" };
}
