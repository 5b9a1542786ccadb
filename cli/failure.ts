import { parseArgs } from "node:util";
import { CommanderError } from "commander";
import { WavesanError } from "../isa/errors.js";
import { FORMATS, type Format } from "../report/report.js";
import { type Destination, printFailure } from "./print.js";
import { EXIT_CLEAN, EXIT_INTERNAL, EXIT_OF_FAILURE } from "./status.js";

/** Reads the flags that matter even if the rest of the command line is wrong. */
function reportAskedFor(): [Format, Destination?] {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({ options: { format: text, report: text }, strict: false });
  const format = FORMATS.find((one) => one === values.format) ?? "text";
  if (positionals[0] !== "exec") return [format];
  return [format, typeof values.report === "string" ? values.report : process.stderr];
}

const isOutOfMemory = (error: unknown): error is RangeError =>
  error instanceof RangeError && /alloca|memory|invalid (string|typed array) length/i.test(error.message);

function explain(error: unknown): [status: number, message?: string] {
  if (error instanceof WavesanError) return [EXIT_OF_FAILURE[error.kind], error.message];
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return [EXIT_CLEAN];
    return [EXIT_OF_FAILURE.input, error.code === "commander.help" ? undefined : error.message.replace(/^error: /, "")];
  }
  if (isOutOfMemory(error)) return [EXIT_OF_FAILURE.limit, `out of memory: ${error.message}`];
  if (process.env.WAVESAN_DEBUG && error instanceof Error) return [EXIT_INTERNAL, error.stack];
  return [EXIT_INTERNAL, `a bug in wavesan: ${error} (WAVESAN_DEBUG=1 shows where)`];
}

/** Ends a command that threw, with a message and an exit status in place of a stack trace. */
export async function fail(error: unknown): Promise<void> {
  const [status, message] = explain(error);
  process.exitCode = status;
  if (message !== undefined)
    await printFailure(message, ...reportAskedFor()).catch(() => printFailure(message, "text"));
}
