import { LDS_COUNTER, SCALAR_COUNTER } from "../../isa/counters/index.js";
import type { Target } from "../../isa/targets.js";
import type { AddressSpace, MemoryOperand } from "../ir/instruction.js";
import { isOptimized, llcSwitch, type MachineFunction, type MachineModule } from "../ir/module.js";
import type { PassContext } from "../ir/pass.js";
import type { IrModule } from "../llvm-ir/module.js";
import { hasFeature } from "../lower-frame/traits.js";
import { checkHeader } from "../mir/header.js";
import { spaceFinder } from "./pointers.js";

const EXPERT_MODE = "amdgpu-expert-scheduling-mode";

/** What holds for the whole of a function. */
export interface Setting {
  readonly fn: MachineFunction;
  readonly target: Target;
  readonly ir: IrModule | undefined;
  readonly spaceOf: (operand: MemoryOperand) => AddressSpace;
  readonly context: PassContext;
  /** The counter of scalar memory. */
  readonly scalarCounter: number;
  /** LLVM goes by the mark in `machineFunctionInfo`, and takes even a kernel without it to have a caller. */
  readonly hasCaller: boolean;
  readonly isOptimized: boolean;
  readonly isExpert: boolean;
  readonly isTgSplit: boolean;
  readonly drainsBeforeBarrier: boolean;
  /** Whether every access is awaited at once, so that a fault names its instruction. */
  readonly isPrecise: boolean;
  /** Whether all but stores are awaited before every instruction, pending or not. */
  readonly forcesZero: boolean;
  /** Whether a wait for any vector load becomes one for all of them. */
  readonly forcesZeroLoads: boolean;
}

export function settingOf(fn: MachineFunction, module: MachineModule, context: PassContext): Setting {
  const { target, source } = module;
  const info = fn.mir && checkHeader(fn.mir.document).machineFunctionInfo;
  const mir = source?.kind === "mir" ? source : undefined;
  const cannotBackOff = fn.attributes["target-features"]?.split(",").includes("-back-off-barrier") ?? false;
  return {
    fn,
    target,
    ir: mir?.ir,
    spaceOf: mir ? spaceFinder(fn.name, mir) : ({ addressSpace }) => addressSpace,
    context,
    scalarCounter: target.hasSplitCounters ? SCALAR_COUNTER : LDS_COUNTER,
    hasCaller: !info?.isEntryFunction,
    isOptimized: isOptimized(fn, module),
    isExpert: target.hasExpertMode && (llcSwitch(module, EXPERT_MODE) ?? fn.attributes[EXPERT_MODE] === "true"),
    isTgSplit: hasFeature(fn, "tgsplit"),
    drainsBeforeBarrier: target.drainsBeforeBarrier || (cannotBackOff && !target.hasSplitCounters),
    isPrecise: hasFeature(fn, "precise-memory"),
    forcesZero: llcSwitch(module, "amdgpu-waitcnt-forcezero") ?? false,
    forcesZeroLoads: llcSwitch(module, "amdgpu-waitcnt-load-forcezero") ?? false,
  };
}
