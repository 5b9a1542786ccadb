import { covers, type Footprint, firstCommonByte, type Ranges, USES, type Use } from "../../emulator/memory/ranges.js";
import { type Verdict, verdict } from "../../isa/rules/kinds.js";
import type { Block } from "../memory/blocks.js";
import type { HostEnd } from "../reporter.js";
import type { Runtime } from "../runtime.js";
import type { Operation, Stream } from "../streams/stream.js";

/** What an operation did to a block. */
export interface Entry {
  readonly operation: Operation;
  readonly footprint: Footprint;
}

/** The uses of a byte that conflict with each. */
const CONFLICTS: Readonly<Record<Use, readonly Use[]>> = {
  reads: ["writes", "atomics", "signals"],
  writes: USES,
  atomics: ["reads", "writes"],
  signals: ["reads", "writes"],
  polls: ["writes"],
};

export const VERBS: Readonly<Record<Use, string>> = {
  reads: "reads",
  writes: "writes",
  atomics: "updates",
  signals: "writes",
  polls: "reads",
};

/** A loop mostly repeats one of its last few operations. */
const ENTRIES_COMPARED = 8;

export interface Conflict {
  readonly block: Block;
  readonly offset: number;
  readonly use: Use;
  readonly verdict: Verdict;
  readonly earlier: HostEnd;
}

export const describe = ({ label, stream }: Operation): string => `${label} in ${stream.name}`;
export const endOf = ({ origin }: Operation, use: Use): HostEnd => ({
  role: `racing ${VERBS[use] === "reads" ? "read" : "write"}`,
  origin,
});

const isCoveredBy = (newer: Footprint, older: Footprint): boolean =>
  USES.every((use) => covers(newer[use] ?? [], older[use] ?? []));

/** The bytes that operations have used, for as long as the host has not waited for them. It judges `stream-race`. */
export class Ledger {
  /** Each list is in the order of its stream. */
  private readonly entries = new Map<Block, Map<Stream, Entry[]>>();

  constructor(private readonly runtime: Runtime) {}

  entriesOf(block: Block): Entry[] {
    return [...(this.entries.get(block)?.values() ?? [])].flat();
  }

  /** Those that have changed some of these bytes, and that the host has not waited for. */
  writersOf(block: Block, ranges: Ranges, uses = CONFLICTS.reads): Operation[] {
    const touches = ({ footprint }: Entry): boolean =>
      uses.some((use) => firstCommonByte(footprint[use] ?? [], ranges) !== undefined);
    return this.entriesOf(block)
      .filter(touches)
      .map(({ operation }) => operation);
  }

  /** The first in each block. */
  conflictsOf(operation: Operation, footprints: ReadonlyMap<Block, Footprint>): Conflict[] {
    if (!this.runtime.session.options.settings.checks.has("stream-race")) return [];
    return [...footprints].flatMap(([block, footprint]) => this.firstConflict(block, { operation, footprint }) ?? []);
  }

  record(operation: Operation, footprints: ReadonlyMap<Block, Footprint>): void {
    for (const [block, footprint] of footprints) {
      const byStream = this.entries.get(block) ?? new Map<Stream, Entry[]>();
      const list = byStream.get(operation.stream) ?? [];
      const recent = list.splice(-ENTRIES_COMPARED).filter((older) => !isCoveredBy(footprint, older.footprint));
      list.push(...recent, { operation, footprint });
      this.entries.set(block, byStream.set(operation.stream, list));
      this.runtime.guard.noteUse(block, footprint);
    }
  }

  /** For work that is no kernel, and so has no instruction to name. */
  async judgeAndRecord(operation: Operation, footprints: ReadonlyMap<Block, Footprint>): Promise<void> {
    for (const { verdict, earlier } of this.conflictsOf(operation, footprints))
      await this.runtime.reporter.ofHost(verdict, operation.origin, operation.context, [earlier]);
    this.record(operation, footprints);
  }

  dropAwaited(): void {
    for (const [block, byStream] of this.entries) {
      for (const [stream, list] of byStream) {
        if (!list[0].operation.isAwaited) continue;
        const firstLeft = list.findIndex(({ operation }) => !operation.isAwaited);
        if (firstLeft < 0) byStream.delete(stream);
        else list.splice(0, firstLeft);
        this.runtime.guard.noteRelease(block);
      }
      if (byStream.size === 0) this.entries.delete(block);
    }
  }

  forget(block: Block): void {
    this.entries.delete(block);
    this.runtime.guard.noteRelease(block);
  }

  private firstConflict(block: Block, later: Entry): Conflict | undefined {
    for (const list of this.entries.get(block)?.values() ?? []) {
      for (let index = list.length - 1; index >= 0 && !later.operation.isAfter(list[index].operation); index--) {
        const conflict = conflictOf(block, list[index], later);
        if (conflict) return conflict;
      }
    }
    return undefined;
  }
}

function conflictOf(block: Block, earlier: Entry, later: Entry): Conflict | undefined {
  for (const use of USES) {
    for (const other of CONFLICTS[use]) {
      const offset = firstCommonByte(later.footprint[use] ?? [], earlier.footprint[other] ?? []);
      if (offset === undefined) continue;
      const own = `${describe(later.operation)} ${later.operation.verb ?? VERBS[use]} offset ${offset} of ${block.region.name}`;
      const message = `${own}, which ${describe(earlier.operation)} ${earlier.operation.verb ?? VERBS[other]}: no event or wait orders them`;
      const fix = "record an event after the first, and make the second wait for it with hipStreamWaitEvent";
      return {
        block,
        offset,
        use,
        verdict: verdict("between-streams", message, fix),
        earlier: endOf(earlier.operation, other),
      };
    }
  }
  return undefined;
}
