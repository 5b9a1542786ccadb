import { alignUp } from "../../isa/code-object/byte-reader.js";
import { ACCUM_OFFSET_GRANULE } from "../../isa/code-object/descriptor-fields.js";
import { totalVgprs } from "../../isa/occupancy.js";
import { isVersion4 } from "../emit/version.js";
import type { MachineModule, Resources } from "../ir/module.js";

// How a function's resources are stated in its descriptor and metadata.

const PAL_STACK_ALIGNMENT = 16;

export type Declarations = Readonly<Record<string, number | boolean | undefined>>;

const reservesXnackMask = ({ target, targetId }: MachineModule): boolean =>
  target.hasXnack && !targetId.includes("xnack-");

/** On gfx9 the special registers lie above the numbered ones: VCC, then the XNACK mask, then FLAT_SCRATCH. */
export function totalSgprs({ sgprs, usesVcc, usesFlatScratch }: Resources, module: MachineModule): number {
  const { allocatesSgprs, scratch } = module.target;
  if (allocatesSgprs && (usesFlatScratch || scratch === "architected")) return sgprs + 6;
  if (reservesXnackMask(module)) return sgprs + 4;
  return sgprs + (usesVcc ? 2 : 0);
}

export const vectorCount = ({ vgprs, agprs }: Resources, { target }: MachineModule): number =>
  totalVgprs(vgprs, agprs, target);

export const needsScratch = ({ scratchBytes, hasDynamicStack }: Resources): boolean =>
  scratchBytes > 0 || hasDynamicStack;

/** By directive. One that the target lacks is undefined. */
export function descriptorResources(resources: Resources, module: MachineModule): Declarations {
  const { accumulators, scratch, hasFlatScratchSgprs } = module.target;
  const hasBufferScratch = scratch === "buffer";
  const enablesScratch = hasBufferScratch ? "system_sgpr_private_segment_wavefront_offset" : "enable_private_segment";
  const accumOffset = alignUp(Math.max(resources.vgprs, 1), ACCUM_OFFSET_GRANULE);
  return {
    ".amdhsa_private_segment_fixed_size": resources.scratchBytes,
    ".amdhsa_uses_dynamic_stack": isVersion4(module) ? undefined : resources.hasDynamicStack,
    [`.amdhsa_${enablesScratch}`]: needsScratch(resources),
    ".amdhsa_next_free_vgpr": Math.max(vectorCount(resources, module), 1),
    ".amdhsa_next_free_sgpr": resources.sgprs,
    ".amdhsa_accum_offset": accumulators === "unified" ? accumOffset : undefined,
    ".amdhsa_reserve_vcc": resources.usesVcc,
    ".amdhsa_reserve_flat_scratch": hasBufferScratch && hasFlatScratchSgprs ? resources.usesFlatScratch : undefined,
  };
}

export function kernelMetadataResources(resources: Resources, module: MachineModule): Declarations {
  return {
    ".agpr_count": module.target.accumulators === "none" ? undefined : resources.agprs,
    ".private_segment_fixed_size": resources.scratchBytes,
    ".sgpr_count": totalSgprs(resources, module),
    ".uses_dynamic_stack": isVersion4(module) ? undefined : resources.hasDynamicStack,
    ".vgpr_count": vectorCount(resources, module),
  };
}

export function palCounts(resources: Resources, module: MachineModule): Declarations {
  return {
    ".sgpr_count": Math.max(totalSgprs(resources, module), 1),
    ".vgpr_count": Math.max(vectorCount(resources, module), 1),
  };
}

export function palStageResources(resources: Resources, module: MachineModule): Declarations {
  return {
    ".agpr_count": module.target.accumulators === "none" ? undefined : resources.agprs,
    ".scratch_memory_size": alignUp(resources.scratchBytes, PAL_STACK_ALIGNMENT),
    ...palCounts(resources, module),
  };
}
