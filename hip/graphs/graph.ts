import type { Context } from "../context.js";
import { check } from "../status.js";
import type { Content } from "./content.js";
import { Resource } from "./resource.js";

export class GraphNode {
  readonly dependencies = new Set<GraphNode>();
  readonly dependents = new Set<GraphNode>();
  /** Only the node of an instance can be disabled. */
  isEnabled = true;
  /** The hints of a kernel node, by `hipKernelNodeAttrID`. */
  attributes = new Map<number, Uint8Array>();

  constructor(
    readonly graph: Graph,
    public content: Content,
  ) {}

  get usesGraphMemory(): boolean {
    return this.content.type === "allocation" || this.content.type === "free";
  }
}

export class Graph {
  readonly nodes = new Set<GraphNode>();
  /** How often it holds each. */
  readonly resources = new Map<Resource, number>();
  /** In a clone: its node for each of the original's, and of the original's children. */
  readonly clones = new Map<GraphNode, GraphNode>();
  hasInstance = false;

  /** Itself, and the graphs of its child nodes at any depth. */
  get family(): Graph[] {
    return [this, ...[...this.nodes].flatMap(({ content }) => (content.type === "child" ? content.graph.family : []))];
  }

  get usesGraphMemory(): boolean {
    return [...this.nodes].some(({ usesGraphMemory }) => usesGraphMemory);
  }

  add(content: Content, dependencies: Iterable<GraphNode>): GraphNode {
    const node = new GraphNode(this, content);
    this.nodes.add(node);
    for (const dependency of dependencies) if (this.nodes.has(dependency)) this.connect(dependency, node);
    if (content.type === "allocation") this.hold(new Resource(0, () => content.work.giveUpAddress()), 1);
    return node;
  }

  remove(node: GraphNode): void {
    for (const dependency of node.dependencies) this.disconnect(dependency, node);
    for (const dependent of node.dependents) this.disconnect(node, dependent);
    this.nodes.delete(node);
  }

  connect(from: GraphNode, to: GraphNode): void {
    check(from !== to && this.nodes.has(from) && this.nodes.has(to) && !from.dependents.has(to));
    from.dependents.add(to);
    to.dependencies.add(from);
  }

  disconnect(from: GraphNode, to: GraphNode): void {
    check(this.nodes.has(from) && from.dependents.delete(to));
    to.dependencies.delete(from);
  }

  /** Each node after its dependencies, and those that are `late` as late as can be. A cycle fails the call. */
  ordered(isLate: (node: GraphNode) => boolean = () => false): GraphNode[] {
    const order: GraphNode[] = [];
    const late: GraphNode[] = [];
    const waitsFor = new Map<GraphNode, number>();
    const setWaits = (node: GraphNode, count: number): void => {
      waitsFor.set(node, count);
      if (count === 0) (isLate(node) ? late : order).push(node);
    };
    for (const node of this.nodes) setWaits(node, node.dependencies.size);
    for (let next = 0; next < this.nodes.size; next++) {
      if (next === order.length) order.push(...late.splice(0, 1));
      check(next < order.length);
      for (const dependent of order[next].dependents) setWaits(dependent, (waitsFor.get(dependent) as number) - 1);
    }
    return order;
  }

  clone(): Graph {
    const graph = new Graph();
    const cloneOf = (node: GraphNode): GraphNode => graph.clones.get(node) as GraphNode;
    for (const node of this.nodes) {
      const child = node.content.type === "child" ? node.content.graph.clone() : undefined;
      const clone = new GraphNode(graph, child ? { type: "child", graph: child } : node.content);
      clone.attributes = new Map(node.attributes);
      graph.nodes.add(clone);
      for (const [original, copy] of [[node, clone], ...(child?.clones ?? [])]) graph.clones.set(original, copy);
    }
    for (const node of this.nodes)
      for (const dependent of node.dependents) graph.connect(cloneOf(node), cloneOf(dependent));
    for (const [resource, count] of this.resources) graph.hold(resource, count);
    return graph;
  }

  hold(resource: Resource, count: number): void {
    resource.holders += count;
    this.resources.set(resource, (this.resources.get(resource) ?? 0) + count);
  }

  /** At most as often as it holds it. */
  async release(context: Context, resource: Resource, wanted: number): Promise<void> {
    const held = this.resources.get(resource) ?? 0;
    if (wanted < held) this.resources.set(resource, held - wanted);
    else this.resources.delete(resource);
    if (held > 0) await resource.release(context, Math.min(wanted, held));
  }
}
