import { printable } from "../report/phrases.js";
import { errorsOf, type Format, type Report, render, totalsOf } from "../report/report.js";
import { realPath } from "./files.js";
import { writeOutput } from "./output.js";
import { packageVersion } from "./package.js";
import { printParts } from "./standard-output.js";

/** Where a report goes, if not to standard output: the path of a file, or standard error. */
export type Destination = string | typeof process.stderr;

export const hasColours = (stream: NodeJS.WriteStream): boolean => stream.isTTY === true && stream.hasColors();

export function printErrorLine(message: string): void {
  process.stderr.write(`wavesan: error: ${printable(message)}\n`);
}

export function printWarning(message: string): void {
  process.stderr.write(`wavesan: warning: ${printable(message)}\n`);
}

export function printNote(message: string): void {
  process.stderr.write(`wavesan: note: ${printable(message)}\n`);
}

/** What kernels printed comes before the report. Only a text report can share standard output with it. */
function printKernelOutput({ printed = [] }: Report, format: Format): void {
  for (const [index, { stream, text }] of printed.entries()) {
    const lacksEnd = index === printed.length - 1 && !text.endsWith("\n");
    const ended = lacksEnd ? `${text}\n` : text;
    if (stream === "stdout" && format === "text") printParts([ended]);
    else process.stderr.write(ended);
  }
}

/** An error goes to standard error in every format, since a report is often sent to a file. */
export async function printReport(
  report: Report,
  format: Format,
  listsEach = false,
  destination?: Destination,
): Promise<void> {
  const colour = typeof destination !== "string" && hasColours(destination ?? process.stdout);
  const parts = await render(report, format, { colour, listsEach, version: packageVersion(), realPath });
  printKernelOutput(report, format);
  if (destination === undefined) printParts(parts);
  else if (typeof destination === "string") writeOutput({ path: destination, flag: "--report" }, parts);
  else for (const part of parts) destination.write(part);
  for (const error of errorsOf(report)) printErrorLine(error);
}

/** For a command that could not start. A program that reads the report still gets one. */
export async function printFailure(error: string, format: Format, destination?: Destination): Promise<void> {
  if (format === "text") printErrorLine(error);
  else await printReport({ findings: [], totals: totalsOf([]), error }, format, false, destination);
}
