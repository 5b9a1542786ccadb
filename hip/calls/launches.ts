import type { Triple } from "../../emulator/state/dispatch.js";
import type { DeviceFunction } from "../code/module.js";
import { type LaunchRequest, planLaunch, workItemsOf } from "../code/planning.js";
import type { Context } from "../context.js";
import { check } from "../status.js";
import { Events } from "../streams/event.js";
import { type Definitions, dim3, hipFunction, pointer, size, threeUnsigned, unsigned } from "./define.js";
import { streamOf } from "./streams.js";

/** `events` are the handles of those to record before and after it, or 0. */
export async function launch(
  context: Context,
  deviceFunction: DeviceFunction,
  request: LaunchRequest,
  handle: number,
  events: readonly number[] = [],
): Promise<void> {
  const { runtime } = context;
  const stream = runtime.queue.streamOf(context, handle);
  const work = planLaunch(context, deviceFunction, request);
  const [start, stop] = events.map((event) => (event === 0 ? undefined : runtime.part(Events).get(event)));
  await start?.record(context, stream);
  await runtime.queue.submit(context, stream, work);
  await stop?.record(context, stream);
}

async function launchByAddress(
  context: Context,
  address: number,
  groups: Triple,
  groupSize: Triple,
  pointers: number,
  dynamicLds: number,
  stream: number,
  ...events: number[]
): Promise<void> {
  const request = { workItems: workItemsOf(groups, groupSize), groupSize, dynamicLds, pointers, extra: 0 };
  await launch(context, await context.runtime.registry.functionAt(context, address), request, stream, events);
}

function cooperativeRequest(groups: Triple, groupSize: Triple, dynamicLds: number, pointers: number): LaunchRequest {
  return { workItems: workItemsOf(groups, groupSize), groupSize, dynamicLds, pointers, extra: 0, cooperation: "grid" };
}

const launchWorkItems = hipFunction(
  [pointer, threeUnsigned, threeUnsigned, size, pointer, pointer, pointer, pointer, pointer],
  (context, handle, workItems, groupSize, dynamicLds, stream, pointers, extra, ...events) => {
    const request = { workItems, groupSize, dynamicLds, pointers, extra };
    return launch(context, context.runtime.registry.functions.get(handle), request, stream, events);
  },
);

export const LAUNCHES: Definitions = {
  hipLaunchKernel: hipFunction([pointer, dim3, dim3, pointer, size, pointer], launchByAddress),
  hipExtLaunchKernel: hipFunction([pointer, dim3, dim3, pointer, size, pointer, pointer, pointer], launchByAddress),
  hipModuleLaunchKernel: hipFunction(
    [pointer, threeUnsigned, threeUnsigned, unsigned, pointer, pointer, pointer],
    (context, handle, groups, groupSize, dynamicLds, stream, pointers, extra) => {
      const request = { workItems: workItemsOf(groups, groupSize), groupSize, dynamicLds, pointers, extra };
      return launch(context, context.runtime.registry.functions.get(handle), request, stream);
    },
  ),
  hipLaunchCooperativeKernel: hipFunction(
    [pointer, dim3, dim3, pointer, unsigned, pointer],
    async (context, address, groups, groupSize, pointers, dynamicLds, stream) => {
      const { registry, session } = context.runtime;
      streamOf(context, stream);
      const deviceFunction = await registry.functionAt(context, address);
      check(dynamicLds <= session.target.ldsBytes, "cooperativeLaunchTooLarge");
      await launch(context, deviceFunction, cooperativeRequest(groups, groupSize, dynamicLds, pointers), stream);
    },
  ),
  hipModuleLaunchCooperativeKernel: hipFunction(
    [pointer, threeUnsigned, threeUnsigned, unsigned, pointer, pointer],
    (context, handle, groups, groupSize, dynamicLds, stream, pointers) => {
      const request = cooperativeRequest(groups, groupSize, dynamicLds, pointers);
      return launch(context, context.runtime.registry.functions.get(handle), request, stream);
    },
  ),
  hipExtModuleLaunchKernel: launchWorkItems,
  hipHccModuleLaunchKernel: launchWorkItems,
  _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j: launchWorkItems,
  _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_: launchWorkItems,
};
