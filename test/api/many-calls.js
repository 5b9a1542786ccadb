// Prints how many MiB are resident after each quarter of many calls of the library. It never asks for a collection.
import { readFileSync } from "node:fs";
import { load, openDevice, run } from "#api/index.js";

const [way, calls, groups] = [process.argv[2], ...process.argv.slice(3).map(Number)];
const count = 256 * groups;
const program = await load(readFileSync("programs/kernels/saxpy-gfx1100.hsaco"));
const ones = new Float32Array(count).fill(1);
const launchOn = (x, y) => ({ groups, groupSize: 256, args: [{ f32: 1 }, x, y, { u32: count }] });

async function throughRun() {
  return async () =>
    (await run(program, { launch: launchOn({ buffer: ones }, { buffer: ones }), threads: 1 })).finished;
}

async function throughDevice() {
  const device = await openDevice();
  const kernel = await device.load(program);
  return async () => {
    const buffers = [device.allocate(ones), device.allocate(ones)];
    const { finished } = await device.launch(kernel, launchOn(...buffers));
    for (const buffer of buffers) device.free(buffer);
    return finished;
  };
}

const call = await (way === "run" ? throughRun() : throughDevice());
const resident = [];
for (let made = 1; made <= calls; made++) {
  if (!(await call())) throw new Error("a launch did not finish");
  if (made % (calls / 4) === 0) resident.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
}
console.log(JSON.stringify(resident));
