import { spawnSync } from "node:child_process";
import * as assert from "uvu/assert";
import { PROGRAM, scratchDirectory } from "../cli/support.js";
import { fencedBlocks, withoutTime } from "./pages.js";

const TIMEOUT_MS = 120_000;

/** Runs one line in a fresh shell, and gives all that it prints. It must succeed, unless it ends with `# exits N`. */
function outputOf(line, scratch) {
  // npx takes longer to start than these commands take to run.
  const command = line.replaceAll("/tmp/", '"$SCRATCH"/').replaceAll("npx wavesan", '"$NODE" "$PROGRAM"');
  const env = { ...process.env, NO_COLOR: "1", NODE: process.execPath, PROGRAM, SCRATCH: scratch };
  const options = { env, encoding: "utf8", timeout: TIMEOUT_MS };
  const { status, stdout } = spawnSync("sh", ["-c", `exec 2>&1\n${command}`], options);
  assert.is(status, Number(/# exits (\d+)$/.exec(line)?.[1] ?? 0), `${line}\n${stdout}`);
  return stdout.replaceAll(scratch, "/tmp");
}

/** A line of three dots in the excerpt stands for any number of lines. */
function assertShows(output, excerpt) {
  let rest = `\n${withoutTime(output)}`;
  for (const part of withoutTime(excerpt).split(/^\.\.\.\n/m)) {
    const start = rest.indexOf(`\n${part}`);
    assert.ok(start >= 0, `the guide shows\n${part}but the output is\n${output}`);
    rest = rest.slice(start + part.length);
  }
}

/** Runs a guide's `sh` blocks in order. Each `text` block must be an excerpt of what the one before it printed. Gives its /tmp. */
export function follow(guide) {
  const scratch = scratchDirectory();
  let output = "";
  for (const { language, text } of fencedBlocks(guide)) {
    const lines = text.trimEnd().split("\n");
    if (language === "sh") output = lines.map((line) => outputOf(line, scratch)).join("");
    if (language === "text") assertShows(output, text);
  }
  assert.match(output, "no findings", "a guide ends with its fault mended");
  return scratch;
}
