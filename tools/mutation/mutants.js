// A mutant is the `address` of a wait, and the `wait` to put there. `counters` are those whose counts it changes.
import { countersOf, EMPTY_WAIT, encodeWait, NO_WAIT } from "#isa/counters/index.js";

/** The deletion of the wait at a site, and a weakening for each count that it has. Other sites have no mutants. */
export function mutantsOf({ address, instruction, wait }, target) {
  if (!wait || !instruction.mnemonic.startsWith("s_wait")) return [];
  const counters = countersOf(target).filter(({ id }) => wait[id] !== NO_WAIT);
  if (counters.length === 0) return [];
  const place = `0x${address.toString(16)}`;
  const deletion = {
    name: `${place} deleted`,
    kind: "deleted",
    address,
    wait: EMPTY_WAIT,
    counters: counters.map(({ id }) => id),
  };
  const weakenings = counters.map(({ id, name, maximum }) => ({
    name: `${place} ${name} weakened`,
    kind: "weakened",
    address,
    wait: wait.with(id, wait[id] + 1 < maximum ? wait[id] + 1 : NO_WAIT),
    counters: [id],
  }));
  return [deletion, ...weakenings.filter((mutant) => encodeWait(mutant.wait, target).length <= 1)];
}
