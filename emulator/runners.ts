import { Interpreter } from "./interpreter/interpreter.js";
import type { EngineName, RunOptions } from "./job.js";
import type { Machine } from "./machine.js";
import { type GroupQueue, type Runner, Scheduler } from "./scheduler.js";

export type RunnerFactory = (machine: Machine, nextGroup: GroupQueue, options: RunOptions) => Runner;

/** Loads only the engine that is asked for. */
export async function loadRunner(engine: EngineName): Promise<RunnerFactory> {
  if (engine === "cycle") {
    const { CycleRunner } = await import("./cycle/runner.js");
    return (machine, _nextGroup, options) => new CycleRunner(machine, options);
  }
  const jit = engine === "jit" ? await import("./jit/jit.js") : undefined;
  return (machine, nextGroup, { seed, jitMode }) => {
    const interpreter = new Interpreter(machine);
    const waveRunner = jit ? new jit.Jit(machine, interpreter, jitMode) : interpreter;
    return new Scheduler(machine, waveRunner, interpreter, nextGroup, seed);
  };
}
