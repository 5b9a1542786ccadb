import type { Session } from "../../session.js";
import { check, fail } from "../../status.js";
import { type Definitions, hipFunction, int, pointer } from "../define.js";
import { checkDevice } from "./devices.js";
import { propertiesOf, unitsPerMultiprocessor } from "./properties.js";

// `hipDeviceAttribute_t` has only grown since HIP 5.0, so one table serves every soname.

/** What the device lacks, such as ECC, textures, other GPUs, virtual memory management and access to pageable memory. */
const ZERO = [
  0, 1, 4, 6, 7, 11, 13, 15, 16, 17, 18, 22, 32, 39, 41, 42, 43, 44, 49, 50, 51, 53, 62, 65, 66, 68, 69, 73, 89, 91,
  10007, 10008, 10009, 10010, 10011, 10012, 10014, 10020,
];
/** These two give pointers, to registers that the device does not have. */
const HDP_FLUSH_CONTROLS = [10005, 10006];

function attributesOf(session: Session): Record<number, number | bigint | undefined> {
  const properties = propertiesOf(session);
  return {
    ...Object.fromEntries(ZERO.map((attribute) => [attribute, 0])),
    2: properties.asyncEngineCount,
    3: properties.canMapHostMemory,
    5: properties.clockRate,
    8: properties.concurrentKernels,
    9: properties.concurrentManagedAccess,
    10: properties.cooperativeLaunch,
    12: properties.deviceOverlap,
    14: properties.globalL1CacheSupported,
    19: properties.l2CacheSize,
    20: properties.localL1CacheSupported,
    23: properties.major,
    24: properties.managedMemory,
    25: properties.maxBlocksPerMultiProcessor,
    26: properties.maxThreadsDim[0],
    27: properties.maxThreadsDim[1],
    28: properties.maxThreadsDim[2],
    29: properties.maxGridSize[0],
    30: properties.maxGridSize[1],
    31: properties.maxGridSize[2],
    56: properties.maxThreadsPerBlock,
    57: properties.maxThreadsPerMultiProcessor,
    58: properties.memPitch,
    59: properties.memoryBusWidth,
    60: properties.memoryClockRate,
    61: properties.minor,
    63: properties.multiProcessorCount,
    67: properties.pciBusID,
    70: properties.persistingL2CacheMaxSize,
    71: properties.regsPerBlock,
    72: properties.regsPerMultiprocessor,
    74: properties.sharedMemPerBlock,
    75: properties.sharedMemPerBlockOptin,
    76: properties.sharedMemPerMultiprocessor,
    78: properties.streamPrioritiesSupported,
    79: properties.surfaceAlignment,
    81: properties.textureAlignment,
    82: properties.texturePitchAlignment,
    83: properties.totalConstMem,
    84: properties.totalGlobalMem,
    85: properties.unifiedAddressing,
    87: properties.warpSize,
    88: properties.memoryPoolsSupported,
    90: properties.hostRegisterSupported,
    10000: properties.clockInstructionRate,
    10002: properties.maxSharedMemoryPerMultiProcessor,
    10013: 1, // CanUseStreamWaitValue
    10015: properties.multiProcessorCount * unitsPerMultiprocessor(session.target), // PhysicalMultiProcessorCount
    10016: 1, // FineGrainSupport
    10017: properties.clockRate, // WallClockRate
    10018: 1, // NumberOfXccs
    10019: session.target.accumulators === "unified" ? 512 : 256, // MaxAvailableVgprsPerThread
  };
}

export const ATTRIBUTES: Definitions = {
  hipDeviceGetAttribute: hipFunction([pointer, int, int], ({ runtime, memory }, result, attribute, device) => {
    check(result !== 0);
    checkDevice(device);
    if (HDP_FLUSH_CONTROLS.includes(attribute)) memory.setLong(result, 0);
    else memory.setInt(result, Number(attributesOf(runtime.session)[attribute] ?? fail("invalidValue")));
  }),
};
