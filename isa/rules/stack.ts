// `stack-pointer`, `stack-overflow` and `stack-overlap`. Offsets are in bytes for each lane.

import type { Kernel } from "../code-object/types.js";
import type { Instruction } from "../instruction.js";
import {
  BASE_POINTER,
  FRAME_POINTER,
  NULL_REGISTER,
  type RegisterFile,
  registerName,
  STACK_POINTER,
} from "../registers.js";
import type { Target, WaveSize } from "../targets.js";
import { type Verdict, verdict } from "./kinds.js";

const DWORD_BYTES = 4;
const STACK_ALIGNMENT = 16;

/** The stack, frame and base pointers. */
export const isStackRegister = (register: number): boolean => register >= STACK_POINTER && register <= BASE_POINTER;

/** Whether a kernel's scratch is behind a buffer descriptor. One without uses flat scratch, whatever its target. */
export const usesBufferScratch = ({ descriptor }: Kernel, target: Target): boolean =>
  target.scratch === "buffer" && descriptor.userSgprs.includes("scratchDescriptor");

/** The units of a stack register in a byte of each lane. For a buffer access it counts bytes for the whole wave. */
export const stackScale = (isBuffer: boolean, waveSize: WaveSize): number => (isBuffer ? waveSize : 1);

/** Whether s33 is where a prologue leaves it, `distance` from s32: at it, or above it if the frame was realigned. */
export const isFrameDistance = (distance: number): boolean => distance >= 0 && distance % STACK_ALIGNMENT === 0;

/** `name` is the register that holds `value`, or its distance from a value that is aligned. */
export function misalignment(name: string, value: number, scale: number): Verdict | undefined {
  const unit = DWORD_BYTES * scale;
  if (value % unit === 0) return undefined;
  const reason =
    scale === 1
      ? "which is not a whole number of dwords"
      : `but it counts bytes for the whole wave and must be a multiple of ${unit}`;
  return verdict("stack-misaligned", `${name} is ${value}, ${reason}`);
}

/** `user` is what depends on the register, such as "the address". */
export function unsetStack(name: string, user: string): Verdict {
  const message = `${user} depends on ${name}, which nothing has written`;
  return verdict("stack-unset", message, `set ${name} in the kernel's prologue`);
}

/** `values` says what it holds and held, where that is known. */
export function unrestoredStack(register: number, values = "changed"): Verdict {
  const name = registerName("scalar", register);
  return verdict(
    "stack-not-restored",
    `the function returns with ${name} ${values}`,
    `restore ${name} before returning`,
  );
}

/** With architected flat scratch, the hardware sets up a segment only if the descriptor asks for it. */
export function disabledSegment({ descriptor }: Kernel, target: Target): Verdict | undefined {
  const isDeclared = descriptor.scratchBytes > 0 || descriptor.usesDynamicStack;
  if (!isDeclared || target.scratch !== "architected" || descriptor.enablesScratch) return undefined;
  const message = "scratch is accessed, but the descriptor does not enable the private segment";
  return verdict("segment-disabled", message, ".amdhsa_enable_private_segment 1");
}

export const isOutsideSegment = (offset: number, bytes: number, segmentBytes: number): boolean =>
  offset < 0 || offset + bytes > segmentBytes;

export function outsideSegment(offset: number, bytes: number, segmentBytes: number, { descriptor }: Kernel): Verdict {
  const setting = descriptor.usesDynamicStack ? "the private segment and dynamicStack" : "the private segment";
  return verdict(
    "outside-segment",
    `scratch offset ${offset} is outside the private segment of ${segmentBytes} bytes for each lane`,
    offset < 0 ? undefined : `raise ${setting} to at least ${offset + bytes} bytes, if the address is right`,
  );
}

type Registers = readonly { readonly file: RegisterFile; readonly register: number }[];

/** A prologue or epilogue moves s32 by constants and the other stack registers. Anything else allocates or frees. */
export function allocatesStack(
  { reads, writes }: { reads: Registers; writes: Registers },
  isInKernel: boolean,
): boolean {
  if (!writes.some(({ file, register }) => file === "scalar" && register === STACK_POINTER)) return false;
  return reads.some(({ file, register }) => isInKernel || file === "vector" || !isStackRegister(register));
}

/** What an address says about the part of the stack that an access is meant for. */
export interface FrameRole {
  /** Whether it addresses a slot of a fixed frame, and does not go through a pointer. */
  readonly isSlot: boolean;
  /** Whether that slot can be nothing else, such as an outgoing argument or a dynamic allocation. */
  readonly isSurelyLocal: boolean;
  /** Whether it is addressed from a register that the ABI keeps for the frame. */
  readonly isFromReserved: boolean;
}

/** `stackPointerIsAtFrame` holds in a callee that has neither a frame pointer nor dynamic allocations. */
export function frameRoleOf(
  { format, operands }: Instruction,
  isInCallee: boolean,
  stackPointerIsAtFrame: boolean,
): FrameRole {
  const usesPointer = format === "flat" || operands.address !== undefined;
  const base = [operands.base, operands.offset].find((operand) => operand?.kind === "scalar");
  const register = !usesPointer && base?.kind === "scalar" ? base.register : undefined;
  const isConstant = !usesPointer && (register === undefined || register === NULL_REGISTER);
  // A slot has a constant address, or a constant distance from a stack register that no allocation has moved.
  const isFromFrame =
    register === STACK_POINTER ? stackPointerIsAtFrame : register !== undefined && isStackRegister(register);
  return {
    isSlot: isConstant || isFromFrame,
    isSurelyLocal: isInCallee ? register === FRAME_POINTER : isConstant,
    // Only a callable function reserves s33, and none reserves s34.
    isFromReserved: isInCallee && (register === STACK_POINTER || register === FRAME_POINTER),
  };
}

/** Within one function, a store clobbers another if one is to the fixed frame and the other is not. */
export const clobbersWithinFrame = (store: FrameRole, old: FrameRole): boolean => store.isSlot !== old.isSlot;

/** Whether a read is then meant to find what the clobbered store put there. */
export const wantsClobbered = (read: FrameRole, victim: FrameRole): boolean =>
  victim.isSurelyLocal || victim.isSlot === read.isSlot;

/** A function stores a byte, a callee or a dynamic allocation overwrites it, and the function reads it again. */
export function overlappedFrame(by: "call" | "allocation", offset: number | string): Verdict {
  const fix = `raise s32 past the whole frame before the ${by}`;
  return by === "call"
    ? verdict(
        "callee-over-frame",
        `a callee's frame overwrites scratch offset ${offset}, where its caller has a live value`,
        fix,
      )
    : verdict(
        "allocation-over-frame",
        `a dynamic allocation and the fixed frame both use scratch offset ${offset}`,
        fix,
      );
}
