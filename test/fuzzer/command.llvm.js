// Each test gives the command an llc with a fault of the test's own making, around the real one.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { PROGRAM, scratchDirectory, wavesan } from "../cli/support.js";

/** The script finds the IR in "$ir", whether that came as a file or on standard input. */
function llvmWith(script) {
  const folder = scratchDirectory();
  const prologue = `flags=() file=-
    for word; do [[ $word == *.ll || $word == /dev/null ]] && file=$word || flags+=("$word"); done
    ir=$(cat "$file")`;
  writeFileSync(join(folder, "llc"), `#!/bin/bash\n${prologue}\n${script}\n`, { mode: 0o755 });
  return folder;
}

const LLC = `llc-22 "\${flags[@]}"`;
const XOR_IS_OR = `sed 's/= xor i32/= or i32/' <<<"$ir" | ${LLC}`;
const CRASHES_ON_MUL = `[[ $ir == *"= mul "* ]] && kill -SEGV $$; ${LLC} <<<"$ir"`;
const FORGETS_WAITS = `[[ $ir == *define* ]] || exec ${LLC} <<<"$ir"
  ${LLC} -filetype=asm <<<"$ir" | grep -v 's_waitcnt lgkmcnt' | llvm-mc-22 -triple amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj`;

/** Programs that LLVM 22 itself compiles well. */
const FEW = ["--seed", "6", "--target", "gfx900", "--count", "2"];

function fuzz(flags, out = scratchDirectory()) {
  return { out, ...wavesan(["fuzz", ...FEW, "--out", out, "--format", "json", ...flags, "--", "-global-isel=0"]) };
}

/** Runs the command in a file's second line, as a user would. */
function replay(out, { file }) {
  const command = readFileSync(file, "utf8").split("\n")[1].replace("; wavesan", '"$0" "$1"');
  return spawnSync("bash", ["-c", command, process.execPath, PROGRAM], { cwd: out, encoding: "utf8" });
}

test("a sound compiler gives status 0, no file, and progress", () => {
  const { status, report, stderr, out } = fuzz([]);
  assert.equal([status, report.programs, report.builds, report.failures, readdirSync(out)], [0, 2, 8, [], []]);
  assert.match(stderr, "0 of 2 programs");
});

test("a wrong result is reduced to its instruction, and passes with a sound compiler", () => {
  const { status, report, out } = fuzz(["--llvm", llvmWith(XOR_IS_OR)]);
  const [failure] = report.failures;
  assert.equal([status, failure.symptom], [1, "wrong result"]);
  assert.match(readFileSync(failure.file, "utf8"), "= xor i32");
  assert.ok(failure.lines < 25);
  assert.match(replay(out, failure).stdout, failure.detail.replace("arg0", ""));
  assert.is(wavesan(["run", failure.file, "--target", "gfx900", "--launch", failure.launch]).status, 0);
});

test("a finding counts, once for all the programs that have it", () => {
  const { status, report, out } = fuzz(["--llvm", llvmWith(FORGETS_WAITS)]);
  const failure = report.failures.find(({ detail }) => detail.includes("[missing-wait]"));
  assert.equal([status, failure.symptom, failure.programs], [1, "finding", [0, 1]]);
  assert.match(replay(out, failure).stdout, "[missing-wait]");
});

test("a crash counts, whatever the number of threads, and an edited file stays", () => {
  const flags = ["--llvm", llvmWith(CRASHES_ON_MUL)];
  const { status, report, out } = fuzz([...flags, "--threads", "1"]);
  const [failure] = report.failures;
  assert.equal([status, failure.symptom, failure.detail, readdirSync(out).length], [1, "compiler crash", "SIGSEGV", 2]);
  assert.match(replay(out, failure).stderr, "crashed with SIGSEGV");
  writeFileSync(failure.file, "my notes");
  assert.equal(fuzz([...flags, "--threads", "2"], out).report.failures, report.failures);
  assert.is(readFileSync(failure.file, "utf8"), "my notes");
});

test("--seconds ends a run that has no count", () => {
  const flags = ["--seconds", "1", "--threads", "1", "--out", scratchDirectory(), "--llvm", llvmWith(CRASHES_ON_MUL)];
  flags.push("--", "-global-isel=0");
  assert.match(
    wavesan(["fuzz", ...flags], { timeout: 60_000 }).stdout,
    /^seed 0: 1 distinct failure \(\d+ programs?,/m,
  );
});

const REFUSED = [
  [["--count", "0"], 2, "--count must be a whole number of at least 1"],
  [["--target", "gfx803"], 3, "target gfx803 is not supported"],
  [["--target", "gfx90a:xnack+"], 2, "has a feature"],
  [["--llvm", scratchDirectory()], 2, "there is no llc in"],
  [["--out", join(PROGRAM, "below")], 2, "cannot write"],
  [["--", "-no-such-flag"], 2, "Unknown command line argument '-no-such-flag'"],
];

for (const [flags, status, message] of REFUSED) {
  test(`refused at once: ${message}`, () => {
    const result = wavesan(["fuzz", ...flags], { cwd: scratchDirectory() });
    assert.equal([result.status, result.stdout], [status, ""]);
    assert.match(result.stderr, message);
  });
}

test.run();
