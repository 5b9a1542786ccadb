import { unsupported } from "../../../isa/errors.js";
import type { Context } from "../../context.js";
import type { GraphNode } from "../../graphs/graph.js";
import { storeOf } from "../../graphs/store.js";
import { check, fail } from "../../status.js";
import { type Definitions, hipFunction, int, pointer } from "../define.js";

const Attribute = { accessPolicyWindow: 1, cooperative: 2, priority: 8 } as const;
const BYTES: Readonly<Record<number, number | undefined>> = {
  [Attribute.accessPolicyWindow]: 32,
  [Attribute.cooperative]: 4,
  [Attribute.priority]: 4,
};

const bytesOf = (attribute: number): number => BYTES[attribute] ?? fail("invalidValue");

function kernelNode(context: Context, handle: number): GraphNode {
  const node = storeOf(context).nodes.get(handle);
  check(node.content.type === "kernel");
  return node;
}

export const KERNEL_ATTRIBUTES: Definitions = {
  hipGraphKernelNodeSetAttribute: hipFunction([pointer, int, pointer], (context, node, attribute, value) => {
    const { attributes } = kernelNode(context, node);
    if (attribute === Attribute.cooperative && context.memory.int(value) !== 0)
      throw unsupported(`the program calls ${context.call.name} to make a node cooperative, which is not implemented`);
    attributes.set(attribute, context.memory.bytes(value, bytesOf(attribute)));
  }),
  hipGraphKernelNodeGetAttribute: hipFunction([pointer, int, pointer], (context, node, attribute, result) =>
    context.memory.setBytes(
      result,
      kernelNode(context, node).attributes.get(attribute) ?? new Uint8Array(bytesOf(attribute)),
    ),
  ),
  hipGraphKernelNodeCopyAttributes: hipFunction([pointer, pointer], (context, from, to) => {
    kernelNode(context, to).attributes = new Map(kernelNode(context, from).attributes);
  }),
};
