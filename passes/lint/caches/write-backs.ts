// A flag that is raised while the write-back of what it announces is still under way.

import { LOAD_COUNTER, type Wait, waitFix, waitFor } from "../../../isa/counters/index.js";
import { cacheNames } from "../../../isa/rules/caches.js";
import { verdict } from "../../../isa/rules/kinds.js";
import type { Node } from "../../dataflow/graph.js";
import { isEntryPoint } from "../../ir/module.js";
import { remembered } from "../../remembered.js";
import { type Accesses, makesCall, memoryEventOf } from "./accesses.js";
import {
  faultsSeenBy,
  type InFlight,
  keyOfInFlight,
  type Sighting,
  stillInFlight,
  type WatchedFault,
  type Watcher,
} from "./watch.js";

interface State {
  /** Whether the cache may hold a store that no write-back has been issued for. */
  readonly isDirty: boolean;
  /** The last write-back that had something to write. */
  readonly writeBack?: InFlight;
}

class WriteBackWatcher implements Watcher<State> {
  readonly entry: State;
  /** Whether a barrier can hand this wave the stores of another. */
  readonly #groupMayDirty: boolean;

  constructor(
    private readonly accesses: Accesses,
    private readonly cache: number,
    private readonly wait: Wait,
  ) {
    const { fn, nodes } = accesses.graph;
    this.entry = { isDirty: !isEntryPoint(fn) };
    this.#groupMayDirty = this.entry.isDirty || nodes.some((node) => makesCall(node) || this.#dirties(node));
  }

  keyOf({ isDirty, writeBack }: State): string {
    return `${isDirty} ${keyOfInFlight(writeBack)}`;
  }

  after(node: Node, state: State): State {
    if (makesCall(node)) return { isDirty: true };
    if (state.isDirty && this.accesses.writeBacks.get(node) === this.cache)
      return { isDirty: false, writeBack: { node, younger: 0 } };
    const isDirty = state.isDirty || this.#dirties(node) || (node.facts.traits.usesBarrier && this.#groupMayDirty);
    const isReported = state.writeBack && this.#isRelease(node);
    return { isDirty, writeBack: isReported ? undefined : stillInFlight(state.writeBack, node) };
  }

  faultAt(node: Node, { writeBack }: State): Sighting | undefined {
    if (!writeBack || !this.#isRelease(node)) return undefined;
    const { target } = this.accesses.mode;
    const message = `no wait completes the write-back of the ${cacheNames(this.cache, target)} before this release`;
    return {
      verdict: verdict("write-back-not-awaited", message, `${waitFix(this.wait, target)} after the write-back`),
      causes: [["write-back", writeBack.node]],
    };
  }

  #dirties(node: Node): boolean {
    return (this.accesses.dirtiedBy(node) & this.cache) !== 0;
  }

  /** Data and counters are written with the same instructions as flags, so only the last before the next fence is sure. */
  readonly #isRelease = remembered(
    (node: Node): boolean => this.accesses.mayRaiseFlag(node) && !this.#leadsToAnotherFlag(node),
  );

  #leadsToAnotherFlag(first: Node): boolean {
    const { accesses } = this;
    const { blocks, fn } = accesses.graph;
    const isFence = (node: Node): boolean => accesses.writeBacks.has(node) || accesses.invalidates.has(node);
    const rest = blocks[first.block].filter(({ id }) => id > first.id);
    const stretches = new Map<readonly Node[], number>([[rest, first.block]]);
    for (const [nodes, block] of stretches) {
      const next = nodes.find((node) => isFence(node) || (node !== first && accesses.mayRaiseFlag(node)));
      if (next && !isFence(next)) return true;
      if (!next) for (const successor of fn.blocks[block].successors) stretches.set(blocks[successor], successor);
    }
    return false;
  }
}

/** `wait` mends it, if it comes just before the release. */
export type UnawaitedWriteBack = WatchedFault & { readonly wait: Wait };

export function unawaitedWriteBacks(accesses: Accesses): UnawaitedWriteBack[] {
  const oneForEachCache = new Map([...accesses.writeBacks].map(([node, cache]) => [cache, node]));
  return [...oneForEachCache].flatMap(([cache, node]) => {
    const wait = waitFor(memoryEventOf(node)?.counter ?? LOAD_COUNTER, 0);
    const faults = faultsSeenBy(accesses.graph, new WriteBackWatcher(accesses, cache, wait));
    return faults.map((fault) => ({ ...fault, wait }));
  });
}
