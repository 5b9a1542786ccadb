// Puts mutants that cannot disturb each other into batches, each of which takes one run.
import { countKey } from "./forecast.js";

/** First fit. `changes` and `needs` give sets of keys, and no member of a batch changes what another needs. */
function pack(mutants, changes, needs) {
  const batches = [];
  for (const mutant of mutants) {
    const [changed, needed] = [changes(mutant), needs(mutant)];
    const fits = (batch) =>
      !changed.some((key) => batch.needed.has(key)) && !needed.some((key) => batch.changed.has(key));
    if (!batches.some(fits)) batches.push({ members: [], changed: new Set(), needed: new Set() });
    const batch = batches.find(fits);
    batch.members.push(mutant);
    for (const key of changed) batch.changed.add(key);
    for (const key of needed) batch.needed.add(key);
  }
  return batches.map(({ members }) => members);
}

/** For mutants with an expected fault: no other changed wait runs between the two, or within `spacing` instructions. */
export function batchesOfFaulty(mutants, spacing) {
  const waitsNear = ({ fault: { waits, from, to } }) =>
    waits.filter(({ time }) => time >= from - spacing && time <= to + spacing).map(({ address }) => address);
  return pack(mutants, ({ address }) => [address], waitsNear);
}

/** For the others: none weakens a count that makes up for another. */
export function batchesOfHarmless(mutants) {
  const changes = ({ address, counters }) => counters.map((counter) => countKey(address, counter));
  return pack(mutants, changes, ({ coveredBy }) => [...coveredBy]);
}

/** The mutants that `fails` holds for alone. A batch that passes clears all its members, and one that fails is halved. */
export async function culprits(batches, fails) {
  const found = [];
  for (const batch of batches) {
    if (!(await fails(batch))) continue;
    const half = Math.ceil(batch.length / 2);
    found.push(...(batch.length === 1 ? batch : await culprits([batch.slice(0, half), batch.slice(half)], fails)));
  }
  return found;
}
