import { PAGE_BYTES } from "../host-memory.js";
import type { Block, Place } from "./blocks.js";

/** What holds until the program says otherwise. -2 is `hipInvalidDeviceId`. */
const FIRST_VALUES = {
  isReadMostly: 0,
  isCoarse: 0,
  isUsedByDevice: 0,
  isUsedByHost: 0,
  preferredDevice: -2,
  lastPrefetch: -2,
} as const;

export type Hint = keyof typeof FIRST_VALUES;

/** What the program has said about each page of its blocks. It changes no result, but can be asked for again. */
export class Hints {
  private readonly byBlock = new WeakMap<Block, Partial<Record<Hint, Int8Array>>>();

  set(place: Place, bytes: number, hint: Hint, value: number): void {
    this.pagesOf(place, bytes, hint).fill(value);
  }

  /** Absent if the pages differ. */
  common(place: Place, bytes: number, hint: Hint): number | undefined {
    const pages = this.pagesOf(place, bytes, hint);
    return pages.every((value) => value === pages[0]) ? pages[0] : undefined;
  }

  private pagesOf({ block, offset }: Place, bytes: number, hint: Hint): Int8Array {
    const hints = this.byBlock.get(block) ?? {};
    this.byBlock.set(block, hints);
    const pages = hints[hint] ?? new Int8Array(Math.ceil(block.region.size / PAGE_BYTES)).fill(FIRST_VALUES[hint]);
    hints[hint] = pages;
    return pages.subarray(Math.floor(offset / PAGE_BYTES), Math.ceil((offset + bytes) / PAGE_BYTES));
  }
}
