// Gives each mutant its verdict, from runs of changed code on a real engine with every check on.
import { Interpreter } from "#emulator/engines/interpreter/interpreter.js";
import { Jit } from "#emulator/engines/jit/jit.js";
import { PollWatch } from "#emulator/engines/turns/poll-watch.js";
import { Scheduler } from "#emulator/engines/turns/scheduler.js";
import { batchesOfFaulty, batchesOfHarmless, culprits } from "./batches.js";
import { momentOf } from "./forecast.js";

/** Instructions between the mutants of a batch. The JIT's eager traces are shorter, so none holds two mutants. */
const JIT_SPACING = 100;

/** Thrown to end a run that has shown what it was for. */
class Enough {}

export class Judge {
  runs = 0;
  /** How many instructions the JIT ran in all, and how many of them as WebAssembly. */
  jitInstructions = { all: 0, translated: 0 };

  constructor(subject, engine) {
    this.subject = subject;
    this.engine = engine;
  }

  /** Gives those with no finding. */
  async survivors(mutants) {
    const caught = new Set();
    const faulty = mutants.filter(({ fault }) => fault);
    for (const batch of batchesOfFaulty(faulty, this.engine === "jit" ? JIT_SPACING : 0)) {
      for (const mutant of await this.confirmed(batch)) caught.add(mutant);
    }
    const open = mutants.filter((mutant) => !caught.has(mutant));
    const isDoubtful = ({ fault, mayRace }) => fault || mayRace;
    const alone = open.filter(isDoubtful).map((mutant) => [mutant]);
    const together = batchesOfHarmless(open.filter((mutant) => !isDoubtful(mutant)));
    for (const mutant of await culprits([...alone, ...together], (batch) => this.hasFinding(batch))) caught.add(mutant);
    return mutants.filter((mutant) => !caught.has(mutant));
  }

  /** The members whose fault is reported just when, where and why it was expected. */
  async confirmed(batch) {
    const awaited = new Map(batch.map((mutant) => [mutant.fault.moment, mutant]));
    const confirmed = [];
    await this.runUntil(batch, (moment, { address, related = [] }) => {
      const mutant = awaited.get(moment);
      if (mutant?.fault.address === address && related.some((end) => end.address === mutant.fault.pending)) {
        confirmed.push(mutant);
        awaited.delete(moment);
      }
      return awaited.size === 0;
    });
    return confirmed;
  }

  hasFinding(batch) {
    return this.runUntil(batch, () => true);
  }

  /** Tells whether `isEnough` held for some fault. */
  async runUntil(batch, isEnough) {
    this.runs++;
    const watch = (machine) => {
      machine.findings.onFault = (wave, fault) => {
        if (isEnough(momentOf(machine, wave), fault)) throw new Enough();
      };
    };
    const kind = this.engine === "jit" ? (...setup) => this.jitEngine(batch, ...setup) : undefined;
    try {
      const { error } = await this.subject.run(batch, { engine: this.engine, watch, kind });
      if (error) throw error;
      return false;
    } catch (thrown) {
      if (thrown instanceof Enough) return true;
      throw thrown;
    }
  }

  /**
   * After a fault the JIT would interpret up to the next branch, and so find the next mutant by luck. Ending its turn
   * after each expected fault sends it back to translated code.
   */
  jitEngine(batch, machine, launcher, { seed }) {
    const interpreter = new Interpreter(machine);
    const jit = new Jit(machine, interpreter, "eager");
    const ends = batch.flatMap(({ fault }) => (fault ? fault.to + 1 : [])).sort((a, b) => a - b);
    const run = (wave, instructions) => {
      const [start, translated] = [wave.instructions, jit.translatedInstructions];
      try {
        jit.run(wave, Math.min(instructions, (ends.find((end) => end > start) ?? Infinity) - start));
      } finally {
        this.jitInstructions.all += wave.instructions - start;
        this.jitInstructions.translated += jit.translatedInstructions - translated;
      }
    };
    const runTogether = ends.length === 0 ? (...turn) => jit.runTogether(...turn) : undefined;
    const polls = new PollWatch(machine);
    return (nextGroup) => new Scheduler(machine, launcher, { run, runTogether }, polls, nextGroup, seed);
  }
}
