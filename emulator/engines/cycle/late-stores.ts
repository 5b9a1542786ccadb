import { groupSharesCache } from "../../code/kernel-code.js";
import type { LaneAccesses } from "../../code/lane-accesses.js";
import { Space } from "../../state/in-flight.js";
import { Field } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { Machine } from "../machine.js";
import type { Operation } from "./counters.js";

// The interpreter stores at once, and this table keeps the word that each store replaced. Until the store lands, a load
// by another wave runs with the old word swapped back in. A store may always land early, so an entry can be dropped
// whenever that is convenient: when its place in the table is needed, or when its word is written again.

const TABLE_BITS = 15;
const TABLE_SIZE = 1 << TABLE_BITS;

const placeOf = (word: number): number => (word + Math.imul(word >>> TABLE_BITS, 0x9e3779b1)) & (TABLE_SIZE - 1);

export class LateStores {
  /** Indices into the heap's words. Zero marks a free place. */
  private readonly words = new Int32Array(TABLE_SIZE);
  private readonly replaced = new Int32Array(TABLE_SIZE);
  private readonly stores: (Operation | undefined)[] = new Array(TABLE_SIZE).fill(undefined);
  /** The places whose old words are in the heap for the present instruction. */
  private readonly swapped = new Set<number>();
  /** Whether the waves of a group see each other's global stores at once, through a cache that they share. */
  readonly groupSharesCache: boolean;

  constructor(private readonly machine: Machine) {
    this.groupSharesCache = groupSharesCache(machine);
  }

  /** Before a store, or before an atomic, which has no `operation` since it acts on memory itself. */
  beforeWrite(accesses: LaneAccesses, operation: Operation | undefined): void {
    const heapWords = this.machine.heap.words;
    for (const access of accesses.lanes) {
      const store = access.space === Space.lds ? operation?.ldsPart : operation;
      for (let byte = 0; byte < access.bytesInside; byte += 4) {
        const word = accesses.hostOf(access, byte) >>> 2;
        const place = placeOf(word);
        this.words[place] = store ? word : 0;
        this.replaced[place] = heapWords[word];
        this.stores[place] = store;
      }
      // A misaligned access ends in one more word, of which no older value may stay behind.
      if ((access.host & 3) !== 0 && access.bytesInside > 0)
        this.dropTail(accesses.hostOf(access, access.bytesInside - 1), store);
    }
  }

  /**
   * Gives the cycle at which the load can start. The race detector takes a load to read the last store, and to learn what
   * its wave knew. So while that runs, a global load waits for the store where it would get the old word.
   */
  beforeRead(wave: Wave, accesses: LaneAccesses, cycle: number): number {
    let startsAt = cycle;
    if (accesses.spaces === Space.scratch) return startsAt;
    for (const access of accesses.lanes) {
      for (let byte = 0; byte < access.bytesInside; byte += 4) {
        const word = accesses.hostOf(access, byte) >>> 2;
        const place = placeOf(word);
        if (this.words[place] !== word) continue;
        const store = this.stores[place];
        if (!store || store.landsAt <= cycle || this.sees(wave, store, access.space)) continue;
        if (this.machine.judgesRaces && access.space === Space.global) {
          startsAt = Math.max(startsAt, store.endsAt);
          continue;
        }
        if (!this.swapped.has(place)) this.swap(place);
        this.swapped.add(place);
      }
    }
    return startsAt;
  }

  /** After each access. */
  showFinal(): void {
    if (this.swapped.size === 0) return;
    for (const place of this.swapped) this.swap(place);
    this.swapped.clear();
  }

  landAll(): void {
    this.words.fill(0);
  }

  /** Takes back what has yet to land in a wave's scratch, which it has given up. */
  loseScratch(wave: Wave, cycle: number): void {
    const first = wave.scalar(Field.scratch) >>> 2;
    const end = first + Math.ceil(wave.scalar(Field.storeTop) / 4) * wave.size;
    for (let word = first; word < end; word++) {
      const place = placeOf(word);
      if (this.words[place] !== word || (this.stores[place]?.landsAt ?? 0) <= cycle) continue;
      this.swap(place);
      this.words[place] = 0;
    }
  }

  private sees(wave: Wave, store: Operation, space: Space): boolean {
    if (store.site.events[0].guards === "lds") return false;
    if (store.wave === wave) return true;
    if (space !== Space.global || !this.groupSharesCache || store.wave.group !== wave.group) return false;
    // The reader may go on to publish it.
    store.land();
    return true;
  }

  private dropTail(lastByte: number, store: Operation | undefined): void {
    const place = placeOf(lastByte >>> 2);
    if (this.stores[place] !== store) this.words[place] = 0;
  }

  private swap(place: number): void {
    const heapWords = this.machine.heap.words;
    const word = this.words[place];
    [heapWords[word], this.replaced[place]] = [this.replaced[place], heapWords[word]];
  }
}
