// Runs the `sh` blocks of each page in order. A command must succeed, unless its line ends with `# exits N`.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { PROGRAM, scratchDirectory } from "../cli/support.js";
import { blocksIn, PAGES, TUNING_GUIDE } from "./pages.js";

/** These have tests of their own, which check the output too. */
const isGuide = (page) => page.startsWith("docs/guides/") || page === TUNING_GUIDE;
const TIMEOUT_MS = 120_000;

// npx takes longer to start than most examples take to run. npm's commands would install, or start these tests again:
// .ci/run and test/cli/package.llvm.js run those.
const PRELUDE = `
  npx() { if [ "$1" = wavesan ]; then node "$PROGRAM" "\${@:2}"; else command npx "$@"; fi; }
  npm() { :; }
  trap 'echo "failed: $BASH_COMMAND" >&2' ERR`;

/** A stand-in for the repository's root, so that what the examples write stays out of the real one. */
function linkedRoot(parent) {
  const root = join(parent, "root");
  mkdirSync(root);
  symlinkSync(resolve("../shared"), join(parent, "shared"));
  for (const name of readdirSync(".")) symlinkSync(resolve(name), join(root, name));
  return root;
}

for (const page of PAGES.filter((page) => !isGuide(page) && blocksIn(page, "sh").length > 0)) {
  test(`the commands of ${page} work`, () => {
    const scratch = scratchDirectory("wavesan-");
    const script = blocksIn(page, "sh")
      .join("")
      .replaceAll("/tmp/", `${scratch}/`)
      .replace(/# exits (\d+)$/gm, "&& ended=0 || ended=$?; test $ended = $1");
    const options = { cwd: linkedRoot(scratch), env: { ...process.env, PROGRAM }, timeout: TIMEOUT_MS };
    const { status, stderr } = spawnSync("bash", ["-ec", `${PRELUDE}\n${script}`], options);
    assert.is(status, 0, `${stderr}`);
  });
}

test.run();
