import type { Target } from "../../isa/targets.js";
import type { MachineFunction } from "../ir/module.js";
import { numbersOf } from "../registers/conventions.js";

const SGPRS_PER_SIMD = 800;
const ALLOCATION_GRANULE = 16;
const TRAP_HANDLER_SGPRS = 16;

/** VCC, then the XNACK mask, then FLAT_SCRATCH. */
function specialSgprs(fn: MachineFunction, target: Target): number {
  if (!target.allocatesSgprs) return 2;
  return target.scratch === "architected" || fn.mir?.inputs.flatScratchInit ? 6 : 4;
}

/** How many numbered SGPRs `amdgpu-waves-per-eu` and `amdgpu-num-sgpr` leave. */
export function sgprLimit(fn: MachineFunction, target: Target): number {
  const special = specialSgprs(fn, target);
  const share = SGPRS_PER_SIMD / (numbersOf(fn, "amdgpu-waves-per-eu")[0] || 1) - TRAP_HANDLER_SGPRS;
  const allowed = target.allocatesSgprs ? share - (share % ALLOCATION_GRANULE) : Infinity;
  const requested = numbersOf(fn, "amdgpu-num-sgpr")[0] ?? 0;
  const total = requested > special ? Math.min(requested, allowed) : allowed;
  return Math.max(Math.min(total - special, target.numberedSgprs), 0);
}
