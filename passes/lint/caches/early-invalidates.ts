// An invalidate that is issued before the flag has arrived. Only a polling loop shows that a load is of a flag: LLVM
// rightly leaves relaxed loads pending at an invalidate, and they look the same.

import { LOAD_COUNTER, waitFix, waitFor } from "../../../isa/counters/index.js";
import { cacheNames } from "../../../isa/rules/caches.js";
import { verdict } from "../../../isa/rules/kinds.js";
import type { Node } from "../../dataflow/graph.js";
import type { Fault } from "../fault.js";
import { type Accesses, makesCall, memoryEventOf } from "./accesses.js";
import type { PollingLoop } from "./polling-loops.js";
import { faultsSeenBy, type InFlight, keyOfInFlight, type Sighting, stillInFlight, type Watcher } from "./watch.js";

interface State {
  readonly poll?: InFlight;
  /** The last invalidate, if a poll was pending at it. */
  readonly early?: { readonly poll: Node; readonly invalidate: Node };
}

class EarlyInvalidateWatcher implements Watcher<State> {
  readonly entry: State = {};

  constructor(
    private readonly accesses: Accesses,
    private readonly polls: ReadonlySet<Node>,
  ) {}

  keyOf({ poll, early }: State): string {
    return `${keyOfInFlight(poll)} ${early?.poll.id} ${early?.invalidate.id}`;
  }

  after(node: Node, state: State): State {
    if (this.polls.has(node)) return { poll: { node, younger: 0 } };
    // A callee or another wave may invalidate in time.
    if (makesCall(node) || node.facts.traits.usesBarrier || this.faultAt(node, state)) return {};
    const poll = stillInFlight(state.poll, node);
    if (!this.accesses.invalidates.has(node)) return { poll, early: state.early };
    return { poll, early: poll && { poll: poll.node, invalidate: node } };
  }

  faultAt(node: Node, { early }: State): Sighting | undefined {
    if (!early || this.polls.has(node)) return undefined;
    const { accesses } = this;
    const { target } = accesses.mode;
    const caches = accesses.hitBy(node) & (accesses.invalidates.get(early.invalidate) ?? 0);
    // A scalar load is mostly of an argument.
    if (caches === 0 || node.facts.instruction.format === "smem") return undefined;
    const wait = waitFix(waitFor(memoryEventOf(early.poll)?.counter ?? LOAD_COUNTER, 0), target);
    const names = cacheNames(caches, target);
    const message = `the load may hit an older line in the ${names}, which was invalidated before the flag had arrived`;
    return {
      verdict: verdict("no-invalidate", message, `${wait} before the invalidate`),
      causes: [
        ["flag", early.poll],
        ["invalidate", early.invalidate],
      ],
    };
  }
}

export function earlyInvalidates(accesses: Accesses, loops: readonly PollingLoop[]): Fault[] {
  // Where the poll itself may hit, the invalidate can be there for its next trip.
  const polls = loops.map(({ poll }) => poll).filter((poll) => accesses.hitBy(poll) === 0);
  if (polls.length === 0 || accesses.invalidates.size === 0) return [];
  return faultsSeenBy(accesses.graph, new EarlyInvalidateWatcher(accesses, new Set(polls)));
}
