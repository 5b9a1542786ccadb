import { alignUp } from "../../isa/code-object/byte-reader.js";
import type { Frame, FrameObject, MachineFunction } from "../ir/module.js";
import { isTakenAtItsWord } from "./declared.js";
import { addSlot } from "./objects.js";
import { adjustsStack, hasVariableSizedObject, isRealigned, STACK_ALIGNMENT } from "./traits.js";

// The stack grows upward. From the bottom of a frame: the arguments that the caller placed, callee-saved registers,
// locals, spill slots, and the scavenging slots. In a large frame those come before the locals, to stay within reach.

class Placer {
  readonly offsets = new Map<number, number>();

  constructor(public end: number) {}

  place(objects: readonly FrameObject[]): void {
    for (const { id, size, alignment } of objects.filter(({ id }) => !this.offsets.has(id))) {
      this.end = alignUp(this.end, alignment);
      this.offsets.set(id, this.end);
      this.end += size;
    }
  }

  placeAsBlock(locals: readonly FrameObject[]): void {
    const start = alignUp(this.end, largestAlignment(locals));
    for (const { id, size, localOffset = 0 } of locals) {
      this.offsets.set(id, start + localOffset);
      this.end = Math.max(this.end, start + localOffset + size);
    }
  }
}

const largestAlignment = (objects: readonly FrameObject[]): number =>
  objects.reduce((most, { alignment }) => Math.max(most, alignment), 1);

const endOfArguments = (objects: readonly FrameObject[]): number =>
  objects.reduce((end, { id, offset, size }) => (id < 0 ? Math.max(end, offset + size) : end), 0);

/** The objects that LLVM has already laid out together. Offsets that overlap were copied by hand, and mean nothing. */
function blockOfLocals(objects: readonly FrameObject[]): FrameObject[] {
  const startOf = ({ localOffset = 0 }: FrameObject): number => localOffset;
  const locals = objects.filter(({ localOffset }) => localOffset !== undefined).sort((a, b) => startOf(a) - startOf(b));
  const overlaps = locals.slice(1).some((next, at) => startOf(next) < startOf(locals[at]) + locals[at].size);
  return overlaps ? [] : locals;
}

function placeAll(objects: readonly FrameObject[], first: readonly number[]): Placer {
  const own = objects.filter(({ id }) => id >= 0);
  const locals = blockOfLocals(own);
  const placeWith = (block: readonly FrameObject[]): Placer => {
    const placer = new Placer(endOfArguments(objects));
    placer.place(own.filter(({ saves }) => saves).reverse());
    placer.place(own.filter(({ id }) => first.includes(id)));
    placer.placeAsBlock(block);
    placer.place(own);
    return placer;
  };
  // The code may already reach one local from the address of another, so they must keep their distances.
  const plain = placeWith([]);
  const shifts = new Set(locals.map(({ id, localOffset = 0 }) => (plain.offsets.get(id) ?? 0) - localOffset));
  return shifts.size > 1 ? placeWith(locals) : plain;
}

export interface Room {
  /** Whether an access can hold an offset. */
  fits(offset: number): boolean;
  /** For the arguments of calls, above the objects. */
  readonly callBytes: number;
  /** Whether SGPRs were given slots, even if they then went to lanes. */
  readonly hadScalarSlots: boolean;
  /** Asks for two scavenging slots at the bottom, wherever LLVM would put its own. */
  readonly isCautious: boolean;
}

export function layOut(
  fn: MachineFunction,
  { fits, callBytes, hadScalarSlots, isCautious }: Room,
): { frame: Frame; scavengingSlots: number[] } {
  // llc cannot tell from MIR that locals were laid out together, so a test expects each to be placed alone.
  const forgotten = isTakenAtItsWord(fn) ? { localOffset: undefined } : {};
  const objects = fn.frame.objects.map((object): FrameObject => ({ ...object, ...forgotten, isInLanes: false }));
  const scavengingSlots = objects.length > 0 ? [addSlot(objects, "default")] : [];
  const own = objects.filter(({ id }) => id >= 0);
  const maxAlignment = Math.max(fn.frame.maxAlignment, largestAlignment(own));
  const movesStackPointer = adjustsStack(fn) || hasVariableSizedObject(fn) || (isRealigned(fn) && own.length > 0);
  const rounded = (end: number): number =>
    alignUp(end + callBytes, Math.max(movesStackPointer ? STACK_ALIGNMENT : 1, maxAlignment));

  // This is LLVM's estimate, which aligns the end of each object and leaves out the caller's arguments.
  const estimate = rounded(own.reduce((end, { size, alignment }) => alignUp(end + size, alignment), 0));
  const isLarge = isCautious || (own.length > 0 && !fits(estimate - 1));
  // An SGPR spill fills the first slot, and may then need a VGPR for its offset.
  if (isLarge && (hadScalarSlots || isCautious)) scavengingSlots.push(addSlot(objects, "default"));
  const { offsets, end } = placeAll(objects, isLarge ? scavengingSlots : []);
  const placed = objects.map((object) => ({ ...object, offset: offsets.get(object.id) ?? object.offset }));
  return {
    frame: { ...fn.frame, objects: placed, size: rounded(end), maxAlignment, isLowered: true },
    scavengingSlots,
  };
}
