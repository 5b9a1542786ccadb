import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_MAX_INSTRUCTIONS } from "../../api/limits.js";
import { ENGINES, settingsOf } from "../../api/run-options.js";
import type { Suppression } from "../../api/suppressions.js";
import { loadEngine } from "../../emulator/engines/index.js";
import { byCause } from "../../hip/findings.js";
import { plainName } from "../../isa/code-object/demangle.js";
import { limitReached } from "../../isa/errors.js";
import { type Execution, execute } from "../exec/execute.js";
import { statusOfSignal } from "../exec/program.js";
import { addRecordFlags, type RecordFlags, startRecording } from "../exec/recording.js";
import { checkOutputs } from "../output.js";
import { wholeNumber } from "../parsers.js";
import { addReportFlags, type ReportFlags, reportOn, type Verdict } from "../reporting.js";
import { addEngineFlags, type LaunchFlags, timingOptionsOf } from "../running.js";
import { viewOutputs, viewSaves } from "../views.js";

const DEFAULT_TARGET = "gfx942";

interface ExecFlags extends ReportFlags, RecordFlags, Omit<LaunchFlags, "kernel" | "target"> {
  readonly target: string;
  readonly kernel?: readonly RegExp[];
  readonly report?: string;
}

function patterns(text: string, earlier: readonly RegExp[] = []): RegExp[] {
  try {
    return [...earlier, new RegExp(text)];
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
}

function notesOf({ session, ending, processes, error, interruption }: Execution): string[] {
  const endedByItself = !error && !interruption;
  const how = ending.signal ? `was killed by ${ending.signal}` : `exited with status ${ending.status}`;
  const why = processes === 0 ? "made no call to libamdhip64" : "launched no kernel";
  return [
    ...session.notes,
    ...(endedByItself && ending.status !== 0 ? [`the program ${how}`] : []),
    ...(endedByItself && session.launches === 0 ? [`the program ${why}, so no device code was checked`] : []),
  ];
}

async function verdictOn(
  command: readonly string[],
  flags: ExecFlags,
  suppressions: readonly Suppression[],
): Promise<Verdict> {
  const { kernel: wanted, maxInstructions = DEFAULT_MAX_INSTRUCTIONS } = flags;
  const outputs = [...viewOutputs(flags), ...(flags.report ? [{ path: flags.report, flag: "--report" }] : [])];
  checkOutputs(outputs);
  const settings = await settingsOf({ ...flags, kernel: undefined, ...timingOptionsOf(flags) });
  let hasMatched = false;
  const wantsKernel = (name: string): boolean => {
    const matches = !wanted || wanted.some((pattern) => pattern.test(name) || pattern.test(plainName(name)));
    hasMatched ||= matches;
    return matches;
  };
  const engine = await loadEngine(settings.engine);
  const recording = await startRecording(flags, suppressions, outputs);
  const options = { target: flags.target, settings, engine, maxInstructions, wantsKernel };
  const execution = await execute(command, { ...options, recorder: recording?.recorder });
  const { session, ending, error, interruption } = execution;
  for (const { stream, bytes } of session.unprinted) process[stream].write(bytes);
  const notes = [
    ...notesOf(execution),
    ...(wanted && !hasMatched ? ["no kernel that was launched matches --kernel"] : []),
    ...(recording?.recorder.notesOn(session) ?? []),
  ];
  return {
    file: command[0],
    target: session.targetName,
    findings: session.findings.all,
    stats: { ...session.stats, launches: session.launches },
    records: recording?.records,
    notes: notes.length > 0 ? notes : undefined,
    error: error ?? (interruption && limitReached("interrupted")),
    cleanStatus: interruption ? statusOfSignal(interruption) : error ? undefined : ending.status,
    merge: byCause,
    saves: [...viewSaves(flags, { listing: [], profiles: [], timelines: [] }), ...(recording?.failedSaves ?? [])],
  };
}

export function define(command: Command): void {
  command
    .usage("[options] -- <program> [arguments...]")
    .argument("<program...>", "a program that uses HIP or Triton, with its arguments")
    .passThroughOptions()
    .option("--target <gfx>", "the processor that the program finds", DEFAULT_TARGET)
    .option(
      "--kernel <pattern>",
      "report only on kernels whose names match this regular expression; may be repeated",
      patterns,
    )
    .option("--report <file>", "write the report there (default: standard error)")
    .option("--html <file>", "write a page with the findings");
  addReportFlags(addEngineFlags(addRecordFlags(command)), "the report")
    .addOption(new Option("--engine <engine>", "how to execute").choices(ENGINES).default("jit"))
    .option("--threads <n>", "default: all cores, once a launch is large enough to gain", wholeNumber)
    .action((program: string[], flags: ExecFlags) =>
      reportOn({ ...flags, destination: flags.report ?? process.stderr }, (suppressions) =>
        verdictOn(program, flags, suppressions),
      ),
    );
}
