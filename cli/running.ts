// What the commands that run code share: their flags, and the way from those to the library and back.
import { type Command, Option } from "commander";
import { DEFAULT_MAX_INSTRUCTIONS, MAX_JSON_BYTES } from "../api/limits.js";
import type { ProfileResult } from "../api/profile.js";
import type { RunResult } from "../api/run.js";
import { COMPLETIONS, type PlannedOutput, type RunOptions } from "../api/run-options.js";
import { badInput } from "../isa/errors.js";
import { displayName, readArgument, readFile, STANDARD_STREAM } from "./files.js";
import type { Input, InputFlags } from "./input.js";
import { checkOutputs } from "./output.js";
import { groupList, wholeNumber } from "./parsers.js";
import type { Save, Verdict } from "./reporting.js";
import { type ViewFlags, viewOptionsOf, viewOutputs, viewSaves } from "./views.js";

type PassedOn =
  | "kernel"
  | "checks"
  | "strict"
  | "engine"
  | "seed"
  | "completion"
  | "threads"
  | "maxInstructions"
  | "groups"
  | "jitMode";

export interface LaunchFlags extends InputFlags, ViewFlags, Pick<RunOptions, PassedOn> {
  readonly launch?: string;
  readonly timing?: string;
  readonly out?: string;
}

/** What to run, and how. */
export function addRunChoiceFlags(command: Command): Command {
  command
    .option("--launch <file>", "the launch file (default: a guess from the metadata)")
    .option("--kernel <name>", "the kernel or callable function, by mangled or plain name")
    .option("--groups <list>", "run only these work-groups, as in 0,5-7 or x:y:z", groupList);
  return addEngineFlags(command);
}

export function addLaunchFlags(command: Command): Command {
  return addRunChoiceFlags(command).option("--out <dir>", "write each buffer there as a .npy file");
}

export function addEngineFlags(command: Command): Command {
  return command
    .option("--seed <n>", "fixes latencies, completion order and the order of waves (default: 0)", wholeNumber)
    .addOption(
      new Option("--completion <when>", "when the cycle engine completes memory operations").choices(COMPLETIONS),
    )
    .option("--timing <file>", "a JSON file that replaces parameters of the cycle engine")
    .option(
      "--max-instructions <n>",
      `end a run that does not finish (default: ${DEFAULT_MAX_INSTRUCTIONS})`,
      wholeNumber,
    );
}

export const timingOptionsOf = ({
  timing,
}: Pick<LaunchFlags, "timing">): Pick<RunOptions, "timing" | "timingName"> => ({
  timing: timing === undefined ? undefined : readFile(timing, MAX_JSON_BYTES),
  timingName: timing,
});

const bufferFiles = () => import("./save-buffers.js");

async function checkRunOutputs(flags: LaunchFlags, buffers: readonly PlannedOutput[]): Promise<void> {
  checkOutputs(viewOutputs(flags));
  if (flags.out !== undefined) checkOutputs((await bufferFiles()).bufferOutputs(flags.out, buffers));
}

export async function runOptionsOf({ program, triton }: Input, flags: LaunchFlags): Promise<RunOptions> {
  const { launch } = flags;
  const onPlanned: RunOptions["onPlanned"] = (buffers) => checkRunOutputs(flags, buffers);
  const options = {
    ...flags,
    ...viewOptionsOf(flags),
    triton,
    ...timingOptionsOf(flags),
    onPlanned,
    lendsMemory: true,
  };
  if (launch === undefined) return options;
  if (launch === STANDARD_STREAM && program.name === displayName(launch)) {
    throw badInput("the code and the launch file cannot both come from standard input");
  }
  return { ...options, launch: await readArgument(launch, MAX_JSON_BYTES), launchName: displayName(launch) };
}

/** What is left to report of a run, and the files to write for it. */
export function verdictOf(
  result: RunResult & Partial<ProfileResult>,
  { program }: Input,
  flags: LaunchFlags,
  signal?: AbortSignal,
): Verdict {
  const { buffers, finished, listing = [], profiles = [], timelines = [], parameters, ...facts } = result;
  const { out } = flags;
  const saveBuffers: Save = async () => {
    if (out !== undefined) await (await bufferFiles()).saveBuffers(out, buffers);
  };
  return {
    file: program.name,
    ...facts,
    interrupted: !finished && signal?.aborted,
    saves: [saveBuffers, ...viewSaves(flags, { listing, profiles, timelines })],
  };
}
