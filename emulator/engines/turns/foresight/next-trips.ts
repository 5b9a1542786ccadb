import type { Site } from "../../../code/site.js";
import type { Wave } from "../../../state/wave.js";
import type { Machine } from "../../machine.js";
import type { CodeAhead } from "./code-ahead.js";
import { Future } from "./future.js";
import { SharedWords } from "./shared-words.js";
import { Stepper } from "./stepper.js";

const LONGEST_WALK = 4096;
/** A loop is at work if this many instructions keep giving its lanes new values of their own. A random back-off has fewer. */
const LEAST_WORK = 8;

/** What an instruction has computed, if that differs from lane to lane. */
function ownValuesOf(future: Future, { steps, writes }: Site): string | undefined {
  const result = writes.find(({ file, lanes }) => file === "vector" && lanes === "active");
  const computes = steps.accesses.length === 0 && steps.result.writes.some(({ value }) => value.kind === "apply");
  if (!result || !computes) return undefined;
  const { words } = future.vectorRow(result.register);
  const values = future.lanesIn()?.map((lane) => words[lane]);
  return values?.some((value) => value !== values[0]) ? values.join() : undefined;
}

/** Looks a few trips ahead of a wave that is about to repeat a read, to tell a poll from other loops. */
export class NextTrips {
  constructor(
    private readonly machine: Machine,
    private readonly code: CodeAhead,
  ) {}

  /** Whether the wave goes on to decide something by these words. */
  areSteeredBy(wave: Wave, words: Iterable<number>, trips: number): boolean {
    return this.walk(wave, words, trips, () => {});
  }

  /** Whether the loop computes results, and only looks at a flag in passing. */
  doWork(wave: Wave): boolean {
    const latest = new Map<number, string>();
    const working = new Set<number>();
    this.walk(wave, [], 2, (future, site) => {
      const values = ownValuesOf(future, site);
      if (values === undefined) return;
      if (values !== (latest.get(site.address) ?? values)) working.add(site.address);
      latest.set(site.address, values);
    });
    return working.size >= LEAST_WORK;
  }

  /** Goes the one way that is known, and tells whether it came to a fork. Only the given words are unknown. */
  private walk(
    wave: Wave,
    words: Iterable<number>,
    trips: number,
    visit: (after: Future, site: Site) => void,
  ): boolean {
    const shared = new SharedWords(this.machine.heap);
    for (const word of words) shared.changing.add(word);
    const future = new Future(wave);
    let steps = 0;
    const stepper = new Stepper(this.machine, shared, () => (wave.instructions + steps) | 0);
    for (let tripsLeft = trips; steps < LONGEST_WALK && tripsLeft > 0; steps++) {
      const site = this.code.siteFor(future);
      const following = site && stepper.step(future, site, new Map());
      if (!following) return future.lanesIn() === undefined;
      if (following.length > 1) return true;
      visit(future, site);
      if (future.pc === wave.pc) tripsLeft--;
    }
    return false;
  }
}
