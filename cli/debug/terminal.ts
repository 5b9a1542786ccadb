// Feeds the shell from a terminal, a pipe or the command line.
import { createInterface } from "node:readline";
import { WavesanError } from "../../isa/errors.js";
import { printable } from "../../report/phrases.js";
import { printParts } from "../standard-output.js";
import { commandsStartingWith, type Shell } from "./shell.js";

const PROMPT = "(wavesan) ";

/** Runs a command that Ctrl-C can interrupt. A second Ctrl-C ends the process. */
export async function obey(shell: Shell, line: string): Promise<void> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.once("SIGINT", abort);
  try {
    const lines = await shell.execute(line, controller.signal);
    printParts([lines.map((text) => `${printable(text)}\n`).join("")]);
  } catch (error) {
    if (!(error instanceof WavesanError)) throw error;
    process.stderr.write(`error: ${printable(error.message)}\n`);
  } finally {
    process.off("SIGINT", abort);
  }
}

/** Echoes each command, so that the output reads as a session at a terminal does. */
export async function obeyScript(shell: Shell, lines: Iterable<string> | AsyncIterable<string>): Promise<void> {
  for await (const line of lines) {
    if (line.trim() === "") continue;
    printParts([`${PROMPT}${printable(line.trim())}\n`]);
    await obey(shell, line);
    if (shell.context.hasQuit) return;
  }
}

async function converse(shell: Shell): Promise<void> {
  const completer = (start: string): [string[], string] => [commandsStartingWith(start), start];
  const reader = createInterface({ input: process.stdin, output: process.stdout, prompt: PROMPT, completer });
  let [isBusy, isOpen] = [false, true];
  reader.once("close", () => {
    isOpen = false;
  });
  // The terminal is raw, so Ctrl-C comes as a key. At the prompt it drops the line.
  reader.on("SIGINT", () => {
    if (isBusy) process.kill(process.pid, "SIGINT");
    else for (const name of ["e", "u"]) reader.write(null, { ctrl: true, name });
  });
  reader.prompt();
  for await (const line of reader) {
    isBusy = true;
    await obey(shell, line.trim() || (shell.context.sequel ?? ""));
    isBusy = false;
    if (shell.context.hasQuit) return;
    if (isOpen) reader.prompt();
  }
  printParts(["\n"]);
}

export async function obeyStandardInput(shell: Shell): Promise<void> {
  if (process.stdin.isTTY) await converse(shell);
  else await obeyScript(shell, createInterface({ input: process.stdin }));
  // After `quit`, input that is still open would keep the process alive.
  process.stdin.destroy();
}
