// What a prologue itself must save: the lanes of whole-wave VGPRs, and SGPRs such as the caller's frame pointer.

import { castDraft, produce } from "immer";
import type { RegisterRange } from "../../isa/registers.js";
import { type FrameObject, instructionsOf, type MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { numberAt, operandAt } from "../mir/operands.js";
import { partsOf } from "../mir/registers.js";
import { renameRegister } from "../registers/rename.js";
import { meets, type RegisterSet, setOf } from "../registers/set.js";
import { owesNothing } from "./callee-saved.js";
import { type FrameRegister, isRegister } from "./code.js";
import { hasNewLaneRegister, maySpill } from "./declared.js";
import { addSlot, DWORD } from "./objects.js";
import { BP, firstUnused, namedBy, pointersOf, preservedBy, scalars, VECTORS } from "./registers.js";
import { spillOf } from "./spills/pseudos.js";
import { isBottomOfStack, isRealigned, startsWave, whyFramePointerIsNeeded } from "./traits.js";
import { isPartOfTuple, savesInactiveLanes, withAllWholeWaveRegisters, withLaneRegisters } from "./whole-wave.js";

export type Home =
  | { readonly kind: "sgpr"; readonly register: RegisterRange }
  | { readonly kind: "lane"; readonly register: RegisterRange; readonly lane: number }
  | { readonly kind: "slot"; readonly slot: number };

export interface ScalarSave {
  readonly register: FrameRegister;
  readonly home: Home;
  readonly isFramePointer: boolean;
}

export interface Saves {
  readonly scalars: readonly ScalarSave[];
  readonly wholeWave: readonly { readonly register: RegisterRange; readonly slot: number }[];
}

/** MIR does not say how full a lane register is, so llc goes on only in one that the same run took. */
function nextLane(fn: MachineFunction): number {
  if (!hasNewLaneRegister(fn)) return 0;
  const register = fn.mir?.laneRegisters.at(-1)?.register;
  return instructionsOf(fn).reduce((count, { mir }) => {
    const isInRegister = mir?.opcode === "SI_SPILL_S32_TO_VGPR" && operandAt(mir, 0, "register").register === register;
    return isInRegister ? Math.max(count, numberAt(mir, 2) + 1) : count;
  }, 0);
}

class SavePlanner {
  readonly scalars: ScalarSave[] = [];
  readonly wholeWave: { register: RegisterRange; slot: number }[] = [];
  readonly objects: FrameObject[];
  private taken: RegisterSet;
  private lane: number;

  constructor(
    public fn: MachineFunction,
    private readonly builder: MirBuilder,
  ) {
    this.objects = [...fn.frame.objects];
    this.taken = preservedBy(fn, builder.target);
    this.lane = nextLane(fn);
  }

  saveLanesOf(register: RegisterRange): void {
    if (!savesInactiveLanes(this.fn, register)) return;
    this.wholeWave.push({ register, slot: addSlot(this.objects, "spill-slot", { size: DWORD * register.count }) });
  }

  /** Whole-wave spills keep EXEC in a register that LLVM set aside. It moves down if it can, and else is saved. */
  planExecCopy(): void {
    const { fn, builder } = this;
    const given = fn.mir?.execCopy;
    const named = namedBy(fn, builder);
    const isNeeded = (given && meets(named, given)) || instructionsOf(fn).some((each) => spillOf(each)?.isWholeWave);
    if (!isNeeded || (given && isPartOfTuple(fn, given))) return;
    const execCopy = this.takeUnused(builder.exec.count);
    if (execCopy) {
      this.fn = produce(given ? renameRegister(fn, given, execCopy, builder) : fn, ({ mir }) => {
        if (mir) mir.execCopy = execCopy;
      });
    } else if (given) {
      for (const register of partsOf(given))
        this.scalars.push({ register, home: this.inVgpr(), isFramePointer: false });
    }
  }

  /** An SGPR goes to a free SGPR if one outlives every call, else to a lane, else to memory. */
  savePointer(register: FrameRegister, isFramePointer: boolean): void {
    const copy = this.takeUnused(1);
    this.scalars.push({ register, home: copy ? { kind: "sgpr", register: copy } : this.inVgpr(), isFramePointer });
  }

  private takeUnused(width: number): RegisterRange | undefined {
    const register = firstUnused(scalars(width), this.fn, this.builder, this.taken);
    this.taken |= setOf(register);
    return register;
  }

  private inVgpr(): Home {
    const lane = this.lane % this.fn.waveSize;
    const register = lane > 0 ? this.fn.mir?.laneRegisters.at(-1) : firstUnused(VECTORS, this.fn, this.builder);
    if (!register || !maySpill(this.fn, "sgpr-to-vgpr"))
      return { kind: "slot", slot: addSlot(this.objects, "spill-slot") };
    if (lane === 0) {
      this.fn = withLaneRegisters(this.fn, [register]);
      this.saveLanesOf(register);
    }
    this.lane++;
    return { kind: "lane", register, lane };
  }
}

const orderOf = ({ register }: ScalarSave): number => (isRegister(register) ? register.register : -1);

/** The function comes back with the slots and the registers that the saves take. */
export function planSaves(input: MachineFunction, builder: MirBuilder): { fn: MachineFunction; saves: Saves } {
  if (startsWave(input) || owesNothing(input)) return { fn: input, saves: { scalars: [], wholeWave: [] } };
  const planner = new SavePlanner(withAllWholeWaveRegisters(input, builder), builder);
  for (const register of planner.fn.mir?.wholeWaveRegisters ?? []) planner.saveLanesOf(register);
  planner.planExecCopy();
  if (!isBottomOfStack(input) && whyFramePointerIsNeeded(input, planner.objects.length > 0)) {
    planner.savePointer(pointersOf(input).fp, true);
  }
  if (isRealigned(input)) planner.savePointer(BP, false);
  const fn = produce(planner.fn, ({ frame }) => {
    frame.objects = castDraft(planner.objects);
  });
  return {
    fn,
    saves: { scalars: planner.scalars.sort((a, b) => orderOf(a) - orderOf(b)), wholeWave: planner.wholeWave },
  };
}
