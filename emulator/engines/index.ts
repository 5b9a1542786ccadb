import type { Recording } from "./cycle/recording.js";
import type { CycleOptions } from "./cycle/runner.js";
import type { Launcher } from "./groups/launcher.js";
import { Interpreter } from "./interpreter/interpreter.js";
import type { Machine } from "./machine.js";
import type { EngineName, GroupQueue, JitMode, Runner } from "./runner.js";
import { PollWatch } from "./turns/poll-watch.js";
import { Scheduler } from "./turns/scheduler.js";

export interface EngineOptions extends CycleOptions {
  readonly engine: EngineName;
  readonly jitMode?: JitMode;
}

export type EngineRunner = Runner & { readonly cycles?: number; recording?(): Recording | undefined };

/** Makes an engine for one machine. That starts a runner for each attempt, and keeps what it learns between them. */
export type EngineKind = (
  machine: Machine,
  launcher: Launcher,
  options: EngineOptions,
) => (nextGroup: GroupQueue) => EngineRunner;

/** Loads only the engine that is asked for. */
export async function loadEngine(name: EngineName): Promise<EngineKind> {
  if (name === "cycle") return (await import("./cycle/runner.js")).cycleEngine;
  const jit = name === "jit" ? await import("./jit/jit.js") : undefined;
  return (machine, launcher, { seed, jitMode }) => {
    const interpreter = new Interpreter(machine);
    const engine = jit ? new jit.Jit(machine, interpreter, jitMode) : interpreter;
    const polls = new PollWatch(machine);
    return (nextGroup) => new Scheduler(machine, launcher, engine, polls, nextGroup, seed);
  };
}
