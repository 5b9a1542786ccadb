import { readFileSync } from "node:fs";
import { debug } from "#api/debug.js";
import { load } from "#api/program.js";
import { Shell } from "#cli/debug/shell.js";

/** Opens a debugger on a file. `say` runs commands that semicolons divide, and gives the output of the last. */
export async function open(file, launchName, options = {}) {
  const program = await load(readFileSync(file), { name: file, readFile: readFileSync });
  const given = { launch: readFileSync(launchName), launchName, ...options };
  const shell = new Shell(await debug(program, given), (path) => readFileSync(path, "utf8"));
  async function say(commands) {
    let lines = [];
    for (const command of commands.split(";")) lines = await shell.execute(command);
    return lines.join("\n");
  }
  return { shell, say, session: shell.context.session, program, given };
}
