import { MAX_GROUP_SIZE } from "../../../api/limits.js";
import type { DeviceFunction } from "../../code/module.js";
import type { Context } from "../../context.js";
import { check, fail, HipError } from "../../status.js";
import { type Definitions, hipFunction, int, plainFunction, pointer, unsigned } from "../define.js";
import { type Layout, structOf } from "./layouts.js";
import { versionOf } from "./properties.js";
import { checkBankConfig, checkCacheConfig } from "./settings.js";

const Settable = { maxDynamicLds: 8, carveout: 9, last: 10 } as const;

/** What the program has set. HIP gives it back, but holds no launch to it. */
class DynamicLdsLimits {
  readonly byFunction = new WeakMap<DeviceFunction, number>();
}

const freeLdsOf = ({ module, kernel }: DeviceFunction): number =>
  module.object.target.ldsBytes - kernel.descriptor.ldsBytes;

/** The fields of `hipFuncAttributes`, in the order of `hipFunction_attribute`. */
function attributesOf({ runtime }: Context, deviceFunction: DeviceFunction) {
  const { descriptor, metadata } = deviceFunction.kernel;
  const { major, minor } = versionOf(runtime.session.target);
  return {
    maxThreadsPerBlock: metadata?.maxGroupSize ?? MAX_GROUP_SIZE,
    sharedSizeBytes: BigInt(descriptor.ldsBytes),
    constSizeBytes: 0n,
    localSizeBytes: BigInt(descriptor.scratchBytes),
    numRegs: metadata?.vgprCount ?? descriptor.vgprs,
    ptxVersion: 10 * major + minor,
    binaryVersion: 10 * major + minor,
    cacheModeCA: 0,
    maxDynamicSharedSizeBytes:
      runtime.part(DynamicLdsLimits).byFunction.get(deviceFunction) ?? freeLdsOf(deviceFunction),
    preferredShmemCarveout: 0,
  };
}

const LAYOUT: Layout<ReturnType<typeof attributesOf>> = {
  bytes: 56,
  offsets: {
    binaryVersion: 0,
    localSizeBytes: 16,
    maxDynamicSharedSizeBytes: 24,
    maxThreadsPerBlock: 28,
    numRegs: 32,
    ptxVersion: 40,
    sharedSizeBytes: 48,
  },
};

const functionAt = (context: Context, address: number): Promise<DeviceFunction> =>
  context.runtime.registry.functionAt(context, address);

const nameOf = ({ memory, thread }: Context, { kernel }: DeviceFunction): Promise<number> =>
  memory.constant(thread.host, kernel.name);

/** It gives a null pointer for what is no kernel. */
const getName = plainFunction([pointer], async (context, address) => {
  try {
    return await nameOf(context, await functionAt(context, address));
  } catch (error) {
    if (error instanceof HipError) return 0;
    throw error;
  }
});

export const FUNCTIONS: Definitions = {
  hipFuncGetAttributes: hipFunction([pointer, pointer], async (context, result, address) => {
    check(result !== 0);
    context.memory.setBytes(result, structOf(attributesOf(context, await functionAt(context, address)), LAYOUT));
  }),
  hipFuncGetAttribute: hipFunction([pointer, int, pointer], (context, result, attribute, handle) => {
    check(result !== 0);
    const values = Object.values(attributesOf(context, context.runtime.registry.functions.get(handle)));
    context.memory.setInt(result, Number(values[attribute] ?? fail("invalidValue")));
  }),
  hipFuncSetAttribute: hipFunction([pointer, unsigned, int], async (context, address, attribute, value) => {
    const deviceFunction = await functionAt(context, address);
    check(attribute <= Settable.last);
    if (attribute === Settable.carveout) check(value >= -1 && value <= 100);
    if (attribute === Settable.maxDynamicLds) {
      check(value >= 0 && value <= freeLdsOf(deviceFunction));
      context.runtime.part(DynamicLdsLimits).byFunction.set(deviceFunction, value);
    }
  }),
  hipFuncSetCacheConfig: hipFunction([pointer, unsigned], (_, address, config) => {
    check(address !== 0, "invalidDeviceFunction");
    checkCacheConfig(config);
  }),
  hipFuncSetSharedMemConfig: hipFunction([pointer, unsigned], (_, address, config) => {
    check(address !== 0, "invalidDeviceFunction");
    checkBankConfig(config);
  }),
  hipGetFuncBySymbol: hipFunction([pointer, pointer], async (context, result, address) => {
    check(result !== 0, "invalidDeviceFunction");
    context.memory.setLong(result, context.runtime.registry.functions.add(await functionAt(context, address)));
  }),
  hipKernelNameRef: getName,
  hipKernelNameRefByPtr: getName,
  hipKernelGetName: hipFunction([pointer, pointer], async (context, result, handle) =>
    context.memory.setLong(result, await nameOf(context, context.runtime.registry.functions.get(handle))),
  ),
};
