// `--record` and `--record-launch`.
import { join } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { Suppression } from "../../api/suppressions.js";
import type { LaunchIdentity } from "../../hip/findings.js";
import { stemOf } from "../../hip/record/files.js";
import type { LaunchRecord } from "../../hip/record/launch-record.js";
import { Recorder } from "../../hip/record/recorder.js";
import { plainName } from "../../isa/code-object/demangle.js";
import { badInput, WavesanError } from "../../isa/errors.js";
import { launchText } from "../../report/launch-text.js";
import type { RecordedLaunch } from "../../report/report.js";
import { checkOutputs, type Output } from "../output.js";
import { wholeNumber } from "../parsers.js";
import type { Save } from "../reporting.js";
import { openRecordFolder, writeFolder } from "./record-folder.js";
import { type ReplayedFlags, replayCommand } from "./replay-command.js";

const CODE_FILE = "code.hsaco";
const LAUNCH_FILE = "launch.json";

export interface RecordFlags extends ReplayedFlags {
  readonly record?: string;
  readonly recordLaunch?: readonly number[];
  readonly kernel?: readonly RegExp[];
}

function launchNumbers(text: string, earlier: readonly number[] = []): number[] {
  const number = wholeNumber(text);
  if (number === 0) throw new InvalidArgumentError("Launches are numbered from 1.");
  return [...earlier, number];
}

export function addRecordFlags(command: Command): Command {
  return command
    .option(
      "--record <dir>",
      "write there, for run, debug and profile, each launch with a new finding, and the first of each --kernel",
    )
    .option("--record-launch <n>", "also record the launch of this number; may be repeated", launchNumbers);
}

/** The lists grow as the program runs. */
export interface Recording {
  readonly recorder: Recorder;
  readonly records: readonly RecordedLaunch[];
  /** Each throws why a record is missing. That ends no program, but counts as any output that could not be written. */
  readonly failedSaves: readonly Save[];
}

function write(parent: string, launch: LaunchIdentity, record: LaunchRecord, flags: RecordFlags): RecordedLaunch {
  const files = new Map<string, Uint8Array | string>(record.files);
  files.set(CODE_FILE, record.code).set(LAUNCH_FILE, launchText(record.launch));
  const folder = writeFolder(parent, `launch-${launch.number}-${stemOf(plainName(launch.kernel))}`, files);
  const command = replayCommand(join(folder, CODE_FILE), join(folder, LAUNCH_FILE), flags);
  return { ...launch, folder, command, caveats: record.caveats.length > 0 ? record.caveats : undefined };
}

/** Refuses a bad folder, and one that stands in the way of the command's other `outputs`. */
export async function startRecording(
  flags: RecordFlags,
  suppressions: readonly Suppression[],
  outputs: readonly Output[],
): Promise<Recording | undefined> {
  if (flags.record === undefined) {
    if (flags.recordLaunch) throw badInput("--record-launch needs --record, with a folder to write in");
    return undefined;
  }
  const parent = openRecordFolder(flags.record);
  checkOutputs(outputs);
  const { sift } = await import("../suppression-files.js");
  const records: RecordedLaunch[] = [];
  const failedSaves: Save[] = [];
  const recorder = new Recorder({
    launches: flags.recordLaunch ?? [],
    takesFirstLaunches: flags.kernel !== undefined,
    isSuppressed: (finding) => sift([finding], suppressions).kept.length === 0,
    save(launch, make) {
      try {
        records.push(write(parent, launch, make(), flags));
      } catch (error) {
        if (!(error instanceof WavesanError)) throw error;
        const failure = new WavesanError(error.kind, `launch ${launch.number} is not recorded: ${error.message}`);
        failedSaves.push(() => Promise.reject(failure));
      }
    },
  });
  return { recorder, records, failedSaves };
}
