// MIR gets LLVM's cures, in LLVM's form and place. They go by the operands that MIR names, and are often more cautious
// than the hardware needs. What they miss is left to the caller.

import type { MachineFunction, MachineModule } from "../ir/module.js";
import type { PassContext } from "../ir/pass.js";
import { raiseExportPriority } from "./export-priority.js";
import { waitAfterMaskWrites } from "./lane-masks.js";
import { Listing } from "./listing.js";
import { pad } from "./pad.js";
import { guardParameterLoads } from "./parameter-loads.js";
import { waitBeforeSgprReads } from "./sgpr-reads.js";

const STAGES = [pad, guardParameterLoads, waitAfterMaskWrites, raiseExportPriority, waitBeforeSgprReads];

export function withCuresOfLlvm(fn: MachineFunction, module: MachineModule, context: PassContext): MachineFunction {
  const listing = new Listing(fn, module, context);
  for (const stage of STAGES) stage(listing);
  return listing.toFunction();
}
