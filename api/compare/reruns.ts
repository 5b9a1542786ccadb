// Runs a build in other ways that are as right as the first. What changes then is not the build's to decide.
import type { BufferSpec } from "../../emulator/device/job.js";
import { Garbage } from "../../emulator/probes/garbage.js";
import { engineInOrder, type Order } from "../../emulator/probes/other-order.js";
import { GOLDEN_RATIO, scramble } from "../elements/fill.js";
import type { Entrant, Trial, Variation } from "./build.js";

/** A longer run gets translated code, and so less even turns. */
const MOST_INSTRUCTIONS_INTERPRETED = 2e6;
const LONGEST_RAGGED_TURN = 64;
const LONGEST_DELAY = 1024;
/** Another order can make waves spin for longer, or for ever. */
const SLOWDOWN_ALLOWED = 10;
const INSTRUCTIONS_ALLOWED = 1e6;

type Words = () => number;

function randomWords(seed: number): Words {
  let count = 0;
  return () => scramble(scramble(seed) + Math.imul(++count, GOLDEN_RATIO));
}

function shuffle<Item>(items: Item[], next: Words): void {
  for (let last = items.length - 1; last > 0; last--) {
    const other = next() % (last + 1);
    [items[last], items[other]] = [items[other], items[last]];
  }
}

/** The first two put any two waves in both orders, and the third lets all load before any stores. */
function orders(): Order[] {
  const next = randomWords(1);
  const delay = (): number => 1 + (next() % LONGEST_DELAY);
  const shuffled: Order = { arrange: (items) => shuffle(items, next), delay };
  const ragged: Order = { ...shuffled, turn: () => 1 + (next() % LONGEST_RAGGED_TURN) };
  return [
    { arrange: (items) => void items.reverse(), delay },
    { arrange: () => {}, delay },
    { ...shuffled, turn: () => 1 },
    shuffled,
    ragged,
    shuffled,
  ];
}

const limitFor = ({ outcome }: Entrant): number => SLOWDOWN_ALLOWED * outcome.stats.instructions + INSTRUCTIONS_ALLOWED;

/** An order in which the build does not finish says nothing about its results. */
export async function* inOtherOrders(entrant: Entrant, maxInstructions = limitFor(entrant)): AsyncGenerator<Trial> {
  const isLong = entrant.outcome.stats.instructions > MOST_INSTRUCTIONS_INTERPRETED;
  for (const order of orders()) {
    const trial = await entrant.build.run({ checks: new Set(), maxInstructions, engine: engineInOrder(order, isLong) });
    if (trial.outcome.finished) yield trial;
  }
}

function withGarbage(buffer: BufferSpec, words: () => Words): BufferSpec {
  const { unset, unsetBits } = buffer;
  if (!unset && !unsetBits) return buffer;
  const initialize: BufferSpec["initialize"] = (bytes, addressOf) => {
    buffer.initialize?.(bytes, addressOf);
    const next = words();
    for (let at = 0; at < bytes.length; at++) bytes[at] ^= (next() >> (8 * (at & 3))) & (unsetBits?.[at] ?? 0xff);
  };
  return { ...buffer, unset: false, unsetBits: undefined, initialize };
}

/** With other values in all that starts unset. Until a build uses such a value, the marks on its results say it all. */
export async function* withOtherUnsetValues(entrant: Entrant): AsyncGenerator<Trial> {
  const { build, outcome } = entrant;
  if (!outcome.findings.some(({ rule }) => rule === "uninitialized")) return;
  for (const words of [() => () => 1, () => () => -1, () => randomWords(2)]) {
    const variation: Variation = {
      checks: new Set(["uninitialized"]),
      maxInstructions: limitFor(entrant),
      job: { buffers: build.job.buffers.map((buffer) => withGarbage({ ...buffer, comparedBytes: 0 }, words)) },
      probes: [new Garbage(words())],
    };
    yield await build.run(variation);
  }
}
