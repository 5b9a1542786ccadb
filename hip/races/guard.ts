import { type Footprint, firstCommonByte, stretchesOf, USES, type Use } from "../../emulator/memory/ranges.js";
import { verdict } from "../../isa/rules/kinds.js";
import type { Context } from "../context.js";
import type { HostThread } from "../host.js";
import { PAGE_BYTES } from "../host-memory.js";
import type { Block } from "../memory/blocks.js";
import type { Runtime } from "../runtime.js";
import { describe, endOf, VERBS } from "./ledger.js";

// The rule `host-race`. Until the host has waited for an operation, the pages of pinned and managed memory that it used are
// protected, so that a touch comes here. The page is then opened, since the data is there already.

/** What the host may not do to a page, with the protection for it. */
const Level = { open: 0, noWrites: 1, closed: 2 } as const;
const PROTECTIONS = [3, 1, 0];

const LEVEL_FOR: Readonly<Record<Use, number>> = {
  reads: Level.noWrites,
  writes: Level.closed,
  atomics: Level.closed,
  signals: Level.closed,
  polls: Level.open,
};

/** The pages that belong to a block alone. */
class Pages {
  readonly wanted: Uint8Array;
  readonly actual: Uint8Array;
  /** The number of the first. */
  readonly first: number;

  constructor(private readonly block: Block) {
    const start = (block.hostAddress as number) / PAGE_BYTES;
    const end = start + block.region.size / PAGE_BYTES;
    this.first = Math.ceil(start);
    const count = Math.max((block.kind === "registered" ? Math.floor(end) : Math.ceil(end)) - this.first, 0);
    [this.wanted, this.actual] = [new Uint8Array(count), new Uint8Array(count)];
  }

  /**
   * A system call on a protected page fails, and a program may well read a file into the bytes next to those that it
   * copies. So of a long stretch, the pages that it shares with other bytes stay open.
   */
  guard(footprint: Footprint): void {
    const { hostAddress = 0, region } = this.block;
    const pageOf = (offset: number): number => (hostAddress + offset) / PAGE_BYTES - this.first;
    for (const use of USES) {
      for (const [start, end] of stretchesOf(footprint[use] ?? [])) {
        const isShort = end - start < PAGE_BYTES;
        const first = isShort ? Math.floor(pageOf(start)) : Math.ceil(pageOf(start));
        const last = isShort || end === region.size ? Math.ceil(pageOf(end)) : Math.floor(pageOf(end));
        for (let page = Math.max(first, 0); page < Math.min(last, this.wanted.length); page++)
          this.wanted[page] = Math.max(this.wanted[page], LEVEL_FOR[use]);
      }
    }
  }

  /** The arguments of `mprotect` that make the pages as they are wanted. */
  takeChanges(): [address: number, bytes: number, protection: number][] {
    const { wanted, actual } = this;
    const changes: [number, number, number][] = [];
    for (let page = 0; page < wanted.length; page++) {
      if (wanted[page] === actual[page]) continue;
      const start = page;
      while (wanted[page + 1] === wanted[start]) page++;
      changes.push([(this.first + start) * PAGE_BYTES, (page + 1 - start) * PAGE_BYTES, PROTECTIONS[wanted[start]]]);
    }
    actual.set(wanted);
    return changes;
  }
}

export class Guard {
  private readonly pages = new WeakMap<Block, Pages>();
  private readonly changed = new Set<Pages>();
  private readonly released = new Set<Block>();
  /** Changes must reach the process in their order, whichever threads make them. */
  private updates: Promise<unknown> = Promise.resolve();

  constructor(private readonly runtime: Runtime) {}

  get isDue(): boolean {
    return this.changed.size + this.released.size > 0;
  }

  noteUse(block: Block, footprint: Footprint): void {
    if (block.hostAddress === undefined || !this.runtime.session.options.settings.checks.has("host-race")) return;
    const pages = this.pages.get(block) ?? new Pages(block);
    this.pages.set(block, pages);
    pages.guard(footprint);
    this.changed.add(pages);
  }

  /** The ledger has dropped entries of the block. */
  noteRelease(block: Block): void {
    if (this.pages.has(block)) this.released.add(block);
  }

  /** Before a thread goes back to the program. */
  async update(thread: HostThread): Promise<void> {
    const update = this.updates.then(async () => {
      for (const change of this.takeChanges()) await thread.call("protect", ...change);
    });
    this.updates = update.catch(() => {});
    await update;
  }

  /** The thread has touched a protected page. Tells whether that was one of these. */
  async fault(context: Context, address: number, isWrite: boolean): Promise<boolean> {
    const place = this.runtime.blocks.placeOf(address);
    const pages = place && !place.block.freedBy ? this.pages.get(place.block) : undefined;
    const page = Math.floor(address / PAGE_BYTES) - (pages?.first ?? 0);
    if (!place || !pages || !(page >= 0 && page < pages.wanted.length)) return false;
    if (await this.judge(context, place.block, place.offset, isWrite)) pages.wanted.fill(Level.open);
    this.changed.add(pages);
    await this.update(context.thread.host);
    pages.wanted[page] = pages.actual[page] = Level.open;
    await context.thread.host.call("protect", (pages.first + page) * PAGE_BYTES, PAGE_BYTES, PROTECTIONS[Level.open]);
    return true;
  }

  /** Tells whether it is a race. */
  private async judge(context: Context, block: Block, offset: number, isWrite: boolean): Promise<boolean> {
    const { ledger, queue, reporter } = this.runtime;
    const byte = [offset, offset + 1];
    for (const { operation, footprint } of ledger.entriesOf(block).reverse()) {
      const uses = USES.filter((use) => firstCommonByte(footprint[use] ?? [], byte) !== undefined);
      // A flag that the kernel raised tells the host that it has got so far.
      if (uses.includes("signals")) queue.noteAwaited([operation]);
      const use = uses.find((one) => LEVEL_FOR[one] >= (isWrite ? Level.noWrites : Level.closed));
      if (!use || operation.isAwaited) continue;
      const own = `the host ${isWrite ? "writes" : "reads"} offset ${offset} of ${block.region.name}`;
      const message = `${own}, which ${describe(operation)} ${VERBS[use]}: the host has not waited for that`;
      const fault = verdict("host-access", message, "wait for the stream, an event or the device first");
      await reporter.ofHost(fault, context.call, context, [endOf(operation, use)]);
      return true;
    }
    return false;
  }

  private takeChanges(): number[][] {
    for (const block of this.released) {
      const pages = this.pages.get(block) as Pages;
      pages.wanted.fill(Level.open);
      for (const { footprint } of this.runtime.ledger.entriesOf(block)) pages.guard(footprint);
      this.changed.add(pages);
    }
    const changes = [...this.changed].flatMap((pages) => pages.takeChanges());
    this.released.clear();
    this.changed.clear();
    return changes;
  }
}
