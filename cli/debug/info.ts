// The topics of `info`.

import { counted } from "../../api/wording.js";
import { readRegisters } from "../../emulator/debug/contents.js";
import { countersIn } from "../../emulator/debug/counters.js";
import { addressOfExtent } from "../../emulator/memory/address-space.js";
import { groupCount, wavesPerGroup } from "../../emulator/state/dispatch.js";
import { badInput } from "../../isa/errors.js";
import { registerName, SGPR_COUNT } from "../../isa/registers.js";
import { breakpointLines, counterLines, waveLines } from "../../report/debug/state.js";
import { aligned, grid, hex, valueText } from "../../report/debug/values.js";
import { findingText } from "../../report/text.js";
import { type Command, type Context, parseCommand } from "./command.js";
import { parseFormat } from "./operands.js";
import { print } from "./printing.js";

function waves({ session }: Context): string[] {
  const { machine, wave, waves: resident } = session;
  const { dispatch } = machine.launch;
  const total = `The launch has ${counted(groupCount(dispatch), "work-group")} of ${counted(wavesPerGroup(dispatch), "wave")}.`;
  return [...(resident.length > 0 ? waveLines(machine, resident, wave) : ["No wave is resident."]), total];
}

function registers(context: Context, args: string): string[] {
  if (args) return print(context, args);
  const { session } = context;
  const [wave, format] = [session.chosenWave(), parseFormat("xw", 0)];
  const cells = Array.from({ length: SGPR_COUNT }, (_, register) =>
    valueText(readRegisters(session.machine, wave, { file: "scalar", register, count: 1 }, 0), format),
  );
  const written = cells.slice(0, cells.findLastIndex((cell) => cell !== "unset") + 1);
  return [...print(context, "/x pc exec vcc scc m0"), ...grid(written, (index) => `${registerName("scalar", index)}:`)];
}

function counters({ session }: Context): string[] {
  const { machine } = session;
  if (!machine.rules.has("missing-wait")) throw badInput("counters are kept only while the missing-wait rule is on");
  return counterLines(countersIn(machine, session.chosenWave()));
}

function buffers({ session }: Context): string[] {
  const rows = [...session.buffers].map(([name, extent]) => [hex(addressOfExtent(extent)), `${extent.size}`, name]);
  return aligned([["address", "bytes", "name"], ...rows]);
}

function findings({ session }: Context): string[] {
  const met = session.outcome.findings;
  return met.length > 0 ? met.map((finding) => findingText(finding)) : ["No findings so far."];
}

const TOPICS: readonly Command[] = [
  { names: ["waves", "threads"], summary: "list the resident waves", run: waves },
  { names: ["counters", "in-flight"], summary: "list what the wave has in flight on each counter", run: counters },
  { names: ["registers"], usage: "[REGISTER...]", summary: "show the scalar registers, or these", run: registers },
  {
    names: ["breakpoints", "b"],
    summary: "list the breakpoints",
    run: ({ session }) => breakpointLines(session.breakpoints.all),
  },
  { names: ["buffers"], summary: "list global memory", run: buffers },
  { names: ["findings"], summary: "show the findings so far", run: findings },
];

export const INFO: Command = {
  names: ["info", "i"],
  usage: "TOPIC",
  summary: `show ${TOPICS.map(({ names }) => names[0]).join(", ")}`,
  details: aligned(TOPICS.map(({ names, usage = "", summary }) => [`info ${names[0]} ${usage}`, summary])),
  run(context, args) {
    if (!args) return [...(this.details ?? [])];
    const [topic, rest] = parseCommand(TOPICS, args, "topic");
    return topic.run(context, rest);
  },
};
