import { alignUp } from "../../isa/code-object/byte-reader.js";
import { limitReached } from "../../isa/errors.js";
import type { WaveMode } from "../../isa/register-use.js";
import { type Frame, type FrameObject, type MachineFunction, makesCalls } from "../ir/module.js";
import { DWORD } from "./objects.js";
import { hasVariableSizedObject, isRealigned, STACK_ALIGNMENT, stackScale } from "./traits.js";

// The stack grows upward. From the bottom of a frame: the arguments that the caller placed, callee-saved registers,
// locals, spill slots, and the scavenging slot.

const LARGEST_STACK_POINTER = 2 ** 31;

class Placer {
  readonly offsets = new Map<number, number>();

  constructor(public end: number) {}

  place({ id, size, alignment }: FrameObject): void {
    this.end = alignUp(this.end, alignment);
    this.offsets.set(id, this.end);
    this.end += size;
  }

  /** The code may already reach one local from the address of another, so they keep their distances. */
  placeLocals(locals: readonly FrameObject[]): void {
    const start = alignUp(this.end, largestAlignment(locals));
    for (const { id, size, localOffset = 0 } of locals) {
      this.offsets.set(id, start + localOffset);
      this.end = Math.max(this.end, start + localOffset + size);
    }
  }
}

const largestAlignment = (objects: readonly FrameObject[]): number =>
  objects.reduce((most, { alignment }) => Math.max(most, alignment), 1);

function placeAll(objects: readonly FrameObject[], scavengingSlot: number | undefined, isScavengingFirst: boolean) {
  const fixed = objects.filter(({ id }) => id < 0);
  const own = objects.filter(({ id }) => id >= 0 && id !== scavengingSlot);
  const scavenging = objects.filter(({ id }) => id === scavengingSlot);
  const placer = new Placer(fixed.reduce((end, { offset, size }) => Math.max(end, offset + size), 0));
  const placeEach = (list: readonly FrameObject[]): void => {
    for (const object of list) placer.place(object);
  };
  placeEach(own.filter(({ saves }) => saves).reverse());
  if (isScavengingFirst) placeEach(scavenging);
  placer.placeLocals(own.filter(({ localOffset }) => localOffset !== undefined));
  placeEach([...own, ...scavenging].filter(({ id }) => !placer.offsets.has(id)));
  return placer;
}

/** `reach` is the largest offset that an instruction can hold. The scavenging slot must lie within it. */
export function layOut(
  fn: MachineFunction,
  objects: readonly FrameObject[],
  scavengingSlot: number | undefined,
  reach: number,
  mode: WaveMode,
): Frame {
  const usual = placeAll(objects, scavengingSlot, false);
  const { offsets, end } = usual.end - 1 > reach ? placeAll(objects, scavengingSlot, true) : usual;
  const maxAlignment = Math.max(fn.frame.maxAlignment, largestAlignment(objects.filter(({ id }) => id >= 0)));
  const movesStackPointer = makesCalls(fn) || hasVariableSizedObject(fn) || isRealigned(fn);
  const size = alignUp(end, Math.max(movesStackPointer ? STACK_ALIGNMENT : DWORD, maxAlignment));
  if ((size + maxAlignment) * stackScale(mode) >= LARGEST_STACK_POINTER) {
    throw limitReached(`the frame of ${fn.name} takes ${size} bytes, more than the stack pointer can count`);
  }
  const placed = objects.map((object) => ({ ...object, offset: offsets.get(object.id) ?? object.offset }));
  return { ...fn.frame, objects: placed, size, maxAlignment, isLowered: true };
}
