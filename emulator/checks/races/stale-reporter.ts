import { LOAD_COUNTER, STORE_COUNTER, waitFix, waitFor } from "../../../isa/counters/index.js";
import {
  Cache,
  cacheNames,
  explainCachedPoll,
  explainInvalidateOrder,
  invalidatesFor,
  marksToPass,
  writeBackFor,
} from "../../../isa/rules/caches.js";
import { verdict } from "../../../isa/rules/kinds.js";
import type { Target } from "../../../isa/targets.js";
import type { View } from "../view.js";
import { NOUN, partyOf } from "./race-reporter.js";
import type { Staleness } from "./stale-cache.js";
import { type MemoryEvent, runOf } from "./timeline.js";

export interface StaleAccess extends Staleness {
  readonly write: MemoryEvent;
  readonly access: MemoryEvent;
  readonly place: string;
}

function explain({ kind, caches, write, access }: StaleAccess, target: Target): [cause: string, fix: string] {
  const names = cacheNames(caches, target);
  // What the outer cache refills must be invalidated after it.
  const invalidates = invalidatesFor(caches & Cache.outer ? access.role.hits : caches, target).join(" and then ");
  const marks = marksToPass(target);
  const effect = access.role.kind === "store" ? ", and overwrite this one later" : "";
  const reader = access.role.kind;
  switch (kind) {
    case "no-invalidate":
      return [
        `the ${reader} may hit an older line in the ${names}, which nothing has invalidated since`,
        `put ${invalidates} after the wait for the flag or after the barrier, or give the ${reader} ${marks}`,
      ];
    case "invalidates-out-of-order":
      return explainInvalidateOrder(target);
    case "stale-scalar-load":
      return [
        `the load may hit an older line in the ${names}`,
        `use a vector load, or put ${invalidates} before this one`,
      ];
    case "poll-hits-cache":
      return explainCachedPoll(access.role.site.instruction, caches, target);
    case "no-write-back":
      return [
        `it may still be dirty in the writer's ${names}${effect}`,
        `put ${writeBackFor(caches, target)} and a wait before the release, or give the ${write.role.kind} ${caches & Cache.scalar ? "glc" : marks}`,
      ];
    case "write-back-not-awaited": {
      const wait = waitFix(waitFor(target.hasStoreCounter ? STORE_COUNTER : LOAD_COUNTER, 0), target);
      return [
        `no wait completes the write-back of the writer's ${names} before the release${effect}`,
        `${wait} after the write-back`,
      ];
    }
  }
}

export function reportStale({ findings, target }: View, stale: StaleAccess): void {
  const { kind, write, access, place, writeBack } = stale;
  const { wave, group, acquiredAt } = access.timeline;
  const spansGroups = write.timeline.group !== group;
  const writer =
    write.timeline === access.timeline ? `the wave's own ${NOUN[write.role.kind]}` : partyOf(write, spansGroups);
  const [cause, fix] = explain(stale, target);
  findings.report(wave, {
    ...verdict(kind, `${partyOf(access, spansGroups)} may miss ${writer} at ${place}: ${cause}`, fix),
    address: access.role.site.address,
    run: runOf(access),
    related: [
      { role: NOUN[write.role.kind], ...runOf(write) },
      ...(writeBack === undefined ? [] : [{ role: "write-back", ...writeBack }]),
    ],
    // One missing fence spoils every access until the next.
    cause: kind === "poll-hits-cache" ? undefined : `${kind} ${acquiredAt}`,
  });
}
