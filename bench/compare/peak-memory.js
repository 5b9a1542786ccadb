// Loaded into a measured process with --import. Writes its peak resident bytes to file descriptor 3.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

if (isMainThread) process.once("exit", () => writeSync(3, `${process.resourceUsage().maxRSS * 1024}`));
