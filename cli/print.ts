import { printable } from "../report/phrases.js";
import { errorsOf, type Format, type Report, render, totalsOf } from "../report/report.js";
import { realPath } from "./files.js";
import { packageVersion } from "./package.js";
import { printParts } from "./standard-output.js";

const usesColour = (): boolean => process.stdout.isTTY === true && process.stdout.hasColors();

function printErrorLine(message: string): void {
  process.stderr.write(`wavesan: error: ${printable(message)}\n`);
}

export function printWarning(message: string): void {
  process.stderr.write(`wavesan: warning: ${printable(message)}\n`);
}

export function printNote(message: string): void {
  process.stderr.write(`wavesan: note: ${printable(message)}\n`);
}

/** An error goes to standard error in every format, since a report is often sent to a file. */
export async function printReport(report: Report, format: Format, listsEach = false): Promise<void> {
  printParts(await render(report, format, { colour: usesColour(), listsEach, version: packageVersion(), realPath }));
  for (const error of errorsOf(report)) printErrorLine(error);
}

/** For a command that could not start. A program that reads the report still gets one. */
export async function printFailure(error: string, format: Format): Promise<void> {
  if (format === "text") printErrorLine(error);
  else await printReport({ findings: [], totals: totalsOf([]), error }, format);
}
