import type { Context } from "../context.js";
import { changesCopyKind } from "./content.js";
import type { Graph, GraphNode } from "./graph.js";

/** `hipGraphExecUpdateResult`. */
export const UpdateResult = { success: 0, topologyChanged: 2, nodeTypeChanged: 3, parametersChanged: 5 } as const;

export interface Mismatch {
  readonly result: number;
  /** Of the new graph. */
  readonly node?: GraphNode;
}

/** As in HIP, nodes correspond by their places in the order of the graph. */
function pairsOf(old: Graph, fresh: Graph): [GraphNode, GraphNode][] {
  const nodes = fresh.ordered();
  return old.ordered().map((node, index) => [node, nodes[index]]);
}

export function mismatchOf(old: Graph, fresh: Graph): Mismatch | undefined {
  if (old.nodes.size !== fresh.nodes.size) return { result: UpdateResult.topologyChanged };
  for (const [{ content, dependencies }, node] of pairsOf(old, fresh)) {
    if (content.type !== node.content.type) return { result: UpdateResult.nodeTypeChanged, node };
    if (changesCopyKind(content, node.content)) return { result: UpdateResult.parametersChanged, node };
    if (dependencies.size !== node.dependencies.size) return { result: UpdateResult.topologyChanged, node };
    const inner =
      content.type === "child" && node.content.type === "child" && mismatchOf(content.graph, node.content.graph);
    if (inner) return inner;
  }
  return undefined;
}

/** Gives the nodes of a graph what those of a matching one do. */
export async function update(context: Context, old: Graph, fresh: Graph): Promise<void> {
  for (const [node, { content }] of pairsOf(old, fresh)) {
    if (node.content.type === "child" && content.type === "child")
      await update(context, node.content.graph, content.graph);
    else node.content = content;
  }
  const held = [...old.resources];
  for (const [resource, count] of fresh.resources) old.hold(resource, count);
  for (const [resource, count] of held) await old.release(context, resource, count);
}
