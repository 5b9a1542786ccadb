import { unsupported } from "../../../isa/errors.js";
import { planLaunch, workItemsOf } from "../../code/planning.js";
import { type Context, originOf } from "../../context.js";
import type { Content } from "../../graphs/content.js";
import { storeOf } from "../../graphs/store.js";
import { longAt } from "../../host-memory.js";
import type { Copy } from "../../memory/copies.js";
import { GraphAllocation } from "../../memory/ordered.js";
import { check, fail } from "../../status.js";
import { Callback } from "../../streams/callback.js";
import { Events, markerOf } from "../../streams/event.js";
import { tripleAt } from "../define.js";
import { CopyKind } from "../memory/enums.js";
import { Copy3D, copy3D, driverCopy3D } from "../memory/pitched-copies.js";
import { checkPoolProperties, releaseOf } from "../memory/pools.js";
import { fillIn } from "../memory/sets.js";
import { checkTransfer } from "../memory/submission.js";
import { AllocationNode, AnyNode, HostNode, KernelNode, NODE_TYPES, SetNode } from "./layouts.js";

// From the parameters of each type of node to its content. Nothing of the program's structs is needed afterwards.

export async function kernelAt(context: Context, address: number): Promise<Content> {
  const view = context.memory.view(address, KernelNode.bytes);
  const groupSize = tripleAt(view, KernelNode.groupSize);
  const callee = longAt(view, KernelNode.function);
  check(callee !== 0);
  const work = planLaunch(context, await context.runtime.registry.functionAt(context, callee), {
    workItems: workItemsOf(tripleAt(view, KernelNode.groups), groupSize),
    groupSize,
    dynamicLds: view.getUint32(KernelNode.dynamicLds, true),
    pointers: longAt(view, KernelNode.pointers),
    extra: longAt(view, KernelNode.extra),
  });
  return { type: "kernel", work };
}

async function copyContent(context: Context, work: Copy, parameters?: Uint8Array): Promise<Content> {
  await checkTransfer(context, work, true);
  return { type: "copy", work, parameters };
}

/** Unlike a call, a node with one end in pageable memory needs the right kind. */
export function linearCopyContent(context: Context, work: Copy): Promise<Content> {
  const [to, from] = work.ends.map(({ place }) => place !== undefined);
  const rightKind = to ? CopyKind.hostToDevice : CopyKind.deviceToHost;
  check(!work.shape.includes(0) && (to === from || work.kind === rightKind || work.kind === CopyKind.default));
  return copyContent(context, work);
}

export const copyAt = (context: Context, address: number): Promise<Content> =>
  copyContent(context, copy3D(context, address), context.memory.bytes(address, Copy3D.bytes));

export const driverCopyAt = (context: Context, address: number): Promise<Content> =>
  copyContent(context, driverCopy3D(context, address));

export async function setAt(context: Context, address: number): Promise<Content> {
  const view = context.memory.view(address, SetNode.bytes);
  const elementBytes = view.getUint32(SetNode.elementBytes, true);
  const [width, height] = [longAt(view, SetNode.width) * elementBytes, longAt(view, SetNode.height)];
  const pitch = longAt(view, SetNode.pitch);
  check([1, 2, 4].includes(elementBytes) && width > 0 && height > 0 && (height === 1 || pitch >= width));
  // One row needs no pitch.
  const layout = { address: longAt(view, SetNode.address), pitch: Math.max(pitch, width), height };
  const work = fillIn(context, layout, [width, height, 1], view.getInt32(SetNode.value, true), elementBytes);
  await checkTransfer(context, work, true);
  return { type: "set", work };
}

export function hostAt(context: Context, address: number): Content {
  const { runtime, memory } = context;
  const callee = memory.long(address + HostNode.function);
  check(callee !== 0);
  return {
    type: "host",
    work: new Callback(runtime, originOf(context), callee, [memory.long(address + HostNode.data)]),
  };
}

/** It gives the block's address in the struct. */
export async function allocationAt(context: Context, address: number): Promise<Content> {
  const { memory } = context;
  const bytes = memory.long(address + AllocationNode.size);
  memory.setLong(address + AllocationNode.address, 0);
  check(bytes > 0);
  checkPoolProperties(context, address + AllocationNode.pool);
  const work = await GraphAllocation.reserve(context, bytes);
  memory.setLong(address + AllocationNode.address, work.block.region.address);
  return { type: "allocation", work };
}

/** Only what a graph allocates can have a node that frees it. */
export async function freeOf(context: Context, address: number): Promise<Content> {
  check(context.runtime.blocks.placeOf(address)?.block.reservation);
  return { type: "free", work: await releaseOf(context, address) };
}

export const emptyContent = (context: Context): Content => ({ type: "empty", work: markerOf(originOf(context)) });

export const childOf = (context: Context, handle: number): Content => ({
  type: "child",
  graph: storeOf(context).graphs.get(handle).clone(),
});

function eventContent(context: Context, type: "eventRecord" | "eventWait", handle: number): Content {
  const event = context.runtime.part(Events).find(handle) ?? fail("invalidValue");
  return { type, event, work: markerOf(originOf(context)) };
}

export const recordOf = (context: Context, event: number): Content => eventContent(context, "eventRecord", event);
export const waitOf = (context: Context, event: number): Content => eventContent(context, "eventWait", event);

/** For a `hipGraphNodeParams`. */
export function anyAt(context: Context, address: number): Content | Promise<Content> {
  const { memory, call } = context;
  const type = memory.int(address + AnyNode.type);
  const parameters = address + AnyNode.parameters;
  switch (type) {
    case NODE_TYPES.kernel:
      return kernelAt(context, parameters);
    case NODE_TYPES.copy:
      return copyAt(context, address + AnyNode.copyParameters);
    case NODE_TYPES.set:
      return setAt(context, parameters);
    case NODE_TYPES.host:
      return hostAt(context, parameters);
    case NODE_TYPES.child:
      return childOf(context, memory.long(parameters));
    case NODE_TYPES.empty:
      return emptyContent(context);
    case NODE_TYPES.eventWait:
      return waitOf(context, memory.long(parameters));
    case NODE_TYPES.eventRecord:
      return recordOf(context, memory.long(parameters));
    case NODE_TYPES.allocation:
      return allocationAt(context, parameters);
    case NODE_TYPES.free:
      return freeOf(context, memory.long(parameters));
    case NODE_TYPES.streamOperation:
      throw unsupported(`the program calls ${call.name} for a batch of memory operations, which is not implemented`);
    default:
      return fail("invalidValue");
  }
}
