// Keeps spills out of memory where the other half of the vector registers has room: a VGPR spill becomes a copy to a
// free AGPR, and an AGPR spill a copy to a free VGPR. Slot colouring may have given one slot to several objects, so a
// slot leaves the frame only when nothing else needs it.

import { produce } from "immer";
import { badInput } from "../isa/errors.js";
import type { RegisterRange } from "../isa/registers.js";
import { mapFunctions, rewriteInstructions } from "./ir/edit.js";
import type { MachineInstruction } from "./ir/instruction.js";
import { instructionsOf, type MachineFunction } from "./ir/module.js";
import type { Pass, PassContext } from "./ir/pass.js";
import { atInstruction } from "./located.js";
import { listOf, savedInSlots, withCalleeSaves } from "./lower-frame/callee-saved.js";
import { instructionFrom, NO_REGISTER } from "./lower-frame/code.js";
import { declares, isTakenAtItsWord, maySpill } from "./lower-frame/declared.js";
import { DWORD, slotUseOf } from "./lower-frame/objects.js";
import { ACCUMULATORS, firstIn, preservedBy, reservedIn, usedBy, VECTORS } from "./lower-frame/registers.js";
import { planSaves } from "./lower-frame/saves.js";
import { dwordsOf, type Spill, spillOf, withStandIns } from "./lower-frame/spills/pseudos.js";
import { piecesOf, standInCopies } from "./lower-frame/spills/stand-ins.js";
import { isBottomOfStack, owesInactiveLanes, usesFlatScratch } from "./lower-frame/traits.js";
import type { MirBuilder } from "./mir/builder.js";
import { frameName } from "./mir/print-instruction.js";
import { isAgpr } from "./mir/registers.js";
import { VGPRS } from "./registers/conventions.js";
import { setOf } from "./registers/set.js";

/** The registers that stand in for the last dwords of a slot. Its first `inMemory` dwords stay where they are. */
interface StandIns {
  readonly inMemory: number;
  readonly registers: readonly RegisterRange[];
  readonly first: MachineInstruction;
}

class SpillMover {
  readonly chosen = new Map<number, StandIns>();
  private readonly isFlat: boolean;
  private readonly owesInactiveLanes: boolean;

  constructor(
    private readonly fn: MachineFunction,
    private readonly builder: MirBuilder,
  ) {
    this.isFlat = usesFlatScratch(fn, builder.target);
    this.owesInactiveLanes = owesInactiveLanes(fn);
  }

  /** Whole-wave spills and those of SGPRs write inactive lanes, and nothing saves those of a stand-in for a caller. */
  private movableSpill(instruction: MachineInstruction): Spill | undefined {
    const spill = atInstruction(instruction, () => spillOf(instruction));
    if (!spill || spill.data.half || spill.standIns.length > 0) return undefined;
    return this.owesInactiveLanes && (spill.isWholeWave || spill.data.file === "scalar") ? undefined : spill;
  }

  choose(): void {
    const { fn, builder } = this;
    const preserved = preservedBy(fn, builder.target) | setOf(fn.kind === "chain" ? VGPRS : undefined);
    // The prologue has the first choice, for the lanes in which it saves SGPRs.
    let taken = usedBy(fn, builder) | reservedIn(planSaves(fn, builder).fn, builder) | preserved;
    const sizes = new Map(fn.frame.objects.map(({ id, size }) => [id, Math.floor(size / DWORD)]));
    for (const first of instructionsOf(fn)) {
      const spill = this.movableSpill(first);
      if (spill?.data.file !== "vector" || this.chosen.has(spill.slot)) continue;
      const dwords = sizes.get(spill.slot) ?? 0;
      const registers: RegisterRange[] = [];
      while (registers.length < dwords) {
        const free = firstIn(isAgpr(spill.data) ? VECTORS : ACCUMULATORS, taken);
        if (!free) break;
        taken |= setOf(free);
        registers.unshift(free);
      }
      this.chosen.set(spill.slot, { inMemory: dwords - registers.length, registers, first });
    }
    for (const [slot, { registers }] of this.chosen) if (registers.length === 0) this.chosen.delete(slot);
  }

