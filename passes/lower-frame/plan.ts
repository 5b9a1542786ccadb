import { castDraft, produce } from "immer";
import { alignUp } from "../../isa/code-object/byte-reader.js";
import { limitReached } from "../../isa/errors.js";
import { rewriteInstructions } from "../ir/edit.js";
import type { MachineInstruction } from "../ir/instruction.js";
import { instructionsOf, type MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { numberAt } from "../mir/operands.js";
import { setOf } from "../registers/set.js";
import { instructionFrom, line, SPOILS_SCC } from "./code.js";
import { hasNewLaneRegister } from "./declared.js";
import { type System, withLowDescriptor } from "./entry-scratch.js";
import { layOut } from "./layout.js";
import { fitsImmediate, slotUseOf } from "./objects.js";
import { pointersOf, reservedIn } from "./registers.js";
import { planSaves, type Saves } from "./saves.js";
import type { Plan } from "./site.js";
import * as traits from "./traits.js";

const LARGEST_STACK_POINTER = 2 ** 31;

export interface FramePlan extends Plan {
  readonly saves: Saves;
  /** Absent if it has none. */
  readonly whyFramePointer?: string;
}

/** The bytes of arguments that an `ADJCALLSTACK` makes room for. llc's own calls need none, and pass them above s32. */
const callBytesOf = ({ mir }: MachineInstruction): number | undefined =>
  mir?.opcode.startsWith("ADJCALLSTACK") ? numberAt(mir, 0) : undefined;

/** With a frame pointer, each call moves the stack pointer. Without, the frame has room for the largest. */
function withoutCallFrames(fn: MachineFunction, scale: number, builder: MirBuilder) {
  const { sp } = pointersOf(fn);
  const isCallerWithFrame = !traits.isBottomOfStack(fn) && traits.hasCalls(fn);
  const movesEachTime = !isCallerWithFrame && traits.whyFramePointerIsNeeded(fn, true) !== undefined;
  const largest = instructionsOf(fn).reduce((most, each) => Math.max(most, callBytesOf(each) ?? 0), 0);
  const rewritten = rewriteInstructions(fn, (instruction) => {
    const bytes = callBytesOf(instruction);
    if (bytes === undefined) return undefined;
    if (bytes === 0 || !movesEachTime) return [];
    const amount = alignUp(bytes, traits.STACK_ALIGNMENT) * (instruction.mir?.opcode.endsWith("UP") ? scale : -scale);
    return [instructionFrom(line`${sp} = S_ADD_I32 ${sp}, ${amount}, ${SPOILS_SCC}`, builder, instruction)];
  });
  return { fn: rewritten, callBytes: movesEachTime ? 0 : largest };
}

/** Spills that are all held in registers may still name their slot. */
function withoutEmptySlots(fn: MachineFunction): MachineFunction {
  const { named, inMemory } = slotUseOf(fn);
  const objects = fn.frame.objects.filter(({ id }) => !named.has(id) || inMemory.has(id));
  return { ...fn, frame: { ...fn.frame, objects } };
}

export function planFrame(input: MachineFunction, builder: MirBuilder, system: System, isCautious: boolean): FramePlan {
  const { target } = builder;
  const isFlat = traits.usesFlatScratch(input, target);
  const scale = isFlat ? 1 : traits.stackScale(builder);
  const { fn: plain, callBytes } = withoutCallFrames(withoutEmptySlots(input), scale, builder);
  const { fn: saving, saves } = planSaves(withLowDescriptor(plain, builder, system), builder);
  const fits = (offset: number): boolean => fitsImmediate(offset, isFlat, target);
  const hadScalarSlots =
    input.frame.objects.some(({ isInLanes }) => isInLanes) ||
    hasNewLaneRegister(input) ||
    saves.scalars.some(({ home }) => home.kind === "slot");
  const { frame, scavengingSlots } = layOut(saving, { fits, callBytes, hadScalarSlots, isCautious });
  if ((frame.size + frame.maxAlignment) * scale >= LARGEST_STACK_POINTER) {
    throw limitReached(`the frame of ${input.name} takes ${frame.size} bytes, more than the stack pointer can count`);
  }
  const fn = produce(saving, (draft) => {
    draft.frame = castDraft(frame);
  });
  const pointers = pointersOf(fn);
  const whyFramePointer = traits.whyFramePointerIsNeeded(fn, frame.objects.length > 0);
  return {
    ...pointers,
    fn,
    builder,
    isFlat,
    scale,
    objects: new Map(frame.objects.map((object) => [object.id, object])),
    base: whyFramePointer ? pointers.fp : traits.isBottomOfStack(fn) ? undefined : pointers.sp,
    isRealigned: traits.isRealigned(fn),
    // As in LLVM, the registers that the saves have taken are only live, and not reserved.
    reserved: reservedIn(input, builder) | setOf(fn.mir?.scratchDescriptor),
    scavengingSlots,
    hasValuesInInactiveLanes: traits.hasValuesInInactiveLanes(fn, builder),
    isWholeWave: traits.isWholeWaveFunction(fn),
    saves,
    whyFramePointer,
  };
}
