import { predecessorsOf, reversePostOrder } from "../ir/cfg.js";
import type { Block } from "../ir/module.js";

/** Where MIR does not list them, LLVM puts the targets of branches before the next block. */
function successorsInOrder({ successors, heading = [], instructions }: Block, blocks: readonly Block[]): number[] {
  if (heading.some((line) => line.startsWith("successors:"))) return [...successors];
  const labels = instructions.flatMap(({ flow }) => (flow?.kind === "branch" ? flow.target : []));
  const targets = labels.flatMap((label) => successors.filter((index) => blocks[index].label === label));
  return [...new Set([...targets, ...successors])];
}

/** Questions about the paths through a function, whose blocks go by their indices. */
export class Paths {
  /** The blocks that the entry reaches, in LLVM's reverse post-order. Waits in loops depend on that. */
  readonly order: readonly number[];
  readonly #rank = new Map<number, number>();
  readonly #predecessors: readonly (readonly number[])[];

  constructor(private readonly blocks: readonly Block[]) {
    this.order = reversePostOrder(
      blocks.map((block) => ({ ...block, successors: successorsInOrder(block, blocks).reverse() })),
    );
    for (const [rank, block] of this.order.entries()) this.#rank.set(block, rank);
    this.#predecessors = predecessorsOf(blocks);
  }

  leadsBack(from: number, to: number): boolean {
    return (this.#rank.get(to) ?? Infinity) <= (this.#rank.get(from) ?? -1);
  }

  /** Whether every path from `start` to an exit passes `block`. */
  postDominates(block: number, start: number): boolean {
    const reached = this.#flood([start], block, (each) => this.blocks[each].successors);
    return ![...reached].some((each) => this.blocks[each].successors.length === 0);
  }

  /** If a block leads only into a loop that nothing else enters, the blocks of that loop. */
  loopAfter(preheader: number): number[] | undefined {
    const [header, ...others] = this.blocks[preheader].successors;
    if (header === undefined || others.length > 0 || this.leadsBack(preheader, header)) return undefined;
    const latches = this.#predecessors[header].filter((block) => block !== preheader);
    if (latches.length === 0 || !latches.every((latch) => this.leadsBack(latch, header))) return undefined;
    const body = this.#flood(latches, header, (each) => this.#predecessors[each]);
    // If the entry reaches a latch and avoids the header, the cycle has another way in.
    return body.has(0) ? undefined : this.order.filter((block) => block === header || body.has(block));
  }

  #flood(starts: readonly number[], avoided: number, neighbours: (block: number) => readonly number[]): Set<number> {
    const reached = new Set(starts.filter((block) => block !== avoided));
    for (const block of reached) for (const next of neighbours(block)) if (next !== avoided) reached.add(next);
    return reached;
  }
}
