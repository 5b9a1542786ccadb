import { type CounterEvent, countersOf, mayOverwrite, type Wait } from "../../isa/counters/index.js";
import { EXEC } from "../../isa/registers.js";
import type { Use } from "../../isa/semantics/footprint.js";
import type { Target } from "../../isa/targets.js";
import type { Site } from "../program/site.js";
import { RING_LENGTH } from "../state/layout.js";
import { trackOf } from "./in-flight.js";

// The operations that may be pending, as far as the path alone decides it. A scoreboard is immutable, and forgets
// whatever cannot matter, so that a loop soon repeats its scoreboards and each step is computed only once.

export interface Pending {
  readonly site: Site;
  readonly event: CounterEvent;
  /** The operations issued on its track since. On a track with no order it stops at `RING_LENGTH`. */
  readonly younger: number;
}

/** Oldest first. */
export type Scoreboard = readonly Pending[];

/** An instruction touches a register that an operation may still hold, in some lane or other. */
export interface Conflict {
  readonly pending: Pending;
  readonly kind: "read" | "write";
  readonly use: Use;
}

export const keyOfScoreboard = (board: Scoreboard): string =>
  board.map(({ site, event, younger }) => `${site.id}.${event.counter}.${younger}`).join();

export function afterWait(board: Scoreboard, wait: Wait): Scoreboard {
  return board.filter(({ event, younger }) => {
    const count = wait[event.counter];
    return count !== 0 && (event.stream === undefined || younger < count);
  });
}

const guardsRegisters = ({ guards }: CounterEvent): boolean => guards === "destination" || guards === "sources";

/** Of the operations that guard no register only the youngest matters, to tell that the counter may not be zero. */
function isSuperseded(pending: Pending, site: Site, event: CounterEvent): boolean {
  if (pending.event.counter !== event.counter || trackOf(pending.event) !== trackOf(event)) return false;
  if (pending.site === site && (trackOf(event) === undefined || pending.younger >= RING_LENGTH - 1)) return true;
  const coversIt = pending.event.cache !== undefined || (!event.cache && !site.operation.accesses?.some(isFlat));
  return !guardsRegisters(pending.event) && (coversIt || pending.site === site);
}

const isFlat = ({ place }: { place: { space: string } }): boolean => place.space === "flat";

export function afterIssue(board: Scoreboard, site: Site, target: Target): Scoreboard {
  let result = board;
  for (const event of site.events) {
    const track = trackOf(event);
    const { maximum } = countersOf(target)[event.counter];
    const older = result
      .filter((pending) => !isSuperseded(pending, site, event))
      .map((pending) => {
        const isOnTrack = track !== undefined && trackOf(pending.event) === track;
        return isOnTrack ? { ...pending, younger: Math.min(pending.younger + 1, RING_LENGTH) } : pending;
      })
      .filter(
        (pending) => event.stream === undefined || pending.event.stream !== event.stream || pending.younger < maximum,
      );
    result = [...older, { site, event, younger: 0 }];
  }
  return result;
}

const sameRegister = (a: Use, b: Use): boolean => a.register === b.register && a.file === b.file;
const overlap = (a: Use, b: Use): boolean => sameRegister(a, b) && (a.bits & b.bits) !== 0;

function conflictWith(pending: Pending, site: Site): Conflict | undefined {
  const { event } = pending;
  if (event.guards === "sources") {
    const isLocked = (use: Use): boolean =>
      use.file === "scalar" ? use.register >> 1 === EXEC >> 1 : pending.site.reads.some((read) => overlap(read, use));
    const use = site.writes.find(isLocked);
    return use && { pending, kind: "write", use };
  }
  if (event.guards !== "destination") return undefined;
  const loaded = pending.site.writes;
  const read = site.reads.find((use) => loaded.some((write) => overlap(write, use)));
  if (read) return { pending, kind: "read", use: read };
  if (mayOverwrite(event, site.events)) return undefined;
  // Two loads that can finish in either order must not share a register at all, even by halves.
  const clashes = site.events.length > 0 ? sameRegister : overlap;
  const written = site.writes.find((use) => loaded.some((write) => clashes(write, use)));
  return written && { pending, kind: "write", use: written };
}

export function conflictsOf(board: Scoreboard, site: Site): Conflict[] {
  return board.flatMap((pending) => conflictWith(pending, site) ?? []);
}
