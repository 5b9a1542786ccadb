import type { Kernel } from "../../isa/code-object/types.js";
import { totalVgprs } from "../../isa/occupancy.js";
import { AGPR0 } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";

/**
 * A shader as a guessed launch runs it. Its driver sizes its scratch, also for recursion and dynamic allocations. And
 * the counts of registers may be another shader's, which `lint` can tell.
 */
export function withAllRoom(kernel: Kernel, target: Target): Kernel {
  const { shader, descriptor, metadata } = kernel;
  if (!shader) return kernel;
  return {
    ...kernel,
    descriptor: {
      ...descriptor,
      usesDynamicStack: descriptor.enablesScratch,
      vgprs: totalVgprs(AGPR0, AGPR0, target),
      sgprs: undefined,
      accumOffset: target.accumulators === "unified" ? AGPR0 : undefined,
    },
    metadata: { requiredGroupSize: metadata?.requiredGroupSize },
  };
}
