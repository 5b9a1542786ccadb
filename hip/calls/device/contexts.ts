import type { Context, ThreadState } from "../../context.js";
import { Handles } from "../../handles.js";
import type { Runtime } from "../../runtime.js";
import { check, fail } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, unsigned } from "../define.js";
import { checkDevice } from "./devices.js";
import { checkCacheConfig, DeviceSettings } from "./settings.js";

/** In HIP a context is only another name of its device. So a thread's stack of them is just a depth. */
class Contexts {
  readonly handle: number;
  private readonly depths = new WeakMap<ThreadState, number>();

  constructor(runtime: Runtime) {
    this.handle = new Handles<Runtime>("invalidContext").add(runtime);
  }

  push(thread: ThreadState): void {
    this.depths.set(thread, (this.depths.get(thread) ?? 0) + 1);
  }

  /** Tells whether there was one. */
  pop(thread: ThreadState): boolean {
    const depth = this.depths.get(thread) ?? 0;
    this.depths.set(thread, Math.max(depth - 1, 0));
    return depth > 0;
  }
}

const contextsOf = ({ runtime }: Context): Contexts => runtime.part(Contexts);
const giveHandle = (context: Context, result: number): void =>
  context.memory.setLong(result, contextsOf(context).handle);

function push(context: Context, handle: number): void {
  check(handle === contextsOf(context).handle, "invalidContext");
  contextsOf(context).push(context.thread);
}

/** HIP itself gives this. */
const notSupported = hipFunction([], () => fail("notSupported"));
/** HIP itself does nothing. */
const noEffect = hipFunction([], () => {});

export const CONTEXTS: Definitions = {
  hipCtxCreate: hipFunction([pointer, unsigned, int], (context, result, flags, device) => {
    check(device === 0);
    giveHandle(context, result);
    context.runtime.part(DeviceSettings).flags = flags;
    contextsOf(context).push(context.thread);
  }),
  hipCtxDestroy: hipFunction([pointer], (context, handle) => {
    check(handle === contextsOf(context).handle);
    contextsOf(context).pop(context.thread);
  }),
  hipCtxPushCurrent: hipFunction([pointer], push),
  hipCtxPopCurrent: hipFunction([pointer], (context, result) => {
    check(contextsOf(context).pop(context.thread), "invalidContext");
    if (result) giveHandle(context, result);
  }),
  hipCtxSetCurrent: hipFunction([pointer], (context, handle) => {
    contextsOf(context).pop(context.thread);
    if (handle) push(context, handle);
  }),
  hipCtxGetCurrent: hipFunction([pointer], giveHandle),
  hipCtxGetDevice: hipFunction([pointer], ({ memory }, result) => memory.setInt(result, 0)),
  hipCtxSetCacheConfig: hipFunction([unsigned], (_, config) => {
    checkCacheConfig(config);
    fail("notSupported");
  }),
  hipCtxGetApiVersion: notSupported,
  hipCtxGetCacheConfig: notSupported,
  hipCtxGetFlags: notSupported,
  hipCtxSetSharedMemConfig: notSupported,
  hipCtxSynchronize: notSupported,
  hipCtxEnablePeerAccess: noEffect,
  hipCtxDisablePeerAccess: noEffect,

  hipDevicePrimaryCtxRetain: hipFunction([pointer, int], (context, result, device) => {
    checkDevice(device);
    giveHandle(context, result);
  }),
  hipDevicePrimaryCtxRelease: hipFunction([int], (_, device) => checkDevice(device)),
  hipDevicePrimaryCtxReset: noEffect,
  hipDevicePrimaryCtxGetState: hipFunction([int, pointer, pointer], ({ runtime, memory }, device, flags, isActive) => {
    checkDevice(device);
    if (flags) memory.setInt(flags, 0);
    if (isActive)
      memory.setInt(isActive, Number(runtime.blocks.bytesInUse > 0 || runtime.queue.streams.all.length > 0));
  }),
  hipDevicePrimaryCtxSetFlags: hipFunction([int], (_, device) => {
    checkDevice(device);
    fail("contextAlreadyInUse");
  }),

  hipProfilerStart: notSupported,
  hipProfilerStop: notSupported,
};
