// Follows every path through a kernel, and what is pending on it.
import { successorsOf } from "./instructions.js";

/** No counter goes higher, and the cap makes loops end. */
const MOST_YOUNGER = 64;
/** An operation is tracked as the number of younger ones on its counter, or as this once it is complete. */
export const COMPLETE = -1;

/**
 * Gives the outcomes of all paths from `start`, each as far as its return there. `step` takes a state and an
 * instruction, and gives the next state, or a string that is the path's outcome.
 */
export function outcomesFrom(start, firstState, instructions, step) {
  const outcomes = new Set();
  const visited = new Set();
  const work = [[start, firstState]];
  for (const [from, state] of work) {
    for (const instruction of successorsOf(from, instructions)) {
      const key = `${instruction.index} ${JSON.stringify(state)}`;
      if (visited.has(key)) continue;
      visited.add(key);
      const next = step(state, instruction);
      if (typeof next === "string") outcomes.add(next);
      else if (instruction !== start) work.push([instruction, next]);
    }
  }
  return [...outcomes];
}

function counterOf({ access, loaded, isWriteBack }, { loadCounter, storeCounter }) {
  if (loaded.length > 0) return loadCounter;
  return access || isWriteBack ? storeCounter : undefined;
}

/** What becomes of an operation on `counter` when the wave passes an instruction. */
export function advance(younger, counter, instruction, family) {
  if (younger === COMPLETE || instruction.counts[counter] <= younger) return COMPLETE;
  return counterOf(instruction, family) === counter ? Math.min(younger + 1, MOST_YOUNGER) : younger;
}
