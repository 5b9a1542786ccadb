import type { Target } from "../../isa/targets.js";
import { type FrameObject, instructionsOf, type MachineFunction } from "../ir/module.js";
import { atInstruction } from "../located.js";
import { spillOf, touchesMemory } from "./spills/pseudos.js";

export const DWORD = 4;
const LARGEST_BUFFER_OFFSET = 4095;

/** Adds a slot, by default of one dword, to `objects`, and gives its id. */
export function addSlot(objects: FrameObject[], kind: FrameObject["kind"], own: Partial<FrameObject> = {}): number {
  const id = objects.reduce((highest, object) => Math.max(highest, object.id), -1) + 1;
  objects.push({ id, kind, size: DWORD, alignment: DWORD, offset: 0, ...own });
  return id;
}

/** Whether an access to scratch can hold this offset. */
export function fitsImmediate(offset: number, isFlat: boolean, target: Target): boolean {
  if (!isFlat) return offset >= 0 && offset <= LARGEST_BUFFER_OFFSET;
  const reach = 2 ** (target.scratchOffsetBits - 1);
  return offset < reach && offset >= (target.hasNegativeScratchBug ? 0 : -reach);
}

export interface SlotUse {
  /** Named by an instruction. */
  readonly named: ReadonlySet<number>;
  /** Those of them that need room. As in LLVM, a spill of SGPRs always keeps its slot. */
  readonly inMemory: ReadonlySet<number>;
}

export function slotUseOf(fn: MachineFunction): SlotUse {
  const named = new Set<number>();
  const inMemory = new Set<number>();
  for (const instruction of instructionsOf(fn)) {
    const { mir } = instruction;
    if (!mir || mir.opcode.startsWith("DBG_")) continue;
    const spill = atInstruction(instruction, () => spillOf(instruction));
    for (const operand of mir.operands) {
      if (operand.kind !== "frame") continue;
      named.add(operand.id);
      if (!spill || spill.data.file === "scalar" || touchesMemory(spill)) inMemory.add(operand.id);
    }
  }
  return { named, inMemory };
}
