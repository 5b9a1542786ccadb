// A polling loop that can find the flag's old value in a cache for ever.

import { cachesSharedBy, explainCachedPoll } from "../../../isa/rules/caches.js";
import { verdict } from "../../../isa/rules/kinds.js";
import { type Fault, siteOf } from "../fault.js";
import { canReach } from "../waves/paths.js";
import { wavesOf } from "../waves/waves.js";
import type { Accesses } from "./accesses.js";
import type { PollingLoop } from "./polling-loops.js";

export function cachedPolls(accesses: Accesses, loops: readonly PollingLoop[]): Fault[] {
  const { graph, mode } = accesses;
  // The flag may come from the same group, whose stores refresh the caches that it shares.
  const shared = cachesSharedBy("one group", mode);
  return loops.flatMap(({ poll, nodes }) => {
    const invalidated = [...nodes].reduce((all, node) => all | (accesses.invalidates.get(node) ?? 0), 0);
    const caches = accesses.hitBy(poll) & ~shared & ~invalidated;
    if (caches === 0 || !wavesOf(graph).some((wave) => canReach(wave, poll))) return [];
    const [message, fix] = explainCachedPoll(poll.facts.instruction, caches, mode.target);
    return { ...verdict("poll-hits-cache", message, fix), at: siteOf(graph, poll), related: [], certain: true };
  });
}
