// The flow of counters joins all paths and all lanes. What it suspects is real only if some wave can meet it.

import { CounterFlow } from "../../dataflow/counter-flow.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import type { KnownValues } from "../../dataflow/known-values.js";
import { isClash, type Need } from "../../dataflow/needs.js";
import type { Operation } from "../../dataflow/operations.js";
import type { Scoreboard } from "../../dataflow/scoreboard.js";
import { remembered } from "../../remembered.js";
import { memoriesOfFlat } from "./flat.js";
import { areInOppositeArms, sharesLanes } from "./lanes.js";
import { touchesBytesOf } from "./lds-bytes.js";
import { canReach, walkPaths } from "./paths.js";
import { wavesOf } from "./waves.js";

/** The instructions that an operation can be pending at, each with whether a loop can have gone round in between. */
type Reach = ReadonlyMap<Node, boolean>;

interface Progress {
  /** The one operation, if it is pending. */
  readonly board: Scoreboard;
  readonly lastBlock: number;
  readonly hasLooped: boolean;
}

class Suspicions {
  readonly #flow: CounterFlow;
  readonly #reaches = remembered((_: KnownValues) => new Map<number, Reach>());
  readonly #ranks: ReadonlyMap<number, number>;

  constructor(private readonly graph: FlowGraph) {
    this.#flow = new CounterFlow(graph, { purpose: "check" });
    this.#ranks = new Map(graph.order.map((block, rank) => [block, rank]));
  }

  confirms(need: Need, node: Node): boolean {
    const { operation } = need.pending;
    const load = operation.event.guards === "sources" ? undefined : operation.node;
    const use = isClash(need) && need.use?.file === "vector" ? need.use : undefined;
    if (load && use && !this.#addressesMemoryOf(operation, load)) return false;
    const mustLoop = load && use && areInOppositeArms(this.graph, load, node, use);
    const isForFirstWave = need.kind === "direct-load-bytes" && load && touchesBytesOf(this.graph, load, node);
    return wavesOf(this.graph)
      .slice(0, isForFirstWave ? 1 : undefined)
      .some((wave) => {
        if (load && use && !sharesLanes(wave, load, node, use)) return false;
        if (operation.node?.block === node.block && operation.node.id < node.id)
          return !mustLoop && canReach(wave, node);
        const hasLooped = this.#reachOf(operation, wave).get(node);
        return mustLoop ? hasLooped === true : hasLooped !== undefined;
      });
  }

  /** A flat access holds only the counters of the memories that it addresses. */
  #addressesMemoryOf({ event }: Operation, load: Node): boolean {
    if (load.facts.instruction.format !== "flat") return true;
    return memoriesOfFlat(this.graph, load).some((memory) => (memory === "lds") === (event.memory === "lds"));
  }

  #reachOf({ key }: Operation, wave: KnownValues): Reach {
    const known = this.#reaches(wave).get(key);
    if (known) return known;
    const reach = new Map<Node, boolean>();
    const only = (board: Scoreboard): Scoreboard => board.filter(({ operation }) => operation.key === key);
    const through = (block: number, before: Progress): Progress => {
      let { board } = before;
      let hasLooped = before.hasLooped || (this.#ranks.get(block) ?? 0) <= (this.#ranks.get(before.lastBlock) ?? -1);
      for (const node of this.graph.blocks[block]) {
        board = this.#flow.afterWaitsOf(node, board);
        if (board.length > 0) reach.set(node, hasLooped || reach.get(node) === true);
        const issued = this.#flow.afterIssue(node, board);
        if (issued !== board) board = only(issued);
        hasLooped &&= board.length > 0 && board[0].operation.node !== node;
      }
      return { board, lastBlock: block, hasLooped };
    };
    const keyOf = ({ board, lastBlock, hasLooped }: Progress): string =>
      board.length === 0 ? "" : `${board[0].younger} ${lastBlock} ${hasLooped}`;
    walkPaths(wave, {
      entry: { board: only(this.#flow.entry.board), lastBlock: -1, hasLooped: false },
      through,
      keyOf,
    });
    this.#reaches(wave).set(key, reach);
    return reach;
  }
}

export const suspicionsIn = remembered((graph: FlowGraph) => new Suspicions(graph));
