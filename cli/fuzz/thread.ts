import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Choices } from "../../fuzz/builds.js";
import type { Lead, Reduced, Tried } from "../../fuzz/tasks.js";
import { badInput } from "../../isa/errors.js";
import type { Llc } from "./llc.js";

export interface Setup extends Choices {
  readonly seed: number;
  readonly llc: Llc;
  /** In shared memory, since a thread at work hears no message. It is not 0 once reductions are to end. */
  readonly stopFlag: Int32Array;
  /** When they end in any case, as `Date.now` counts. */
  readonly deadline: number;
}

export type Task = { readonly kind: "try"; readonly number: number } | { readonly kind: "reduce"; readonly lead: Lead };

export type Answer = { readonly result: Tried | Reduced } | { readonly refusal: string };

/** Code that runs once leaves much garbage. */
const LIMITS = { maxYoungGenerationSizeMb: 128 };

export class Thread {
  private readonly worker: Worker;

  constructor(setup: Setup) {
    this.worker = new Worker(new URL("./fuzz-worker.js", import.meta.url), {
      workerData: setup,
      resourceLimits: LIMITS,
    });
  }

  tryProgram(number: number): Promise<Tried> {
    return this.ask({ kind: "try", number }) as Promise<Tried>;
  }

  reduce(lead: Lead): Promise<Reduced> {
    return this.ask({ kind: "reduce", lead }) as Promise<Reduced>;
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }

  private async ask(task: Task): Promise<Tried | Reduced> {
    this.worker.postMessage(task);
    const [answer] = (await once(this.worker, "message")) as [Answer];
    if ("refusal" in answer) throw badInput(answer.refusal);
    return answer.result;
  }
}
