// In gfx12's expert mode, software orders the VALU against memory instructions, with two fields of `s_wait_alu`. These
// are the waits that LLVM makes; insert-wait-states adds any others that the hazard table asks for.

import {
  BVH_COUNTER,
  LDS_COUNTER,
  LOAD_COUNTER,
  NO_WAIT,
  SAMPLE_COUNTER,
  STORE_COUNTER,
  type Wait,
} from "../../isa/counters/index.js";
import type { Instruction } from "../../isa/instruction.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import { aluCountOf, NO_ALU_WAIT, withAluCount } from "../../isa/wait-states/alu-counters.js";
import { Prepared } from "../../isa/wait-states/index.js";
import { queueOf } from "../../isa/wait-states/rows/in-flight.js";
import type { MachineInstruction, RealInstruction } from "../ir/instruction.js";
import { maximumOf, NO_COUNTS, SOURCE_COUNTER, VALU_COUNTER, without } from "./counts.js";
import { type Issue, resourcesIn } from "./issues.js";
import { isVector, isVectorMemory, type Named } from "./operands.js";
import type { Setting } from "./setting.js";

const FIELDS = [
  [VALU_COUNTER, "va_vdst"],
  [SOURCE_COUNTER, "vm_vsrc"],
] as const;

/** Until it is expanded, a `COPY` belongs to no unit. */
export const runsOnValu = ({ real, mir }: MachineInstruction): boolean =>
  mir?.opcode !== "COPY" && (real?.format.startsWith("v") ?? false);

export function expertIssuesOf(instruction: RealInstruction, named: readonly Named[], setting: Setting): Issue[] {
  const isValu = runsOnValu(instruction);
  if (!setting.isExpert || !(isValu || isVectorMemory(instruction) || instruction.real.format === "ds")) return [];
  const { footprint } = new Prepared(instruction.real, { target: setting.target, waveSize: setting.fn.waveSize });
  const queue = queueOf(footprint);
  if (!queue) return [];
  const resources = named.filter((each) => isVector(each) && each.isDefinition === isValu).flatMap(resourcesIn);
  return [{ counter: isValu ? VALU_COUNTER : SOURCE_COUNTER, kind: `queue ${queue}`, resources }];
}

export const isAluWait = (instruction: MachineInstruction, { isExpert }: Setting): instruction is RealInstruction =>
  isExpert && instruction.real !== undefined && traitsOf(instruction.real).waitsForAlu;

const immediateOf = ({ modifiers }: Instruction): number => modifiers.simm16 ?? 0;

export const aluCountsOf = (real: Instruction): Wait =>
  FIELDS.reduce(
    (wait, [counter, field]) =>
      wait.with(counter, Math.min(aluCountOf({ aluWait: immediateOf(real) }, field), NO_WAIT)),
    NO_COUNTS,
  );

const VECTOR_COUNTERS = [LOAD_COUNTER, STORE_COUNTER, SAMPLE_COUNTER, BVH_COUNTER, LDS_COUNTER];

/** An operation that has completed has read its sources. */
export const withoutImpliedSources = (wait: Wait): Wait =>
  VECTOR_COUNTERS.some((counter) => wait[counter] <= wait[SOURCE_COUNTER]) ? wait.with(SOURCE_COUNTER, NO_WAIT) : wait;

/** An `s_wait_alu` with the two counts of a wait and the other fields of `others`, unless it would wait for nothing. */
export function aluWaitFor(wait: Wait, { fn, target, context }: Setting, others = NO_ALU_WAIT): MachineInstruction[] {
  const value = FIELDS.reduce(
    (all, [counter, field]) => withAluCount(all, field, Math.min(wait[counter], maximumOf(counter, target))),
    others,
  );
  return value === NO_ALU_WAIT ? [] : [context.assemble(`s_wait_alu ${value}`, fn)];
}

/** The first `s_wait_alu` of a run takes both counts. The others keep only their other fields. */
export function mergeAluWaits(run: readonly MachineInstruction[], wait: Wait, setting: Setting) {
  let rest = wait;
  const merged = run.flatMap((instruction) => {
    if (!isAluWait(instruction, setting)) return instruction;
    const made = aluWaitFor(rest, setting, immediateOf(instruction.real));
    rest = without(rest, [VALU_COUNTER, SOURCE_COUNTER]);
    return made;
  });
  return { run: merged, rest };
}

const switchTo = (mode: number): string => `s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), ${mode}`;
export const ENTER_EXPERT_MODE = switchTo(2);
export const LEAVE_EXPERT_MODE = switchTo(0);
