import { fstatSync, writeFileSync } from "node:fs";
import { failureTo } from "./files.js";
import { EXIT_OF_FAILURE } from "./status.js";

export type Parts = Iterable<string | Uint8Array>;

let hasFailed = false;

/** The command goes on, so that its files and its status are not lost too. */
function noteFailure(error: NodeJS.ErrnoException): void {
  // A reader such as `head` may close the pipe early, which is no fault.
  if (hasFailed || error.code === "EPIPE") return;
  hasFailed = true;
  process.stderr.write(`wavesan: error: ${failureTo("write", "standard output", error).message}\n`);
  process.once("exit", () => {
    process.exitCode ||= EXIT_OF_FAILURE.input;
  });
}

process.stdout.on("error", noteFailure);
// There is nowhere left to say so.
process.stderr.on("error", () => {});

/** Node's own stream does not notice when a file takes only the start of a part. */
const isFile = fstatSync(process.stdout.fd).isFile();

export function printParts(parts: Parts): void {
  for (const part of parts) {
    if (hasFailed) return;
    try {
      if (isFile) writeFileSync(process.stdout.fd, part);
      else process.stdout.write(part);
    } catch (error) {
      noteFailure(error as NodeJS.ErrnoException);
    }
  }
}
