import { GOLDEN_RATIO, scramble } from "../api/elements/fill.js";

const WORD = 2 ** 32;

/** Choices that a seed fixes. Neighbouring seeds give unrelated ones. */
export class Random {
  private state: number;

  /** One seed has many streams. */
  constructor(seed: number, stream = 0) {
    this.state = scramble(scramble(Math.floor(seed / WORD)) + seed) ^ scramble(Math.imul(stream, GOLDEN_RATIO));
  }

  word(): number {
    this.state = (this.state + GOLDEN_RATIO) >>> 0;
    return scramble(this.state);
  }

  below(limit: number): number {
    return Math.floor((this.word() / WORD) * limit);
  }

  /** Both ends are possible. */
  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(share: number): boolean {
    return this.word() < share * WORD;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }

  weighted<Item>(choices: readonly (readonly [weight: number, item: Item])[]): Item {
    let rest = (this.word() / WORD) * choices.reduce((sum, [weight]) => sum + weight, 0);
    for (const [weight, item] of choices) {
      rest -= weight;
      if (rest < 0) return item;
    }
    return choices[0][1];
  }
}
