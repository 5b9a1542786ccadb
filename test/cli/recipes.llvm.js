import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { blocksIn } from "../docs/pages.js";
import { PROGRAM, scratchDirectory } from "./support.js";

const GUIDE = "docs/guides/llvm.md";
const [interesting, reduce, bisectScript, bisect, findPass] = blocksIn(GUIDE, "bash");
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

const sample = (name) => ({
  "bug.ll": readFileSync(`programs/llvm/${name}.ll`, "utf8"),
  "bug.json": readFileSync(`programs/llvm/${name}.json`, "utf8"),
});

test("llvm-reduce keeps the miscompile and drops the rest", () => {
  const files = sample("irreducible-phi");
  const padded = files["bug.ll"].replace("  ret void", "  fence seq_cst\n  ret void");
  const directory = directoryWith({ ...files, "interesting.sh": interesting, "bug.ll": padded });
  // One pass is enough to show that the script works.
  shell(`${reduce.trim()} --delta-passes=instructions --max-pass-iterations=1`, directory);
  const reduced = readFileSync(join(directory, "reduced.ll"), "utf8");
  assert.equal([/ phi /.test(reduced), /store/.test(reduced), /fence|poison/.test(reduced)], [true, true, false]);
});

test("git bisect finds the commit at which llc began to miscompile", () => {
  const directory = directoryWith({
    ...sample("irreducible-phi"),
    "bisect.sh": bisectScript,
    "build/bin/llc": '#!/bin/sh\nexec llc-22 $(cat flags) "$@"\n',
    flags: "",
  });
  const history = `
    git init -q . && git add . && commit() { git -c user.name=t -c user.email=t@example.com commit -qa --allow-empty -m "$1"; }
    commit first; commit second; echo -O0 > flags; commit culprit; commit last`;
  shell(history, directory);
  const log = shell(bisect, directory, { BAD: "HEAD", GOOD: "HEAD~3", GOOD_LLVM: LLVM_BIN });
  assert.match(log, /is the first '?bad'? commit[\s\S]*culprit/);
});

test("-opt-bisect-limit finds the pass that expands a division wrongly", () => {
  assert.match(shell(findPass, directoryWith(sample("udiv24"))), "amdgpu-codegenprepare");
});

test("the lit test passes", () => {
  assert.match(shell("lit -v .", directoryWith({ "lit.cfg.py": litConfig, "waits.ll": litTest })), /Passed: 1/);
});

test.run();
