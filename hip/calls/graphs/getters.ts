import type { Triple } from "../../../emulator/state/dispatch.js";
import { alignUp } from "../../../isa/code-object/byte-reader.js";
import type { Context } from "../../context.js";
import type { ContentOf, NodeType } from "../../graphs/content.js";
import type { GraphNode } from "../../graphs/graph.js";
import { storeOf } from "../../graphs/store.js";
import type { Box } from "../../memory/boxes.js";
import { check } from "../../status.js";
import { Events } from "../../streams/event.js";
import { type Definition, type Definitions, hipFunction, pointer } from "../define.js";
import { isBeforeHip6, LocationType } from "../memory/enums.js";
import { Copy3D, End3D } from "../memory/pitched-copies.js";
import { PINNED_ALLOCATION, PoolProperties } from "../memory/pools.js";
import { AllocationNode, HostNode, KernelNode, NODE_TYPES, SetNode } from "./layouts.js";

/** The function that writes what a node of one type does. */
function getter<Type extends NodeType>(
  type: Type,
  write: (context: Context, result: number, content: ContentOf<Type>, node: GraphNode) => unknown,
): Definition {
  return hipFunction([pointer, pointer], (context, handle, result) => {
    const node = storeOf(context).nodes.get(handle);
    check(node.content.type === type && result !== 0);
    return write(context, result, node.content as ContentOf<Type>, node);
  });
}

function setLongs({ memory }: Context, address: number, values: readonly number[]): void {
  for (const [index, value] of values.entries()) memory.setLong(address + 8 * index, value);
}

/** The program gets pointers to a copy of the arguments, which belongs to the node. */
const getKernel = getter("kernel", async (context, result, { work }, node) => {
  const { runtime, memory } = context;
  const { grid, dynamicLds, argumentBytes } = work.configuration;
  const { parameters } = work.deviceFunction;
  const listOffset = alignUp(argumentBytes.length, 8);
  const room = await storeOf(context).loans.roomFor(context, node, listOffset + 8 * parameters.length);
  const pointers = parameters.map(({ offset }) => room + offset);
  const setTriple = (offset: number, triple: Triple): void =>
    memory.setBytes(result + offset, new Uint8Array(Uint32Array.from(triple).buffer));
  memory.setBytes(room, argumentBytes);
  setLongs(context, room + listOffset, pointers);
  setTriple(KernelNode.groupSize, grid.groupSize);
  setTriple(KernelNode.groups, grid.groups);
  memory.setLong(result + KernelNode.extra, 0);
  memory.setLong(result + KernelNode.function, runtime.registry.addressOf(work.deviceFunction));
  memory.setLong(result + KernelNode.pointers, room + listOffset);
  memory.setInt(result + KernelNode.dynamicLds, dynamicLds);
});

const getCopy = getter("copy", (context, result, { work, parameters }) => {
  context.memory.setBytes(result, parameters ?? new Uint8Array(Copy3D.bytes));
  if (parameters) return;
  const [width, height] = work.shape;
  const setEnd = (end: number, { address, pitch, slicePitch }: Box): void =>
    setLongs(context, result + end + End3D.pointer, [
      address,
      pitch || width,
      width,
      pitch ? slicePitch / pitch : height,
    ]);
  const [to, from] = work.ends;
  setEnd(Copy3D.to, to.box);
  setEnd(Copy3D.from, from.box);
  setLongs(context, result + Copy3D.extent, work.shape);
  context.memory.setInt(result + Copy3D.kind, work.kind);
});

const getSet = getter("set", ({ memory }, result, { work: { to, shape, pattern } }) => {
  memory.setBytes(result, new Uint8Array(SetNode.bytes));
  memory.setLong(result + SetNode.address, to.address);
  memory.setInt(result + SetNode.elementBytes, pattern.length);
  memory.setLong(result + SetNode.height, shape[1]);
  memory.setLong(result + SetNode.pitch, to.pitch);
  memory.setBytes(result + SetNode.value, pattern);
  memory.setLong(result + SetNode.width, Math.floor(shape[0] / pattern.length));
});

const getAllocation = getter("allocation", ({ memory }, result, { work: { block } }) => {
  memory.setBytes(result, new Uint8Array(AllocationNode.bytes));
  memory.setInt(result + AllocationNode.pool + PoolProperties.allocationType, PINNED_ALLOCATION);
  memory.setInt(result + AllocationNode.pool + PoolProperties.location, LocationType.device);
  memory.setLong(result + AllocationNode.size, block.region.size);
  memory.setLong(result + AllocationNode.address, block.region.address);
});

const getEvent = (type: "eventRecord" | "eventWait"): Definition =>
  getter(type, ({ runtime, memory }, result, { event }) => memory.setLong(result, runtime.part(Events).add(event)));

export const GETTERS: Definitions = {
  hipGraphNodeGetType: hipFunction([pointer, pointer], (context, handle, result) => {
    const type = NODE_TYPES[storeOf(context).nodes.get(handle).content.type];
    context.memory.setInt(result, isBeforeHip6(context) && type <= NODE_TYPES.eventRecord ? type + 1 : type);
  }),
  hipGraphKernelNodeGetParams: getKernel,
  hipGraphMemcpyNodeGetParams: getCopy,
  hipGraphMemsetNodeGetParams: getSet,
  hipGraphHostNodeGetParams: getter("host", ({ memory }, result, { work }) => {
    memory.setLong(result + HostNode.function, work.address);
    memory.setLong(result + HostNode.data, work.args[work.args.length - 1]);
  }),
  hipGraphMemAllocNodeGetParams: getAllocation,
  hipGraphMemFreeNodeGetParams: getter("free", ({ memory }, result, { work }) => memory.setLong(result, work.address)),
  hipGraphChildGraphNodeGetGraph: getter("child", (context, result, { graph }) =>
    context.memory.setLong(result, storeOf(context).graphs.add(graph)),
  ),
  hipGraphEventRecordNodeGetEvent: getEvent("eventRecord"),
  hipGraphEventWaitNodeGetEvent: getEvent("eventWait"),
};
