import { MAX_GROUP_SIZE } from "../../../api/limits.js";
import { alignUp } from "../../../isa/code-object/byte-reader.js";
import { occupancyOf, resourcesOf } from "../../../isa/occupancy.js";
import type { DeviceFunction } from "../../code/module.js";
import type { Context } from "../../context.js";
import { check } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, size, unsigned } from "../define.js";
import { MULTIPROCESSORS, unitsPerMultiprocessor } from "./properties.js";

// HIP counts by registers and LDS alone. A *unit* holds whole work-groups: it is a compute unit, or a pair of them for a
// kernel in WGP mode.

const LAST_FLAG = 1;

const computeUnitsOf = ({ module, kernel }: DeviceFunction): number =>
  resourcesOf(kernel, module.object.target).cuMode ? 1 : 2;

/** The work-items for which a unit has registers. */
function workItemsPerUnit(deviceFunction: DeviceFunction): number {
  const { module, kernel } = deviceFunction;
  const { target } = module.object;
  const { wavesPerSimd } = occupancyOf(resourcesOf(kernel, target), target, kernel.waveSize);
  return computeUnitsOf(deviceFunction) * target.simdsPerUnit * wavesPerSimd * kernel.waveSize;
}

export function residentGroupsPerUnit(deviceFunction: DeviceFunction, groupSize: number, dynamicLds: number): number {
  const { module, kernel } = deviceFunction;
  if (groupSize > MAX_GROUP_SIZE) return 0;
  const byRegisters = workItemsPerUnit(deviceFunction) / alignUp(groupSize, kernel.waveSize);
  const byLds = module.object.target.ldsBytes / (kernel.descriptor.ldsBytes + dynamicLds);
  return Math.floor(Math.min(byRegisters, byLds));
}

/** On the whole device, which is the largest cooperative grid. */
export function residentGroups(deviceFunction: DeviceFunction, groupSize: number, dynamicLds: number): number {
  const computeUnits = MULTIPROCESSORS * unitsPerMultiprocessor(deviceFunction.module.object.target);
  return (computeUnits / computeUnitsOf(deviceFunction)) * residentGroupsPerUnit(deviceFunction, groupSize, dynamicLds);
}

function functionOf(context: Context, address: number): Promise<DeviceFunction> {
  check(address !== 0 || !context.call.name.startsWith("hipModule"));
  return context.runtime.registry.functionAt(context, address);
}

async function activeGroups(
  context: Context,
  result: number,
  address: number,
  groupSize: number,
  dynamicLds: number,
  flags = 0,
): Promise<void> {
  check(result !== 0 && flags <= LAST_FLAG);
  const deviceFunction = await functionOf(context, address);
  check(groupSize > 0);
  context.memory.setInt(result, residentGroupsPerUnit(deviceFunction, groupSize, dynamicLds));
}

async function bestGroupSize(
  context: Context,
  groupsResult: number,
  sizeResult: number,
  address: number,
  dynamicLds: number,
  limit: number,
  flags = 0,
): Promise<void> {
  check(groupsResult !== 0 && sizeResult !== 0 && flags <= LAST_FLAG);
  const deviceFunction = await functionOf(context, address);
  const { waveSize, metadata } = deviceFunction.kernel;
  const groupSize = Math.min(
    limit > 0 ? alignUp(limit, waveSize) : MAX_GROUP_SIZE,
    metadata?.maxGroupSize ?? MAX_GROUP_SIZE,
    workItemsPerUnit(deviceFunction),
  );
  context.memory.setInt(sizeResult, groupSize);
  context.memory.setInt(groupsResult, residentGroups(deviceFunction, groupSize, dynamicLds));
}

const active = hipFunction([pointer, pointer, int, size], activeGroups);
const activeWithFlags = hipFunction([pointer, pointer, int, size, unsigned], activeGroups);
const best = hipFunction([pointer, pointer, pointer, size, int], bestGroupSize);

export const OCCUPANCY: Definitions = {
  hipOccupancyMaxActiveBlocksPerMultiprocessor: active,
  hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: activeWithFlags,
  hipOccupancyMaxPotentialBlockSize: best,
  hipModuleOccupancyMaxActiveBlocksPerMultiprocessor: active,
  hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: activeWithFlags,
  hipModuleOccupancyMaxPotentialBlockSize: best,
  hipModuleOccupancyMaxPotentialBlockSizeWithFlags: hipFunction(
    [pointer, pointer, pointer, size, int, unsigned],
    bestGroupSize,
  ),
  hipOccupancyAvailableDynamicSMemPerBlock: hipFunction(
    [pointer, pointer, int, int],
    async (context, result, address, groups, groupSize) => {
      check(result !== 0 && groups > 0 && groupSize > 0);
      const { module, kernel } = await functionOf(context, address);
      const share = Math.floor(module.object.target.ldsBytes / groups);
      context.memory.setLong(result, Math.max(0, share - kernel.descriptor.ldsBytes));
    },
  ),
};
