import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { blocksIn } from "../docs/pages.js";
import { PROGRAM, scratchDirectory } from "./support.js";

const GUIDE = "docs/guides/llvm.md";
const [interesting, reduce, bisectScript, bisect] = blocksIn(GUIDE, "bash");
const [litConfig] = blocksIn(GUIDE, "python");
const [litTest] = blocksIn(GUIDE, "llvm");
const LLVM_BIN = dirname(realpathSync(execFileSync("which", ["llc-22"], { encoding: "utf8" }).trim()));

function directoryWith(files) {
  const directory = scratchDirectory("wavesan-");
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text, { mode: 0o755 });
  }
  return directory;
}

// The history that is bisected holds its "build" already, so ninja has nothing to do.
const tools = directoryWith({
  wavesan: `#!/bin/sh\nexec "${process.execPath}" "${PROGRAM}" "$@"\n`,
  ninja: "#!/bin/sh\n",
});
const PATH = [tools, LLVM_BIN, process.env.PATH].join(delimiter);
const shell = (script, cwd, env = {}) =>
  execFileSync("sh", ["-ec", script], { cwd, env: { ...process.env, PATH, ...env }, encoding: "utf8", stdio: "pipe" });

test("llvm-reduce keeps the fault and drops the rest", () => {
  const bug = `
    define i32 @f(ptr addrspace(1) %p) {
      store volatile i32 7, ptr addrspace(1) %p
      %v = call i32 asm sideeffect "global_load_b32 $0, $1, off\\0Av_mov_b32 v9, $0", "=v,v"(ptr addrspace(1) %p)
      ret i32 %v
    }`;
  const directory = directoryWith({ "interesting.sh": interesting, "bug.ll": bug });
  // One pass is enough to show that the script works.
  shell(`${reduce.trim()} --delta-passes=instructions --max-pass-iterations=1`, directory);
  const reduced = readFileSync(join(directory, "reduced.ll"), "utf8");
  assert.equal([/global_load_b32/.test(reduced), /store/.test(reduced)], [true, false]);
});

test("git bisect finds the commit at which llc lost its waits", () => {
  const directory = directoryWith({
    "bisect.sh": bisectScript,
    "bug.ll": litTest,
    "build/bin/llc": "#!/bin/sh\nllc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 bug.ll -o - | sed -f edits.sed\n",
    "edits.sed": "",
  });
  const history = `
    git init -q . && git add . && commit() { git -c user.name=t -c user.email=t@example.com commit -qa --allow-empty -m "$1"; }
    commit first; commit second; echo /s_waitcnt/d > edits.sed; commit culprit; commit last`;
  shell(history, directory);
  assert.match(shell(bisect, directory, { BAD: "HEAD", GOOD: "HEAD~3" }), /is the first '?bad'? commit[\s\S]*culprit/);
});

test("the lit test passes", () => {
  assert.match(shell("lit -v .", directoryWith({ "lit.cfg.py": litConfig, "waits.ll": litTest })), /Passed: 1/);
});

test.run();
