import type { Context } from "../../context.js";
import { Graph, type GraphNode } from "../../graphs/graph.js";
import { storeOf } from "../../graphs/store.js";
import { check, fail } from "../../status.js";
import { type Definition, type Definitions, hipFunction, pointer, size, unsigned } from "../define.js";
import { giveNodes, nodesAt } from "./lists.js";

const ofGraph = (pick: (graph: Graph) => GraphNode[]): Definition =>
  hipFunction([pointer, pointer, pointer], (context, graph, list, count) =>
    giveNodes(context, list, count, pick(storeOf(context).graphs.get(graph))),
  );

const ofNode = (side: "dependencies" | "dependents"): Definition =>
  hipFunction([pointer, pointer, pointer], (context, node, list, count) =>
    giveNodes(context, list, count, [...storeOf(context).nodes.get(node)[side]]),
  );

const forEdges = (change: "connect" | "disconnect"): Definition =>
  hipFunction([pointer, pointer, pointer, size], (context, handle, fromList, toList, count) => {
    const graph = storeOf(context).graphs.get(handle);
    const [from, to] = [fromList, toList].map((list) => nodesAt(context, graph, list, count));
    for (let index = 0; index < count; index++) graph[change](from[index], to[index]);
  });

function getEdges(context: Context, graph: number, fromList: number, toList: number, count: number): void {
  check((fromList === 0) === (toList === 0));
  const nodes = [...storeOf(context).graphs.get(graph).nodes];
  const room = context.memory.long(count);
  const sources = nodes.flatMap((node) => [...node.dependents].map(() => node));
  const targets = nodes.flatMap((node) => [...node.dependents]);
  giveNodes(context, fromList, count, sources);
  context.memory.setLong(count, room);
  giveNodes(context, toList, count, targets);
}

export const STRUCTURE: Definitions = {
  hipGraphCreate: hipFunction([pointer, unsigned], (context, result, flags) => {
    check(flags === 0);
    context.memory.setLong(result, storeOf(context).graphs.add(new Graph()));
  }),
  hipGraphDestroy: hipFunction([pointer], (context, handle) => {
    check(handle !== 0);
    return storeOf(context).destroy(context, storeOf(context).graphs.find(handle) ?? fail("illegalState"));
  }),
  hipGraphClone: hipFunction([pointer, pointer], (context, result, handle) => {
    const { graphs } = storeOf(context);
    check(result !== 0);
    check(!graphs.get(handle).usesGraphMemory, "notSupported");
    context.memory.setLong(result, graphs.add(graphs.get(handle).clone()));
  }),
  hipGraphNodeFindInClone: hipFunction([pointer, pointer, pointer], (context, result, original, clone) => {
    const { graphs, nodes } = storeOf(context);
    const node = graphs.get(clone).clones.get(nodes.get(original));
    check(node?.graph.nodes.has(node));
    context.memory.setLong(result, nodes.add(node as GraphNode));
  }),
  hipGraphDestroyNode: hipFunction([pointer], (context, handle) => {
    const node = storeOf(context).nodes.get(handle);
    check(!node.usesGraphMemory, "notSupported");
    node.graph.remove(node);
    return storeOf(context).forget(context, node);
  }),
  hipGraphGetNodes: ofGraph((graph) => graph.ordered()),
  hipGraphGetRootNodes: ofGraph(({ nodes }) => [...nodes].filter(({ dependencies }) => dependencies.size === 0)),
  hipGraphGetEdges: hipFunction([pointer, pointer, pointer, pointer], getEdges),
  hipGraphNodeGetDependencies: ofNode("dependencies"),
  hipGraphNodeGetDependentNodes: ofNode("dependents"),
  hipGraphAddDependencies: forEdges("connect"),
  hipGraphRemoveDependencies: forEdges("disconnect"),
};
