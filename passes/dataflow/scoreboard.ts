import { countersOf, mayOverwrite, type Wait } from "../../isa/counters/index.js";
import { sharedBits, sharedRange } from "../../isa/register-use.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";
import type { Facts } from "./facts.js";
import type { Operation } from "./operations.js";

export interface Pending {
  readonly operation: Operation;
  /** How many operations of its stream have been issued since. */
  readonly younger: number;
}

/** The operations that may not have completed. Immutable. */
export type Scoreboard = readonly Pending[];

export function afterWait(board: Scoreboard, wait: Wait): Scoreboard {
  return board.filter(({ operation, younger }) => younger < wait[operation.event.counter]);
}

/** If `saturates`, an operation with a full counter of younger ones is complete, since issue stalls until it is. */
export function afterIssue(board: Scoreboard, issued: Operation, target: Target, saturates: boolean): Scoreboard {
  const { stream, counter } = issued.event;
  const { maximum } = countersOf(target)[counter];
  const next: Pending[] = [];
  for (const pending of board) {
    const { operation, younger } = pending;
    if (operation.key === issued.key) continue;
    if (stream === undefined || operation.event.stream !== stream) next.push(pending);
    else if (younger + 1 < maximum) next.push({ operation, younger: younger + 1 });
    else if (!saturates) next.push(pending);
  }
  next.push({ operation: issued, younger: 0 });
  return next;
}

/** What may be pending where two paths meet. Gives `a` itself if `b` adds nothing. */
export function union(a: Scoreboard, b: Scoreboard): Scoreboard {
  let joined = a;
  for (const pending of a === b ? [] : b) {
    const at = joined.findIndex(({ operation }) => operation.key === pending.operation.key);
    if (at < 0) joined = [...joined, pending];
    else if (pending.younger < joined[at].younger) joined = joined.with(at, pending);
  }
  return joined;
}

function areAlike(a: Operation, b: Operation): boolean {
  const haveOneOrder = a.event.counter === b.event.counter && a.event.stream === b.event.stream;
  return a.key === b.key || (haveOneOrder && sharedRange(a.registers, b.registers) !== undefined);
}

/** What is pending on both of two paths. Gives `a` itself if `b` takes nothing away. */
export function intersection(a: Scoreboard, b: Scoreboard): Scoreboard {
  const common = a.flatMap((pending) => {
    const twins = b.filter(({ operation }) => areAlike(operation, pending.operation));
    if (twins.length === 0) return [];
    const younger = Math.min(...twins.map((twin) => twin.younger));
    return younger > pending.younger ? { operation: pending.operation, younger } : pending;
  });
  return common.length === a.length && common.every((pending, at) => pending === a[at]) ? a : common;
}

export interface Clash {
  readonly kind: "read" | "overwrite";
  readonly registers: RegisterRange;
}

/** How an instruction uses a register that an operation guards. `byHalf` lets it use the register's other half. */
export function clashOf(operation: Operation, facts: Facts, byHalf: boolean): Clash | undefined {
  const { event, registers, vectorSignature, scalarSignature } = operation;
  if (((vectorSignature & facts.vectorSignature) | (scalarSignature & facts.scalarSignature)) === 0) return undefined;

  const read = event.guards === "destination" && (byHalf ? sharedBits : sharedRange)(facts.reads, registers);
  if (read) return { kind: "read", registers: read };
  if (mayOverwrite(event, facts.events)) return undefined;
  // Loads of different kinds spoil each other's half of a register.
  const isOtherLoad = facts.events.some(({ counter }) => counter !== event.counter);
  const written = (byHalf && !isOtherLoad ? sharedBits : sharedRange)(facts.writes, registers);
  return written && { kind: "overwrite", registers: written };
}
