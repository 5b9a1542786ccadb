// Keeps spills out of memory where the other half of the vector registers has room: a VGPR spill becomes a copy to a
// free AGPR, and an AGPR spill a copy to a free VGPR. Slot colouring may have given one slot to several objects, so a
// slot leaves the frame only when nothing at all names it any more.

import { produce } from "immer";
import { badInput } from "../isa/errors.js";
import type { RegisterRange } from "../isa/registers.js";
import { copyRegisters } from "./expand/copies.js";
import { mapFunctions, rewriteInstructions } from "./ir/edit.js";
import type { MachineInstruction } from "./ir/instruction.js";
import { instructionsOf, isEntryPoint, type MachineFunction } from "./ir/module.js";
import type { Pass, PassContext } from "./ir/pass.js";
import { atInstruction } from "./located.js";
import { listOf, withVectorsSaved } from "./lower-frame/callee-saved.js";
import { DWORD } from "./lower-frame/objects.js";
import { makeSpill, type Spill, spillOf } from "./lower-frame/spill-opcodes.js";
import type { MirBuilder } from "./mir/builder.js";
import { implicitUse } from "./mir/operands.js";
import { frameName } from "./mir/print-instruction.js";
import { isAgpr, part, partsOf } from "./mir/registers.js";
import { budgetOf, calleeSaved } from "./registers/conventions.js";
import { usedIn } from "./registers/liveness.js";
import { firstFree, setOf } from "./registers/set.js";

/** The registers that stand in for the last dwords of a slot. Its first `inMemory` dwords stay where they are. */
interface StandIns {
  readonly inMemory: number;
  readonly registers: readonly RegisterRange[];
  readonly first: MachineInstruction;
}

const WIDEST_PIECE = 4;

/** A function with a caller would have to save the inactive lanes of a stand-in that took a whole wave. */
function movableSpill(instruction: MachineInstruction, fn: MachineFunction): Spill | undefined {
  const spill = atInstruction(instruction, () => spillOf(instruction));
  if (spill?.data.file !== "vector" || spill.data.half) return undefined;
  return !spill.isWholeWave || (isEntryPoint(fn) && fn.mir?.execCopy) ? spill : undefined;
}

function chooseStandIns(fn: MachineFunction, builder: MirBuilder): Map<number, StandIns> {
  const { vgprs, agprs } = budgetOf(fn, builder.target);
  const setAside = setOf(...(fn.mir?.wholeWaveRegisters ?? []), fn.mir?.agprCopy);
  let taken = usedIn(fn, builder) | calleeSaved(fn, builder.target) | setAside;
  const sizes = new Map(fn.frame.objects.map(({ id, size }) => [id, Math.floor(size / DWORD)]));
  const chosen = new Map<number, StandIns>();
  for (const first of instructionsOf(fn)) {
    const spill = movableSpill(first, fn);
    if (!spill || chosen.has(spill.slot)) continue;
    const dwords = sizes.get(spill.slot) ?? 0;
    const registers: RegisterRange[] = [];
    while (registers.length < dwords) {
      const free = firstFree(taken, isAgpr(spill.data) ? vgprs : agprs);
      if (!free) break;
      taken |= setOf(free);
      registers.unshift(free);
    }
    chosen.set(spill.slot, { inMemory: dwords - registers.length, registers, first });
  }
  return new Map([...chosen].filter(([, { registers }]) => registers.length > 0));
}

/** Names the spilled tuple, which tells LLVM's verifier that the part which an instruction reads may be undefined. */
function readingPartOf(tuple: RegisterRange, instruction: MachineInstruction, builder: MirBuilder): MachineInstruction {
  const { mir } = instruction;
  if (!mir || tuple.count === 1) return instruction;
  return builder.change(instruction, mir, { operands: [...mir.operands, implicitUse(tuple)] });
}

function moveSpill(spill: Spill, { inMemory, registers }: StandIns, fn: MachineFunction, builder: MirBuilder) {
  const { isSave, data } = spill;
  const kept = Math.min(data.count, Math.max(inMemory - spill.offset / DWORD, 0));
  if (kept === data.count) return undefined;
  const code: MachineInstruction[] = [];
  for (let at = 0; at < kept; at += WIDEST_PIECE) {
    const piece = part(data, at, Math.min(WIDEST_PIECE, kept - at));
    code.push(makeSpill({ ...spill, offset: spill.offset + DWORD * at }, piece, builder));
  }
  for (const [at, register] of [...partsOf(data).entries()].slice(kept)) {
    const standIn: RegisterRange | undefined = registers[spill.offset / DWORD + at - inMemory];
    if (!standIn) throw badInput(`the spill does not fit ${frameName(spill.slot)}`);
    const [to, from] = isSave ? [standIn, register] : [register, standIn];
    code.push(...copyRegisters(to, from, builder, fn.mir?.agprCopy));
  }
  const moves = isSave ? code.map((each) => readingPartOf(data, each, builder)) : code;
  const execCopy = spill.isWholeWave && fn.mir?.execCopy;
  if (!execCopy) return moves;
  const setMask = (to: RegisterRange, from: RegisterRange | number) =>
    builder.make(`S_MOV_${builder.maskType}`, to, from);
  return [setMask(execCopy, builder.exec), setMask(builder.exec, -1), ...moves, setMask(builder.exec, execCopy)];
}

function slotsNamedIn(fn: MachineFunction): Set<number | undefined> {
  return new Set(
    instructionsOf(fn).flatMap(({ mir, memory }) => [
      ...(mir?.operands ?? []).map((operand) => (operand.kind === "frame" ? operand.id : undefined)),
      ...memory.map(({ frameObject }) => frameObject),
    ]),
  );
}

function spillToAgpr(input: MachineFunction, context: PassContext): MachineFunction {
  const builder = context.builder(input);
  if (input.frame.isLowered || builder.target.accumulators === "none") return input;
  const fn = withVectorsSaved(input, context);
  const standIns = chooseStandIns(fn, builder);
  const moved = rewriteInstructions(fn, (instruction) => {
    const spill = movableSpill(instruction, fn);
    const chosen = spill && standIns.get(spill.slot);
    const { file, line } = instruction;
    const code = chosen && atInstruction(instruction, () => moveSpill(spill, chosen, fn, builder));
    return code?.map((each) => ({ ...each, file, line }));
  });
  const named = slotsNamedIn(moved);
  for (const [slot, { inMemory, registers, first }] of standIns) {
    const whyKept = inMemory > 0 ? `no register is free for its first ${inMemory} dwords` : "another object shares it";
    const fate = named.has(slot)
      ? `the slot stays, since ${whyKept}`
      : "the slot is dropped, since nothing else uses it";
    context.explain(fn, `moved the spills of ${frameName(slot)} to ${listOf(registers)}`, fate, first);
  }
  return produce(moved, ({ frame }) => {
    frame.objects = fn.frame.objects.filter(({ id }) => !standIns.has(id) || named.has(id));
  });
}

export const pass: Pass = {
  stage: "frame",
  run: (module, context) => mapFunctions(module, (fn) => spillToAgpr(fn, context)),
};
