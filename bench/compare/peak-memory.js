// Loaded into a measured process with --import. Writes its peak resident bytes to file descriptor 3.
import { readFileSync, writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

// getrusage would count the memory of the parent that forked this process.
const peakKibibytes = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);

if (isMainThread) process.once("exit", () => writeSync(3, `${peakKibibytes() * 1024}`));
