import { alignUp } from "../../../isa/code-object/byte-reader.js";
import type { Context } from "../../context.js";
import { check, fail } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, size, unsigned } from "../define.js";
import { TOTAL_MEMORY } from "./properties.js";

const Schedule = { spin: 1, yield: 2, blockingSync: 4, mask: 7 } as const;
/** With `hipDeviceMapHost` and `hipDeviceLmemResizeToMax`, which change nothing. */
const ALL_FLAGS = 0x1f;
const Limit = { stack: 0, printfFifo: 1, mallocHeap: 2 } as const;
/** `hipExtLimitScratchMin`, `Max` and `Current`, of HIP 7. */
const SCRATCH_LIMITS = [0x1000, 0x1001, 0x1002];
const LARGEST_STACK = 128 * 1024 - 16;
const STACK_ALIGNMENT = 16;
const PREFER_NONE = 0;
const PREFER_EQUAL = 3;
const FOUR_BYTE_BANKS = 1;
const EIGHT_BYTE_BANKS = 2;

/** What a program can set, and read back. */
export class DeviceSettings {
  flags: number = Schedule.spin;
  mallocHeapBytes = 8 << 20;
}

// AMD's GPUs have neither choice, so HIP only checks the values.
export const checkCacheConfig = (config: number): void => check(config <= PREFER_EQUAL);
export const checkBankConfig = (config: number): void => check(config <= EIGHT_BYTE_BANKS);

function refuseLimit(limit: number): never {
  return fail(limit === Limit.printfFifo || SCRATCH_LIMITS.includes(limit) ? "unsupportedLimit" : "invalidValue");
}

/** Frees all memory and streams. Modules stay loaded, and their variables keep their values. */
async function reset(context: Context): Promise<void> {
  const { runtime } = context;
  const { queue, blocks } = runtime;
  await queue.wait(context, queue.endOfAll);
  for (const stream of queue.streams.all) {
    queue.streams.delete(stream);
    (await stream.helper)?.dismiss();
  }
  for (const block of blocks.live)
    if (block.kind !== "image" && block.origin.name !== "__hipRegisterManagedVar") await blocks.free(context, block);
  runtime.part(DeviceSettings).flags = Schedule.spin;
  runtime.lastingError = undefined;
}

const getBankConfig = hipFunction([pointer], ({ memory }, result) => memory.setInt(result, FOUR_BYTE_BANKS));

export const SETTINGS: Definitions = {
  hipDeviceReset: hipFunction([], reset),
  hipGetDeviceFlags: hipFunction([pointer], ({ runtime, memory }, result) =>
    memory.setInt(result, runtime.part(DeviceSettings).flags),
  ),
  hipSetDeviceFlags: hipFunction([unsigned], ({ runtime }, flags) => {
    const schedule = flags & Schedule.mask;
    check(flags <= ALL_FLAGS && [0, Schedule.spin, Schedule.yield, Schedule.blockingSync].includes(schedule));
    runtime.part(DeviceSettings).flags = schedule;
  }),
  hipDeviceGetLimit: hipFunction([pointer, int], ({ runtime, memory }, result, limit) => {
    check(result !== 0);
    if (limit === Limit.stack) memory.setLong(result, runtime.stackBytes);
    else if (limit === Limit.mallocHeap) memory.setLong(result, runtime.part(DeviceSettings).mallocHeapBytes);
    else refuseLimit(limit);
  }),
  hipDeviceSetLimit: hipFunction([int, size], ({ runtime }, limit, bytes) => {
    if (limit === Limit.stack) {
      check(bytes <= LARGEST_STACK);
      runtime.stackBytes = alignUp(bytes, STACK_ALIGNMENT);
    } else if (limit === Limit.mallocHeap) {
      check(bytes < TOTAL_MEMORY);
      runtime.part(DeviceSettings).mallocHeapBytes = bytes;
    } else {
      refuseLimit(limit);
    }
  }),
  hipDeviceGetCacheConfig: hipFunction([pointer], ({ memory }, result) => memory.setInt(result, PREFER_NONE)),
  hipDeviceSetCacheConfig: hipFunction([unsigned], (_, config) => checkCacheConfig(config)),
  hipDeviceGetSharedMemConfig: getBankConfig,
  hipCtxGetSharedMemConfig: getBankConfig,
  hipDeviceSetSharedMemConfig: hipFunction([unsigned], (_, config) => checkBankConfig(config)),
};
