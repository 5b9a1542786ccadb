// Why an instruction must wait.

import {
  type CounterEvent,
  combineWaits,
  EMPTY_WAIT,
  type Wait,
  waitFor,
  waitForAllButStores,
} from "../../isa/counters/index.js";
import { pendingAtReturn } from "../../isa/rules/call-abi.js";
import { type Clash, countFor, describeClash, mainClash } from "../../isa/rules/in-flight.js";
import type { Target } from "../../isa/targets.js";
import type { Pending } from "./scoreboard.js";

type ClashNeed = Clash & { readonly pending: Pending };

/** A clash, or what the call ABI asks as a function starts or returns. */
export type Need = ClashNeed | { readonly kind: "entry" | "return"; readonly pending: Pending };

export const isClash = (need: Need): need is ClashNeed => !["entry", "return"].includes(need.kind);
export const isFromCaller = ({ operation }: Pending): boolean => operation.node === undefined;
export const eventOf = ({ pending }: Need): CounterEvent => pending.operation.event;

const countOf = (need: Need, target: Target): number =>
  isClash(need) ? countFor(need, eventOf(need), need.pending.younger, target) : 0;

export function weakestWait(needs: readonly Need[], target: Target): Wait {
  const waitOf = (need: Need): Wait =>
    isFromCaller(need.pending) ? waitForAllButStores(target) : waitFor(eventOf(need).counter, countOf(need, target));
  return needs.map(waitOf).reduce(combineWaits, EMPTY_WAIT);
}

export const mainOf = (clashes: readonly ClashNeed[], target: Target): ClashNeed =>
  mainClash(clashes, (clash) => countOf(clash, target));

export function describeNeeds(needs: readonly Need[], target: Target): string {
  const clashes = needs.filter(isClash);
  if (clashes.length > 0) return describeClash(mainOf(clashes, target));
  if (needs.some(({ kind }) => kind === "entry")) return "counters are indeterminate on entry to a function";
  return pendingAtReturn(needs.map(eventOf), target).message;
}
