import type { Context } from "../../context.js";
import { type Content, changesCopyKind } from "../../graphs/content.js";
import type { GraphNode } from "../../graphs/graph.js";
import { storeOf } from "../../graphs/store.js";
import { mismatchOf, update } from "../../graphs/update.js";
import type { Copy } from "../../memory/copies.js";
import { check } from "../../status.js";
import {
  type Definition,
  type Definitions,
  hipFunction,
  type Parameter,
  type Plan,
  planned,
  pointer,
  size,
} from "../define.js";
import { LINEAR_COPY } from "../memory/copies.js";
import { COPY_FROM_SYMBOL, COPY_TO_SYMBOL } from "../memory/symbols.js";
import * as contents from "./contents.js";
import { nodeOfInstance } from "./instances.js";
import { nodesAt } from "./lists.js";

// Most types of node have three functions that end in the same parameters: to add one, to change it, and to change it in an
// instance.

type NodeParameters = Parameter<Plan<Content>>;

const adder = (parameters: NodeParameters): Definition =>
  hipFunction([pointer, pointer, pointer, size, parameters], async (context, result, handle, list, count, plan) => {
    const { graphs, nodes } = storeOf(context);
    const graph = graphs.get(handle);
    const dependencies = new Set(nodesAt(context, graph, list, count));
    check(result !== 0 && dependencies.size === count);
    context.memory.setLong(result, nodes.add(graph.add(await plan(context), dependencies)));
  });

async function newContentFor(context: Context, node: GraphNode, plan: Plan<Content>): Promise<Content> {
  check(!node.usesGraphMemory, "notSupported");
  const content = await plan(context);
  if (content.type !== node.content.type) await storeOf(context).discard(context, content);
  check(content.type === node.content.type);
  return content;
}

const setter = (parameters: NodeParameters): Definition =>
  hipFunction([pointer, parameters], async (context, handle, plan) => {
    const node = storeOf(context).nodes.get(handle);
    const old = node.content;
    node.content = await newContentFor(context, node, plan);
    await storeOf(context).discard(context, old);
  });

const instanceSetter = (parameters: NodeParameters): Definition =>
  hipFunction([pointer, pointer, parameters], async (context, instance, handle, plan) => {
    const node = nodeOfInstance(context, instance, handle);
    const [old, content] = [node.content, await newContentFor(context, node, plan)];
    check(!changesCopyKind(old, content));
    if (old.type !== "child" || content.type !== "child") {
      node.content = content;
      return;
    }
    const matches = !mismatchOf(old.graph, content.graph);
    if (matches) await update(context, old.graph, content.graph);
    await storeOf(context).discard(context, content);
    check(matches, "unknown");
  });

const linear = (parameters: Parameter<Plan<Copy>>): NodeParameters =>
  planned([parameters], async (context, plan) => contents.linearCopyContent(context, await plan(context)));

const KERNEL = planned([pointer], contents.kernelAt);
const COPY = planned([pointer], contents.copyAt);
const DRIVER_COPY = planned([pointer], contents.driverCopyAt);
const SET = planned([pointer], contents.setAt);
const HOST = planned([pointer], contents.hostAt);
const CHILD = planned([pointer], contents.childOf);
const RECORD = planned([pointer], contents.recordOf);
const WAIT = planned([pointer], contents.waitOf);
const FREE = planned([pointer], contents.freeOf);
const ANY = planned([pointer], contents.anyAt);

export const NODES: Definitions = {
  hipGraphAddKernelNode: adder(KERNEL),
  hipGraphKernelNodeSetParams: setter(KERNEL),
  hipGraphExecKernelNodeSetParams: instanceSetter(KERNEL),
  hipGraphAddMemcpyNode: adder(COPY),
  hipGraphMemcpyNodeSetParams: setter(COPY),
  hipGraphExecMemcpyNodeSetParams: instanceSetter(COPY),
  hipGraphAddMemcpyNode1D: adder(linear(LINEAR_COPY)),
  hipGraphMemcpyNodeSetParams1D: setter(linear(LINEAR_COPY)),
  hipGraphExecMemcpyNodeSetParams1D: instanceSetter(linear(LINEAR_COPY)),
  hipGraphAddMemcpyNodeToSymbol: adder(linear(COPY_TO_SYMBOL)),
  hipGraphMemcpyNodeSetParamsToSymbol: setter(linear(COPY_TO_SYMBOL)),
  hipGraphExecMemcpyNodeSetParamsToSymbol: instanceSetter(linear(COPY_TO_SYMBOL)),
  hipGraphAddMemcpyNodeFromSymbol: adder(linear(COPY_FROM_SYMBOL)),
  hipGraphMemcpyNodeSetParamsFromSymbol: setter(linear(COPY_FROM_SYMBOL)),
  hipGraphExecMemcpyNodeSetParamsFromSymbol: instanceSetter(linear(COPY_FROM_SYMBOL)),
  hipDrvGraphAddMemcpyNode: adder(DRIVER_COPY),
  hipDrvGraphMemcpyNodeSetParams: setter(DRIVER_COPY),
  hipDrvGraphExecMemcpyNodeSetParams: instanceSetter(DRIVER_COPY),
  hipGraphAddMemsetNode: adder(SET),
  hipGraphMemsetNodeSetParams: setter(SET),
  hipGraphExecMemsetNodeSetParams: instanceSetter(SET),
  hipGraphAddHostNode: adder(HOST),
  hipGraphHostNodeSetParams: setter(HOST),
  hipGraphExecHostNodeSetParams: instanceSetter(HOST),
  hipGraphAddEventRecordNode: adder(RECORD),
  hipGraphEventRecordNodeSetEvent: setter(RECORD),
  hipGraphExecEventRecordNodeSetEvent: instanceSetter(RECORD),
  hipGraphAddEventWaitNode: adder(WAIT),
  hipGraphEventWaitNodeSetEvent: setter(WAIT),
  hipGraphExecEventWaitNodeSetEvent: instanceSetter(WAIT),
  hipGraphAddNode: adder(ANY),
  hipGraphNodeSetParams: setter(ANY),
  hipGraphExecNodeSetParams: instanceSetter(ANY),
  hipGraphAddChildGraphNode: adder(CHILD),
  hipGraphExecChildGraphNodeSetParams: instanceSetter(CHILD),
  hipGraphAddEmptyNode: adder(planned([], contents.emptyContent)),
  hipGraphAddMemAllocNode: adder(planned([pointer], contents.allocationAt)),
  hipGraphAddMemFreeNode: adder(FREE),
  hipDrvGraphAddMemFreeNode: adder(FREE),
};
