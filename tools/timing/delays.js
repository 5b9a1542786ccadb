// Decides which delays of a trace are replayed. They are left out of both spans, so the model gets no credit for them.
import { Pipe } from "#emulator/engines/cycle/pipes.js";
import { NO_WAIT } from "#isa/counters/index.js";

/** About the shortest trip to the second cache. A pause below it is always the model's job. */
const LONG_PAUSE = 200;
const BARRIER = /^s_barrier(_wait)?$/;

const instructionLineBytes = (target) => target.instructionLineBytes;
const isStamped = ({ stamp }) => stamp !== undefined;

/** Marks each step with the memories that it waits for, and with whether a barrier releases it. */
function withWaits(path) {
  const pending = new Map();
  let followsBarrier = false;
  return path.map((step) => {
    const { wait, events, instruction } = step;
    const awaits = new Set();
    for (const [counter, memories] of pending) {
      if (!wait || wait[counter] === NO_WAIT) continue;
      for (const memory of memories) awaits.add(memory);
      if (wait[counter] === 0) pending.delete(counter);
    }
    for (const { counter, memory } of events) pending.set(counter, new Set(pending.get(counter)).add(memory));
    const marked = { ...step, awaits, followsBarrier };
    followsBarrier = BARRIER.test(instruction.mnemonic) || (followsBarrier && !isStamped(step));
    return marked;
  });
}

/**
 * What the trace shows of a long pause before a step, and when it was over if memory explains it. Traces do not label
 * pauses, so each cause is an inference, and "after a wait" is the least certain.
 */
function explainPause(step, before, all, target) {
  const { stamp, since, timing } = step;
  if (timing.pipe === Pipe.vectorMemory) return { cause: "memory issue", until: stamp };
  const lastLine = ({ pc, instruction }) => Math.floor((pc + instruction.size - 1) / instructionLineBytes(target));
  const firstVisit = Math.min(...all.filter((other) => lastLine(other) === lastLine(step)).map((other) => other.stamp));
  if (firstVisit - since > LONG_PAUSE) return { cause: "first fetch", until: firstVisit };
  const others = all.filter((other) => other.stamp > since && other.stamp < stamp);
  if (before.awaits.has("vector") && others.length === 0) return { cause: "after a wait", until: stamp };
  const stamps = [since, stamp, ...others.map((other) => other.stamp)].sort((a, b) => a - b);
  const isIdle = stamps.some((later, index) => later - stamps[index - 1] > LONG_PAUSE / 2);
  return { cause: isIdle ? "unexplained" : "other waves" };
}

/**
 * Gives each step of the waves that were traced together a `delay`, and the `cause` of any long pause before it.
 * Waits for global and scalar memory and barriers are always replayed. `replaysPauses` adds the pauses that memory
 * explains.
 */
export function withDelays(paths, target, replaysPauses) {
  const marked = paths.map(withWaits);
  const all = marked.flat().filter(isStamped);
  return marked.map((path) =>
    path.map((step, index) => {
      if (!isStamped(step)) return { ...step, delay: 0 };
      const { stamp, since, timing, awaits, followsBarrier } = step;
      const delayUntil = (cycle) => Math.max(cycle - since - timing.issueCycles - timing.pause, 0);
      const isReplayed = followsBarrier || [...awaits].some((memory) => memory !== "lds");
      if (isReplayed) return { ...step, delay: delayUntil(stamp) };
      if (delayUntil(stamp) <= LONG_PAUSE) return { ...step, delay: 0 };
      const { cause, until } = explainPause(step, path.slice(0, index).findLast(isStamped), all, target);
      return { ...step, cause, delay: replaysPauses && until ? delayUntil(until) : 0 };
    }),
  );
}
