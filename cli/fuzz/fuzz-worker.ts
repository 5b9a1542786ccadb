// A thread of `wavesan fuzz`. It does one task at a time.
import { parentPort, workerData } from "node:worker_threads";
import { reduceLead, tryProgram, type Workshop } from "../../fuzz/tasks.js";
import { WavesanError } from "../../isa/errors.js";
import { compileWith } from "./llc.js";
import type { Answer, Setup, Task } from "./thread.js";

const { llc, stopFlag, deadline, ...settled } = workerData as Setup;

const workshop: Workshop = {
  ...settled,
  compile: (ir, build) => compileWith(llc, ir, build),
  isOver: () => Atomics.load(stopFlag, 0) !== 0 || Date.now() > deadline,
};

async function answer(task: Task): Promise<Answer> {
  try {
    return {
      result: await (task.kind === "try" ? tryProgram(workshop, task.number) : reduceLead(workshop, task.lead)),
    };
  } catch (error) {
    if (error instanceof WavesanError) return { refusal: error.message };
    throw error;
  }
}

parentPort?.on("message", async (task: Task) => parentPort?.postMessage(await answer(task)));
