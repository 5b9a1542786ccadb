import type { Context } from "../../context.js";
import type { Graph, GraphNode } from "../../graphs/graph.js";
import { storeOf } from "../../graphs/store.js";
import { check } from "../../status.js";

/** The program's list of nodes, which must be of one graph. */
export function nodesAt(context: Context, graph: Graph, address: number, count: number): GraphNode[] {
  const nodes: GraphNode[] = [];
  for (let index = 0; index < count; index++)
    nodes.push(storeOf(context).nodes.get(context.memory.long(address + 8 * index)));
  check(nodes.every((node) => node.graph === graph));
  return nodes;
}

/** Fills the room that is left with null handles. */
export function writeNodes(context: Context, address: number, room: number, nodes: readonly GraphNode[]): void {
  for (let index = 0; index < room; index++)
    context.memory.setLong(address + 8 * index, index < nodes.length ? storeOf(context).nodes.add(nodes[index]) : 0);
}

/** With no list, the program asks for the count. Otherwise `count` points to the room that the list has. */
export function giveNodes(context: Context, list: number, count: number, nodes: readonly GraphNode[]): void {
  const room = list === 0 ? nodes.length : context.memory.long(count);
  if (list !== 0) writeNodes(context, list, room, nodes);
  context.memory.setLong(count, Math.min(room, nodes.length));
}
