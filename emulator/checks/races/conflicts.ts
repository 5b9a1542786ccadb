import { Stream } from "../../../isa/counters/index.js";
import type { Role } from "./roles.js";
import type { MemoryEvent } from "./timeline.js";
import { type Manner, observedAt, type WordHistory } from "./word-history.js";

/** Whether an earlier access to a word happens before a later one. */
export function isOrdered(history: WordHistory, earlier: MemoryEvent, later: MemoryEvent): boolean {
  const { timeline } = later;
  if (timeline.follows(earlier)) return true;
  const moment = timeline.momentAfter(earlier);
  if (!moment) return false;
  if (earlier.role.kind !== "load") return earlier.order < observedAt(history);
  const sharesQueue = earlier.track === Stream.lds && later.track === Stream.lds;
  return sharesQueue && moment.isBarrier && timeline.barriers.runsAheadOf(moment.address);
}

/**
 * What two unordered accesses to the same bytes are, of which at least one writes.
 * - A role: a race, unless that turns out to look at a flag, or to make a guess for the atomic.
 * - `in-group`: atomic if they are of one group.
 */
export type Conflict = "none" | "race" | "in-group" | Role;

function ifFlag(role: Role): Conflict {
  const { isFlag } = role;
  if (isFlag === undefined) return role;
  return isFlag ? "none" : "race";
}

export function conflictOf(a: Manner, b: Manner): Conflict {
  if (b.role.kind === "load") return conflictOf(b, a);
  if (a.role.kind === "load") {
    if (b.role.kind !== "atomic") return ifFlag(a.role);
    return a.role.isGuess || a.role.isFlag ? "none" : a.role;
  }
  if (a.scope === "volatile" && b.scope === "volatile") return "race";
  if (a.scope !== "none" && b.scope !== "none") return a.scope === "group" || b.scope === "group" ? "in-group" : "none";
  // An atomic store may have no mark, so whatever store an atomic polls is taken to be one.
  const atomic = [a, b].find(({ role }) => role.kind === "atomic");
  return atomic ? ifFlag(atomic.role) : "race";
}
