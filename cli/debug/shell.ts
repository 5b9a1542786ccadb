import type { Debugging } from "../../api/debug.js";
import { badInput } from "../../isa/errors.js";
import { aligned } from "../../report/debug/values.js";
import { EXIT_CLEAN } from "../status.js";
import { BREAKING } from "./breaking.js";
import { type Command, type Context, findCommand, parseCommand } from "./command.js";
import { INFO } from "./info.js";
import { LISTING } from "./listing.js";
import { MOVING } from "./moving.js";
import { PRINTING } from "./printing.js";
import { type SourceReader, Sources } from "./sources.js";

const LONGEST_LINE = 4096;

const synopsisOf = ({ names: [name], usage = "" }: Command): string => `${name} ${usage}`.trim();

function help(_: Context, topic: string): string[] {
  if (!topic) {
    const rows = COMMANDS.map((command) => [synopsisOf(command), command.names[1] ?? "", command.summary]);
    return [...aligned(rows), "The start of a name will do. help COMMAND tells more."];
  }
  const command = findCommand(COMMANDS, topic.split(/\s/)[0], "command");
  const { names, summary, details = [] } = command;
  return [
    `${synopsisOf(command)}: ${summary}`,
    ...details,
    ...(names.length > 1 ? [`Also: ${names.slice(1).join(", ")}`] : []),
  ];
}

function quit(context: Context): string[] {
  context.hasQuit = true;
  return [];
}

const COMMANDS: readonly Command[] = [
  ...BREAKING,
  ...MOVING,
  ...PRINTING,
  ...LISTING,
  INFO,
  { names: ["help", "h"], usage: "[COMMAND]", summary: "list the commands, or explain one", run: help },
  { names: ["quit", "q", "exit"], summary: "leave the debugger", run: quit },
];

export const commandsStartingWith = (start: string): string[] =>
  COMMANDS.map(({ names }) => names[0]).filter((name) => name.startsWith(start));

/** Takes a line at a time and gives the lines to print. It knows nothing of terminals. */
export class Shell {
  readonly context: Context;

  constructor(debugging: Debugging, readSource: SourceReader) {
    const sources = new Sources(debugging.session, readSource);
    this.context = { ...debugging, sources, status: EXIT_CLEAN, hasQuit: false };
  }

  /** Throws a `WavesanError` for a bad command, after which the session can go on. */
  async execute(line: string, signal?: AbortSignal): Promise<string[]> {
    const { context } = this;
    context.signal = signal;
    context.sequel = undefined;
    if (line.length > LONGEST_LINE) throw badInput(`a command may have at most ${LONGEST_LINE} characters`);
    const text = line.replace(/(^|\s)#.*/s, "").trim();
    if (!text) return [];
    const [command, args] = parseCommand(COMMANDS, text, "command");
    const lines = await command.run(context, args);
    if (command.repeats) context.sequel = text;
    return lines;
  }
}
