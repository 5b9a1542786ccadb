import type { Context } from "../context.js";
import { Handles } from "../handles.js";
import type { Content } from "./content.js";
import type { Graph, GraphNode } from "./graph.js";
import { Instance } from "./instance.js";
import { Loans } from "./loans.js";
import type { Resource } from "./resource.js";

/** The graphs of a process, by their handles. */
export class GraphStore {
  readonly graphs = new Handles<Graph>("invalidValue");
  readonly nodes = new Handles<GraphNode>("invalidValue");
  readonly instances = new Handles<Instance>("invalidValue");
  readonly userObjects = new Handles<Resource>("invalidValue");
  readonly loans = new Loans();
  private instancesMade = 0;

  instantiate(graph: Graph, flags: number): number {
    const instance = new Instance(graph, flags, `graph ${++this.instancesMade}`);
    graph.hasInstance = true;
    return this.instances.add(instance);
  }

  async destroy(context: Context, graph: Graph): Promise<void> {
    this.graphs.delete(graph);
    for (const node of graph.nodes) await this.forget(context, node);
    for (const [resource, count] of graph.resources) await graph.release(context, resource, count);
  }

  async forget(context: Context, node: GraphNode): Promise<void> {
    this.nodes.delete(node);
    await this.loans.end(context, node);
    await this.discard(context, node.content);
  }

  /** A node owns its child graph. */
  async discard(context: Context, content: Content): Promise<void> {
    if (content.type === "child") await this.destroy(context, content.graph);
  }
}

export const storeOf = ({ runtime }: Context): GraphStore => runtime.part(GraphStore);
