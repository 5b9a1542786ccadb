import type { LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { Wave } from "../../state/wave.js";

const MOST_PLACES = 1024;
const NO_WORDS: ReadonlyMap<number, number> = new Map();

/** What a wave last found at one place in global memory or LDS. */
export interface Reading {
  site: Site;
  /** All that have found this, once there are several. Only a site that comes round again can be a poll. */
  sites?: Set<Site>;
  /** Whether it is an atomic, or a load that bypasses caches, in global memory. */
  isMarked: boolean;
  /** Of the addresses and the values in all lanes. */
  checksum: number;
  barriersPassed: number;
  /** How often it has found the same since the wave last touched a new place. */
  repeats: number;
  /** Once it repeats: the words, by their index in the heap. */
  words: ReadonlyMap<number, number>;
}

/** `new`: the wave has not been there, so it is at work. `changed`: a value that had repeated is another now. */
export type Novelty = "new" | "changed" | "repeated" | "none";

function wordsOf({ words }: Wave, { lanes }: LaneAccesses): Map<number, number> {
  const found = new Map<number, number>();
  for (const { host, bytesInside } of lanes)
    for (let byte = 0; byte < bytesInside; byte += 4) found.set((host + byte) >>> 2, words[(host + byte) >>> 2]);
  return found;
}

function checksumOf({ words }: Wave, { lanes }: LaneAccesses): number {
  let checksum = 0;
  for (const { host, bytesInside } of lanes) {
    const first = host >>> 2;
    for (let index = first; 4 * (index - first) < bytesInside; index++)
      checksum = (Math.imul(checksum ^ words[index], 0x01000193) + index) | 0;
  }
  return checksum;
}

/** The places that one wave has lately touched, each known by the address in the first lane. */
export class RecentReads {
  readonly repeating = new Set<Reading>();
  private readonly places = new Map<number, Reading | undefined>();

  constructor(private readonly wave: Wave) {}

  at({ lanes }: LaneAccesses): Reading | undefined {
    return this.places.get(lanes[0].host);
  }

  /** A wave does not wait for a word that it writes itself. */
  noteWrite(accesses: LaneAccesses): Novelty {
    const reading = this.at(accesses);
    if (reading) this.repeating.delete(reading);
    return this.visit(accesses, undefined) ? "new" : "none";
  }

  noteRead(site: Site, isMarked: boolean, accesses: LaneAccesses): Novelty {
    const { wave } = this;
    const { barriersPassed } = wave;
    const checksum = checksumOf(wave, accesses);
    const last = this.at(accesses);
    // Across a barrier, a plain read takes what the group has to say, and waits for nothing.
    if (last?.checksum === checksum && (isMarked || last.barriersPassed === barriersPassed)) {
      if (site !== last.site) {
        last.sites ??= new Set([last.site]);
        const isFirstVisit = !last.sites.has(site);
        last.sites.add(site);
        if (isFirstVisit) return "none";
      }
      last.repeats = this.repeating.has(last) ? last.repeats + 1 : 1;
      [last.site, last.isMarked] = [site, isMarked];
      if (last.words.size === 0) last.words = wordsOf(wave, accesses);
      this.repeating.add(last);
      return "repeated";
    }
    if (this.visit(accesses, { site, isMarked, checksum, barriersPassed, repeats: 0, words: NO_WORDS })) return "new";
    return last && this.repeating.delete(last) && last.checksum !== checksum ? "changed" : "none";
  }

  /** Tells whether the place is new. */
  private visit({ lanes }: LaneAccesses, reading: Reading | undefined): boolean {
    const { places } = this;
    const isNew = !places.has(lanes[0].host);
    if (isNew && places.size >= MOST_PLACES) places.clear();
    if (isNew && this.repeating.size > 0) this.repeating.clear();
    places.set(lanes[0].host, reading);
    return isNew;
  }
}
