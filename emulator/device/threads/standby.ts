import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";

/** Workers that have started up and have no assignment yet. They keep no process alive. */
const waiting: Worker[] = [];

/** One on standby sends an empty message when it is ready. */
const startWorker = (isOnStandby: boolean): Worker =>
  new Worker(new URL("./worker.js", import.meta.url), { workerData: { isOnStandby } });

/**
 * Starts the workers of a run on this many threads ahead of it, and settles when they are ready. Once the JIT has set
 * a flag of V8, Node can no longer use its own saved bytecode, and a worker takes twice as long to start.
 */
export async function standBy(threads: number): Promise<void> {
  const startOne = async (): Promise<void> => {
    const worker = startWorker(true);
    await once(worker, "message");
    worker.unref();
    waiting.push(worker);
  };
  // One that fails to start is tried again when it is needed, and its failure is reported then.
  await Promise.allSettled(Array.from({ length: Math.min(threads, availableParallelism()) - 1 }, startOne));
}

/** It keeps no process alive. */
export function takeWorker(): Worker {
  const worker = waiting.pop() ?? startWorker(false);
  worker.unref();
  return worker;
}
