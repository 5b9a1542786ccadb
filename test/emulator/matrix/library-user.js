// A program that runs a kernel through the library, and prints what it got. With a third argument it does so in a worker.
import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";

const [kernel, launch, inWorker] = process.argv.slice(2);

if (inWorker) new Worker(new URL(import.meta.url), { argv: [kernel, launch] });
else {
  const { load, run } = await import("#api/index.js");
  const { findings, expectations } = await run(await load(readFileSync(kernel)), { launch: readFileSync(launch) });
  console.log(JSON.stringify({ findings, expectations }));
}
