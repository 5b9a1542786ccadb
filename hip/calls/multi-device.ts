import type { Cooperation } from "../../emulator/state/dispatch.js";
import { workItemsOf } from "../code/planning.js";
import { longAt } from "../host-memory.js";
import { check } from "../status.js";
import { type Definition, type Definitions, hipFunction, pointer, tripleAt, unsigned } from "./define.js";
import { launch } from "./launches.js";

// Launches on a list of devices, which here has one entry.

/** `hipLaunchParams` and `hipFunctionLaunchParams` start alike. */
const Entry = { kernel: 0, groups: 8, groupSize: 20, bytes: 56 } as const;

type RestOfEntry = (entry: DataView) => { pointers: number; dynamicLds: number; stream: number };

const ofLaunchParams: RestOfEntry = (entry) => ({
  pointers: longAt(entry, 32),
  dynamicLds: longAt(entry, 40),
  stream: longAt(entry, 48),
});
const ofFunctionLaunchParams: RestOfEntry = (entry) => ({
  dynamicLds: entry.getUint32(32, true),
  stream: longAt(entry, 40),
  pointers: longAt(entry, 48),
});

const NO_WAIT_BEFORE = 1;
const NO_WAIT_AFTER = 2;

const launchOnDevices = (restOf: RestOfEntry, cooperation?: Cooperation): Definition =>
  hipFunction([pointer, unsigned, unsigned], async (context, list, devices, flags) => {
    const { runtime, memory } = context;
    check(devices === 1 && flags <= NO_WAIT_BEFORE + NO_WAIT_AFTER);
    const entry = memory.view(list, Entry.bytes);
    const { stream, ...rest } = restOf(entry);
    const deviceFunction = await runtime.registry.functionAt(context, longAt(entry, Entry.kernel));
    check(stream !== 0, "invalidHandle");
    const groupSize = tripleAt(entry, Entry.groupSize);
    const workItems = workItemsOf(tripleAt(entry, Entry.groups), groupSize);
    const finish = (): Promise<void> =>
      runtime.wait(context, runtime.queue.endOf(runtime.queue.streamOf(context, stream)));

    if (!(flags & NO_WAIT_BEFORE)) await finish();
    await launch(context, deviceFunction, { workItems, groupSize, ...rest, extra: 0, cooperation }, stream);
    if (!(flags & NO_WAIT_AFTER)) await finish();
  });

export const MULTI_DEVICE_LAUNCHES: Definitions = {
  hipLaunchCooperativeKernelMultiDevice: launchOnDevices(ofLaunchParams, "multi-grid"),
  hipModuleLaunchCooperativeKernelMultiDevice: launchOnDevices(ofFunctionLaunchParams, "multi-grid"),
  hipExtLaunchMultiKernelMultiDevice: launchOnDevices(ofLaunchParams),
};
