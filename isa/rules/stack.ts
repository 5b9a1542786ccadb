// `stack-pointer`, `stack-overflow` and `stack-overlap`. Offsets are in bytes for each lane.

import type { Kernel } from "../code-object/types.js";
import { BASE_POINTER, registerName, STACK_POINTER } from "../registers.js";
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

/** A function stores a byte, a callee or a dynamic allocation overwrites it, and the function reads it again. */
export function overlappedFrame(by: "call" | "allocation", offset: number): Verdict {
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