  /** A spill that needs memory, EXEC or an address too stays a pseudo that names its stand-ins, for `lower-frame`. */
  move(instruction: MachineInstruction): MachineInstruction[] | undefined {
    const { fn, builder, isFlat } = this;
    const spill = this.movableSpill(instruction);
    const chosen = spill && this.chosen.get(spill.slot);
    if (!chosen || !instruction.mir) return undefined;
    if (spill.isSave && spill.data.flags.includes("undef")) return [];
    const start = spill.offset / DWORD - chosen.inMemory;
    const end = start + dwordsOf(spill);
    if (end > chosen.registers.length) throw badInput(`the spill does not fit ${frameName(spill.slot)}`);
    const standIns = chosen.registers.slice(Math.max(start, 0), Math.max(end, 0));
    if (standIns.length === 0) return undefined;
    const needsAddress = start < 0 || (isFlat && isBottomOfStack(fn) && builder.target.scratchNeedsAddress);
    if (needsAddress || spill.isWholeWave || spill.data.file === "scalar") {
      return [builder.fromMir(withStandIns(instruction.mir, spill.isSave, standIns), instruction)];
    }
    const whole = { ...spill, standIns };
    const isWide = isFlat && !(isAgpr(spill.data) && builder.target.accumulators === "separate");
    const copies = piecesOf(whole, isWide).flatMap((piece) => standInCopies(whole, piece));
    return copies.map((copy) => instructionFrom(copy, builder, instruction));
  }
}

function explain(fn: MachineFunction, slot: number, chosen: StandIns, stays: boolean, context: PassContext): void {
  const { inMemory, registers, first } = chosen;
  const whyKept = inMemory > 0 ? `no register is free for its first ${inMemory} dwords` : "another object shares it";
  const fate = stays ? `the slot stays, since ${whyKept}` : "the slot is dropped, since nothing else uses it";
  context.explain(fn, `moved the spills of ${frameName(slot)} to ${listOf(registers)}`, fate, first);
}

function whySpillsStay(fn: MachineFunction): string | undefined {
  if (!maySpill(fn, "vgpr-to-agpr")) return "the RUN line turns -amdgpu-spill-vgpr-to-agpr off";
  const admitsSpills = declares(fn, "machineFunctionInfo", "hasSpilledVGPRs") || savedInSlots(fn);
  return isTakenAtItsWord(fn) && !admitsSpills ? "machineFunctionInfo lacks hasSpilledVGPRs" : undefined;
}

function spillToAgpr(input: MachineFunction, context: PassContext): MachineFunction {
  const builder = context.builder(input);
  if (input.frame.isLowered || input.blocks.length === 0 || builder.target.accumulators === "none") return input;
  const fn = withCalleeSaves(input, context);
  const why = whySpillsStay(fn);
  if (why) {
    const spill = instructionsOf(fn).find((each) => /^SI_SPILL_(WWM_)?[AV]/.test(each.mir?.opcode ?? ""));
    if (spill) context.explain(fn, "left the spills in memory", why, spill);
    return fn;
  }
  const mover = new SpillMover(fn, builder);
  mover.choose();
  const moved = rewriteInstructions(fn, (instruction) => atInstruction(instruction, () => mover.move(instruction)));
  const { named, inMemory } = slotUseOf(moved);
  for (const [slot, chosen] of mover.chosen) explain(fn, slot, chosen, inMemory.has(slot), context);
  const dropped = new Set([...mover.chosen].filter(([id, each]) => !named.has(id) && !each.inMemory).map(([id]) => id));
  const standIns = [...mover.chosen.values()].flatMap(({ registers }) => registers);
  const forgetting = rewriteInstructions(moved, (instruction) => {
    const { mir } = instruction;
    if (!mir?.opcode.startsWith("DBG_")) return undefined;
    const operands = mir.operands.map((each) => (each.kind === "frame" && dropped.has(each.id) ? NO_REGISTER : each));
    return [builder.change(instruction, mir, { operands })];
  });
  return produce(forgetting, ({ frame, mir, blocks }) => {
    frame.objects = frame.objects.filter(({ id }) => !dropped.has(id));
    if (mir) mir.standIns = [...(mir.standIns ?? []), ...standIns];
    for (const { liveIns } of blocks) liveIns.push(...standIns);
  });
}

export const pass: Pass = {
  stage: "frame",
  run: (module, context) => mapFunctions(module, (fn) => spillToAgpr(fn, context)),
};
