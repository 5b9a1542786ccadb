import { FRAME_POINTER, registerName, STACK_POINTER } from "../../../isa/registers.js";
import { isFrameDistance, isStackRegister, misalignment, unrestoredStack } from "../../../isa/rules/stack.js";
import { constant, type Expr, OPS, scalar } from "../../../isa/semantics/expr.js";
import type { LaneAccesses } from "../../code/lane-accesses.js";
import { QuickTest } from "../../code/quick-test.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { Space } from "../../state/in-flight.js";
import { Field, shadowOf } from "../../state/layout.js";
import { PerWave } from "../../state/per-wave.js";
import { callingRun } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { type StandIns, scalarWrite } from "../stand-ins.js";
import type { View } from "../view.js";

/** The stack, frame or base pointer, if an access is addressed with one directly. */
export function stackRegisterOf({ space, addressReads }: AccessStep): number | undefined {
  if (space !== "scratch") return undefined;
  return addressReads.find(({ file, register }) => file === "scalar" && isStackRegister(register))?.register;
}

/** Aligned on every target, and below every frame. */
const NO_FRAME = -0x10000;

const unsetBitsOf = (register: number): Expr => scalar(shadowOf("scalar", register));

/** What `call` does for a wave's first. */
const BEFORE_CALL = [
  scalarWrite(Field.hasCalled, constant(1)),
  scalarWrite(
    FRAME_POINTER,
    OPS.select(
      OPS.and(
        OPS.eq(OPS.or(scalar(Field.hasCalled), unsetBitsOf(STACK_POINTER)), 0),
        OPS.eq(unsetBitsOf(FRAME_POINTER), -1),
      ),
      NO_FRAME,
      scalar(FRAME_POINTER),
    ),
  ),
];

/** The stack or frame pointer is misaligned, or is not restored. `uninitialized.ts` finds the unset ones. */
export class StackPointer implements Check {
  readonly standIns: StandIns = { call: { kept: [STACK_POINTER, FRAME_POINTER], beforeCall: BEFORE_CALL } };
  /** s32 and s33 at each call that has not returned. */
  private readonly calls = new PerWave<number[]>(() => []);

  constructor(private readonly view: View) {}

  /** Translated code makes no access whose wave offset is misaligned. */
  quickTestsOf({ steps }: Site): QuickTest[] {
    const registers = steps.accesses.flatMap((step) => stackRegisterOf(step) ?? []);
    return registers.map((register) => new QuickTest(OPS.and(scalar(register), 3)));
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (step.space !== "scratch" || !(accesses.spaces & Space.scratch)) return;
    const register = stackRegisterOf(step);
    const name = register === undefined ? "the wave offset" : registerName("scalar", register);
    const holdsBytes = register !== undefined && this.holdsStack(wave);
    const found =
      misalignment(name, accesses.waveOffset, wave.size) ??
      (holdsBytes ? misalignment(name, wave.scalar(register), 1) : undefined);
    if (!found) return;
    this.view.findings.report(wave, { ...found, address: site.address, cause: "misaligned" });
    accesses.isExplained = true;
  }

  /** A hand-written kernel that makes no call may use s32 to address single bytes. */
  private holdsStack(wave: Wave): boolean {
    return wave.scalar(Field.hasCalled) !== 0 || this.view.kernel.descriptor.usesDynamicStack;
  }

  call(wave: Wave): void {
    wave.setScalar(Field.hasCalled, 1);
    // An unset s33 would hold 0, and so look restored after a frame at offset 0. One that is partly set holds data,
    // such as a lane mask that was merged for the active lanes only, and must stay as it is.
    const isWhollyUnset = ~wave.unsetBits("scalar", FRAME_POINTER, 0) === 0;
    const hasStack = wave.unsetBits("scalar", STACK_POINTER, 0) === 0;
    const isAboutToEnter = wave.calls.length === 1 && wave.calls[0].checksum === undefined;
    if (isAboutToEnter && isWhollyUnset && hasStack) wave.setScalar(FRAME_POINTER, NO_FRAME);
    this.calls.of(wave).push(wave.scalar(STACK_POINTER), wave.scalar(FRAME_POINTER));
  }

  return(wave: Wave, site: Site): void {
    const saved = this.calls.of(wave);
    const framePointer = saved.pop() ?? 0;
    const stackPointer = saved.pop() ?? 0;
    this.expectRestored(wave, site, STACK_POINTER, stackPointer);
    this.expectRestored(wave, site, FRAME_POINTER, framePointer);
  }

  private expectRestored(wave: Wave, site: Site, register: number, atCall: number): void {
    if (wave.scalar(register) === atCall) return;
    // Without a frame, s33 is a callee-saved register like any other.
    if (register === FRAME_POINTER && !isFrameDistance(wave.scalar(FRAME_POINTER) - wave.scalar(STACK_POINTER))) return;
    const values = `at ${wave.scalar(register)}, but it was ${atCall === NO_FRAME ? "unset" : atCall} at the call`;
    const related = [{ role: "call", ...callingRun(wave) }];
    this.view.findings.report(wave, { ...unrestoredStack(register, values), address: site.address, related });
    // The caller goes on as if it had been restored, so that its own return is not a further fault.
    wave.setScalar(register, atCall);
  }
}
