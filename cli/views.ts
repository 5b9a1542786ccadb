// The files that show a run: the HTML page and the trace.
import { type Command, InvalidArgumentError } from "commander";
import type { ProfileOptions } from "../api/profile.js";
import { DEFAULT_TIMELINE_EVENTS } from "../emulator/engines/cycle/recording.js";
import type { Recorded } from "../report/recorded.js";
import type { Report } from "../report/report.js";
import { readFile, STANDARD_STREAM } from "./files.js";
import { type Output, writeOutput } from "./output.js";
import { packagePath, packageVersion } from "./package.js";
import { wholeNumber } from "./parsers.js";
import { printNote } from "./print.js";
import type { Save } from "./reporting.js";
import type { Parts } from "./standard-output.js";

const MOST_EVENTS = 10_000_000;

export interface ViewFlags {
  readonly html?: string;
  readonly trace?: string;
  readonly maxEvents?: number;
}

function outputFile(path: string): string {
  if (path === "" || path === STANDARD_STREAM) {
    throw new InvalidArgumentError("It must name a file, since the report goes to standard output.");
  }
  return path;
}

function eventLimit(text: string): number {
  const events = wholeNumber(text);
  if (events < 1 || events > MOST_EVENTS) throw new InvalidArgumentError(`It must be from 1 to ${MOST_EVENTS}.`);
  return events;
}

export function addViewFlags(command: Command): Command {
  return command
    .option("--html <file>", "write a page with the findings, the listing and the cycle engine's timeline", outputFile)
    .option("--trace <file>", "write the cycle engine's timeline for Perfetto", outputFile)
    .option(
      "--max-events <n>",
      `the most events in the timeline of a launch (default: ${DEFAULT_TIMELINE_EVENTS})`,
      eventLimit,
    );
}

/** What the library must record for the views that are asked for, or undefined if none is. */
export function viewOptionsOf(flags: ViewFlags): Pick<ProfileOptions, "listing" | "timelineEvents"> | undefined {
  const { html, trace, maxEvents = DEFAULT_TIMELINE_EVENTS } = flags;
  return html || trace ? { listing: true, timelineEvents: maxEvents } : undefined;
}

const pageAsset = (name: string): string => new TextDecoder().decode(readFile(packagePath(`dist/page/${name}`)));

export function viewOutputs({ html, trace }: ViewFlags): Output[] {
  return [...(html ? [{ path: html, flag: "--html" }] : []), ...(trace ? [{ path: trace, flag: "--trace" }] : [])];
}

async function partsOf({ flag }: Output, report: Report, recorded: Recorded): Promise<Parts> {
  if (flag === "--trace") return (await import("../report/trace.js")).traceParts(report, recorded, packageVersion());
  const { htmlPage } = await import("../report/html/document.js");
  const { withSources } = await import("./source-texts.js");
  const assets = { script: pageAsset("main.js"), style: pageAsset("style.css") };
  return [htmlPage(report, withSources(recorded, report.file ?? ""), assets)];
}

export function viewSaves(flags: ViewFlags, recorded: Recorded): Save[] {
  if (recorded.timelines.some(({ truncated }) => truncated)) {
    printNote("the timeline holds only a part of the run; raise --max-events, or choose work-groups with --groups");
  }
  return viewOutputs(flags).map(
    (output) => async (report) => writeOutput(output, await partsOf(output, report, recorded)),
  );
}
