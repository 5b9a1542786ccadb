// An acquire that invalidates the near cache while the outer one can still refill it with an old line.

import { Cache, cachesSharedBy, explainInvalidateOrder } from "../../../isa/rules/caches.js";
import { verdict } from "../../../isa/rules/kinds.js";
import type { Node } from "../../dataflow/graph.js";
import type { Fault } from "../fault.js";
import { type Accesses, makesCall } from "./accesses.js";
import { faultsSeenBy, type Sighting, type Watcher } from "./watch.js";

interface State {
  /** The first invalidate of the acquire that is under way. */
  readonly first?: Node;
  /** Two invalidates that came in the wrong order, until the near cache is invalidated again. */
  readonly swapped?: readonly [near: Node, outer: Node];
}

/** After it the wave may know of further writes, so the next invalidate is part of another acquire. */
const mayLearn = ({ facts: { traits } }: Node): boolean => traits.fetches || traits.isAtomic || traits.usesBarrier;

class OrderWatcher implements Watcher<State> {
  readonly entry: State = {};

  constructor(private readonly accesses: Accesses) {}

  keyOf({ first, swapped }: State): string {
    return `${first?.id} ${swapped?.map(({ id }) => id)}`;
  }

  after(node: Node, state: State): State {
    const { invalidates, mode } = this.accesses;
    const { first = node, swapped } = state;
    const caches = invalidates.get(node);
    if (caches !== undefined && caches & Cache.near) return { first };
    if (caches === Cache.outer)
      return { first, swapped: invalidates.get(first) === Cache.near ? [first, node] : swapped };
    // A callee may invalidate the near cache again, and so may a wave that shares it.
    const mayBeMended = node.facts.traits.usesBarrier && cachesSharedBy("one group", mode) & Cache.near;
    if (makesCall(node) || mayBeMended || this.faultAt(node, state)) return {};
    return mayLearn(node) ? { swapped } : state;
  }

  faultAt(node: Node, { swapped }: State): Sighting | undefined {
    if (!swapped || !(this.accesses.hitBy(node) & Cache.near)) return undefined;
    const [cause, fix] = explainInvalidateOrder(this.accesses.mode.target);
    return {
      verdict: verdict("invalidates-out-of-order", `the load may hit an older line: ${cause}`, fix),
      causes: swapped.map((invalidate) => ["invalidate", invalidate]),
    };
  }
}

export function invalidatesOutOfOrder(accesses: Accesses): Fault[] {
  const invalidatesOuterAlone = [...accesses.invalidates.values()].includes(Cache.outer);
  return invalidatesOuterAlone ? faultsSeenBy(accesses.graph, new OrderWatcher(accesses)) : [];
}
