import type { Clock } from "./clock.js";
import { WordHistory } from "./word-history.js";

/** Histories are kept for this many of the first words, and as many of the latest. */
const MOST_WORDS = 1 << 18;
const PAGE_BITS = 8;
const PAGE_WORDS = 1 << PAGE_BITS;

/** What the race detector knows of each word of one memory. */
export class ShadowMemory {
  private readonly first = new Map<number, WordHistory>();
  private readonly recent = new Map<number, WordHistory>();
  /** Never forgotten, since that would make ordered accesses look like a race. */
  private readonly releases = new Map<number, Clock[]>();

  historyOf(word: number): WordHistory {
    const known = this.first.get(word) ?? this.recent.get(word);
    if (known) return known;
    if (this.recent.size >= MOST_WORDS) this.recent.clear();
    const history = new WordHistory();
    (this.first.size < MOST_WORDS ? this.first : this.recent).set(word, history);
    return history;
  }

  /** What the writers of the word's present value knew. */
  releasedAt(word: number): Clock {
    return this.releases.get(word >>> PAGE_BITS)?.[word % PAGE_WORDS];
  }

  setReleased(word: number, clock: Clock): void {
    const page = this.releases.get(word >>> PAGE_BITS) ?? new Array<Clock>(PAGE_WORDS);
    this.releases.set(word >>> PAGE_BITS, page);
    page[word % PAGE_WORDS] = clock;
  }
}
