import { unsupported } from "../../../isa/errors.js";
import type { Context } from "../../context.js";
import type { GraphNode } from "../../graphs/graph.js";
import { storeOf } from "../../graphs/store.js";
import { mismatchOf, UpdateResult, update } from "../../graphs/update.js";
import { check, fail } from "../../status.js";
import { type Definitions, hipFunction, pointer, size, unsigned } from "../define.js";
import { streamOf } from "../streams.js";

const Flags = { none: 0, autoFree: 1, upload: 2, deviceLaunch: 4, nodePriority: 8 } as const;
/** `hipGraphInstantiateParams`. */
const Instantiation = { errorNode: 0, flags: 8, hasFailed: 16 } as const;

/** The instance's own copy of a node of the graph that it was made from. */
export function nodeOfInstance(context: Context, instance: number, node: number): GraphNode {
  const { instances, nodes } = storeOf(context);
  return instances.get(instance).graph.clones.get(nodes.get(node)) ?? fail("invalidValue");
}

function switchableNode(context: Context, instance: number, handle: number): GraphNode {
  const node = nodeOfInstance(context, instance, handle);
  check(["kernel", "copy", "set"].includes(node.content.type));
  return node;
}

function instantiate(context: Context, result: number, handle: number, flags: number = Flags.none): void {
  const store = storeOf(context);
  const graph = store.graphs.get(handle);
  check(result !== 0 && Object.values<number>(Flags).includes(flags));
  check(!(graph.hasInstance && graph.usesGraphMemory), "notSupported");
  context.memory.setLong(result, store.instantiate(graph, flags));
}

async function updateFrom(
  context: Context,
  instance: number,
  graph: number,
  node: number,
  result: number,
): Promise<void> {
  const { instances, graphs, nodes } = storeOf(context);
  const [old, fresh] = [instances.get(instance).graph, graphs.get(graph)];
  const mismatch = mismatchOf(old, fresh);
  context.memory.setLong(node, mismatch?.node ? nodes.add(mismatch.node) : 0);
  context.memory.setInt(result, mismatch?.result ?? UpdateResult.success);
  check(!mismatch, "graphExecUpdateFailure");
  await update(context, old, fresh);
}

export const INSTANCES: Definitions = {
  hipGraphInstantiate: hipFunction([pointer, pointer], instantiate),
  hipGraphInstantiateWithFlags: hipFunction([pointer, pointer, size], (context, result, graph, flags) => {
    check(flags !== Flags.upload && flags !== Flags.deviceLaunch);
    instantiate(context, result, graph, flags);
  }),
  hipGraphInstantiateWithParams: hipFunction([pointer, pointer, pointer], (context, result, graph, parameters) => {
    const { memory } = context;
    memory.setLong(parameters + Instantiation.errorNode, 0);
    memory.setInt(parameters + Instantiation.hasFailed, 1);
    instantiate(context, result, graph, memory.long(parameters + Instantiation.flags));
    memory.setInt(parameters + Instantiation.hasFailed, 0);
  }),
  hipGraphExecGetFlags: hipFunction([pointer, pointer], (context, instance, result) =>
    context.memory.setLong(result, storeOf(context).instances.get(instance).flags),
  ),
  hipGraphExecDestroy: hipFunction([pointer], (context, handle) => {
    const store = storeOf(context);
    const instance = store.instances.get(handle);
    store.instances.delete(instance);
    void instance.dismissHelpers();
    return store.destroy(context, instance.graph);
  }),
  hipGraphLaunch: hipFunction([pointer, pointer], (context, instance, handle) => {
    const stream = streamOf(context, handle);
    if (stream.capture)
      throw unsupported("the program calls hipGraphLaunch during a capture, which is not implemented");
    return storeOf(context).instances.get(instance).launch(context, stream);
  }),
  // HIP only checks the arguments.
  hipGraphUpload: hipFunction([pointer, pointer], (context, instance, stream) => {
    storeOf(context).instances.get(instance);
    streamOf(context, stream);
  }),
  hipGraphExecUpdate: hipFunction([pointer, pointer, pointer, pointer], updateFrom),
  hipGraphNodeSetEnabled: hipFunction([pointer, pointer, unsigned], (context, instance, node, isEnabled) => {
    switchableNode(context, instance, node).isEnabled = isEnabled !== 0;
  }),
  hipGraphNodeGetEnabled: hipFunction([pointer, pointer, pointer], (context, instance, node, result) =>
    context.memory.setInt(result, Number(switchableNode(context, instance, node).isEnabled)),
  ),
};
