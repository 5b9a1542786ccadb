// The commands that move the run, or choose a wave.
import { hasFailed } from "../../api/results.js";
import { idOf } from "../../emulator/debug/playback.js";
import type { Stop } from "../../emulator/debug/session.js";
import type { Stride } from "../../emulator/debug/stride.js";
import { badInput } from "../../isa/errors.js";
import { endLines, positionLines, reasonLines, waveName } from "../../report/debug/state.js";
import { findingText } from "../../report/text.js";
import { EXIT_FINDING, EXIT_OF_FAILURE } from "../status.js";
import { type Command, type Context, countIn } from "./command.js";
import { parseWave } from "./operands.js";

async function describeStop(context: Context, { reason, findings }: Stop): Promise<string[]> {
  const { machine, wave } = context.session;
  context.listMore = undefined;
  if (findings.length > 0) context.status = EXIT_FINDING;
  if (reason.kind === "failed") context.status ||= EXIT_OF_FAILURE[reason.error.kind];
  const lines = [...findings.map((finding) => findingText(finding)), ...reasonLines(reason)];
  if (wave) return [...lines, ...positionLines(machine, wave)];
  const result = await context.result();
  if (result.expectations.some(hasFailed)) context.status = EXIT_FINDING;
  return [...lines, ...endLines(result)];
}

/** Goes on past `count - 1` breakpoints, and keeps the findings of the whole way. */
async function toBreakpoint(context: Context, count: number, move: () => Promise<Stop>): Promise<string[]> {
  let stop = await move();
  for (let left = count - 1; left > 0 && stop.reason.kind === "breakpoint" && !context.signal?.aborted; left--) {
    const { reason, findings } = await move();
    stop = { reason, findings: [...stop.findings, ...findings] };
  }
  return describeStop(context, stop);
}

interface StrideCommand extends Omit<Stride, "count"> {
  readonly names: readonly string[];
  readonly reverseNames: readonly string[];
  readonly summary: string;
  readonly reverseSummary: string;
}

/** `step` and `next` for one unit. The suffix is what their names end in. */
function stepAndNext(unit: Stride["unit"], suffix: string, summary: string, reverseSummary: string): StrideCommand[] {
  const named = (verb: string) => ({
    names: [`${verb}${suffix}`, `${verb[0]}${suffix}`],
    reverseNames: [`reverse-${verb}${suffix}`, `r${verb[0]}${suffix}`],
    unit,
  });
  const overCalls = `step${suffix}, but over calls`;
  return [
    { ...named("step"), skipsCalls: false, summary, reverseSummary },
    { ...named("next"), skipsCalls: true, summary: overCalls, reverseSummary: `reverse-${overCalls}` },
  ];
}

const STRIDES: readonly StrideCommand[] = [
  ...stepAndNext(
    "line",
    "",
    "run the wave to its next line, or instruction if the code has no lines",
    "go back to the wave's previous line",
  ),
  ...stepAndNext("instruction", "i", "run one instruction of the wave", "undo one instruction of the wave"),
  {
    names: ["finish", "fin"],
    reverseNames: ["reverse-finish", "rf"],
    unit: "call",
    skipsCalls: true,
    summary: "run the wave until its function has returned",
    reverseSummary: "go back to the call of the wave's function",
  },
];

function strideCommands({ names, reverseNames, summary, reverseSummary, unit, skipsCalls }: StrideCommand): Command[] {
  function strideOf({ session }: Context, args: string): Stride {
    const count = countIn(args);
    if (unit === "call" && session.chosenWave().calls.length === 0) throw badInput("the wave is not inside a call");
    return { unit, skipsCalls, count };
  }
  const shared = { usage: unit === "call" ? undefined : "[N]", repeats: true };
  return [
    {
      ...shared,
      names,
      summary,
      run: async (context, args) =>
        describeStop(context, await context.session.step(strideOf(context, args), context.signal)),
    },
    {
      ...shared,
      names: reverseNames,
      summary: reverseSummary,
      run: async (context, args) => describeStop(context, await context.session.stepBack(strideOf(context, args))),
    },
  ];
}

async function chooseWave(context: Context, args: string): Promise<string[]> {
  const { session, signal } = context;
  if (!args) return positionLines(session.machine, session.chosenWave());
  const id = parseWave(args, session);
  const wasResident = session.waves.some((wave) => waveName(idOf(wave)) === waveName(id));
  const stop = await session.choose(id, signal);
  const hasMoved = !wasResident && stop.reason.kind === "arrived";
  return [
    ...(hasMoved ? [`Moved to the start of work-group ${id.group}.`] : []),
    ...(await describeStop(context, stop)),
  ];
}

export const MOVING: readonly Command[] = [
  {
    names: ["continue", "c"],
    usage: "[N]",
    summary: "run all waves to the next breakpoint, or the Nth",
    repeats: true,
    run: (context, args) => toBreakpoint(context, countIn(args), () => context.session.continue(context.signal)),
  },
  {
    names: ["reverse-continue", "rc"],
    usage: "[N]",
    summary: "go back to the last breakpoint, or to the start",
    repeats: true,
    run: (context, args) => toBreakpoint(context, countIn(args), () => context.session.continueBack()),
  },
  ...STRIDES.flatMap(strideCommands),
  {
    names: ["run", "r"],
    summary: "start again, and continue",
    async run(context) {
      await context.session.restart();
      return describeStop(context, await context.session.continue(context.signal));
    },
  },
  {
    names: ["start", "starti"],
    summary: "start again, and stop at the first instruction",
    run: async (context) => describeStop(context, await context.session.restart()),
  },
  {
    names: ["wave", "w", "thread", "t"],
    usage: "[[GROUP.]WAVE]",
    summary: "choose a wave, or show the chosen one",
    details: ["A GROUP is a number or X:Y:Z. If it is not resident, the run goes on or back to its start."],
    run: chooseWave,
  },
];
