import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fixture, fixturePath } from "../api/support.js";
import { PROGRAM, scratchDirectory, wavesan } from "./support.js";

const KERNELS = fixturePath("kernels.o");
const FAULTY = fixturePath("missing-wait.s");
const directory = scratchDirectory();

function saved(name, contents) {
  const path = join(directory, name);
  writeFileSync(path, typeof contents === "string" ? contents : JSON.stringify(contents));
  return path;
}

const addition = (expect) => ({
  kernel: "add",
  groupSize: 6,
  args: [{ buffer: { dtype: "u32", count: 6, fill: "iota" }, expect }, { u32: 1 }],
});

const ENDINGS = [
  ["a wrong result", [KERNELS, "--launch", saved("wrong.json", addition([0]))], 1, undefined],
  ["a missing file", ["absent.hsaco"], 2, /cannot read absent.hsaco: no such file/],
  ["a foreign file", [fixturePath("npy/half.npy")], 2, /not an AMD GPU code object/],
  ["a misspelt flag", [KERNELS, "--lanch", "x"], 2, /Did you mean --launch/],
  ["a target that is not supported", [saved("old.s", "s_endpgm"), "--target", "gfx803"], 3, /gfx803 is not supported/],
  ["an endless loop", [KERNELS, "--kernel", "spin", "--max-instructions", "1e4"], 4, /0x[\da-f]+/],
];
for (const [name, args, status, error] of ENDINGS) {
  test(`${name} exits with ${status}, and has a JSON report and no stack trace`, () => {
    const outcome = wavesan(["run", "--format", "json", ...args]);
    assert.equal([outcome.status, outcome.report.findings], [status, []]);
    assert.match(outcome.report.error ?? "", error ?? /^$/);
    assert.not.match(outcome.stderr, /\n\s+at /);
  });
}

test("a clean run exits with 0, and --out writes what NumPy would", () => {
  copyFileSync(fixturePath("npy/version1.npy"), join(directory, "want é.npy"));
  const launch = { ...addition("want é.npy"), buffers: { "../up": { buffer: "want é.npy" } } };
  const out = join(directory, "out");
  const { status, stdout } = wavesan(["run", KERNELS, "--launch", saved("good.json", launch), "--out", out]);
  assert.match(stdout, /^add on gfx1100: no findings, 1 of 1 expectation met/);
  assert.equal([status, readdirSync(out)], [0, ["..%2Fup.npy", "arg0.npy"]]);
  assert.equal(readFileSync(join(out, "..%2Fup.npy")), fixture("npy/version1.npy"));
});

test("assembly on standard input, with a byte-order mark and CRLF, gets its finding and line", () => {
  const input = `\uFEFF${fixture("missing-wait.s").toString().replaceAll("\n", "\r\n")}`;
  const { status, stdout } = wavesan(["run", "-"], { input });
  assert.is(status, 1);
  assert.match(stdout, /^<stdin>:11:.*\[missing-wait\][\s\S]*was guessed[\s\S]*100% of the instructions ran/);
});

test("written suppressions make the next run pass, and an unused one is reported", () => {
  const path = join(directory, "suppressions.json");
  assert.is(wavesan(["run", FAULTY, "--write-suppressions", path]).status, 1);
  const file = JSON.parse(readFileSync(path, "utf8"));
  const stale = { rule: "deadlock", function: "gone" };
  saved("suppressions.json", { ...file, suppressions: [...file.suppressions, stale] });
  const { status, report } = wavesan(["run", FAULTY, "--suppressions", path, "--format", "json"]);
  assert.equal([status, report.totals.suppressed, report.unusedSuppressions], [0, 1, [stale]]);
});

test("totals are true when the list is cut, and a long report is not cut by a pipe", () => {
  const fault = "global_load_b32 v2, v1, s[2:3]\nv_mov_b32 v3, v2\ns_waitcnt vmcnt(0)\n";
  const input = fixture("missing-wait.s")
    .toString()
    .replace("\ts_endpgm", `${fault.repeat(400)}s_endpgm`);
  const { report } = wavesan(["run", "-", "--format", "json", "--max-findings", "300"], { input });
  assert.equal([report.findings.length, report.totals.findings], [300, 401]);
});

test("init writes a launch that runs, and does not replace a file", () => {
  const args = ["init", KERNELS, "--kernel", "scale", "-o", join(directory, "init.json")];
  assert.equal([wavesan(args).status, wavesan(args).status], [0, 2]);
  assert.is(wavesan(["run", KERNELS, "--launch", args.at(-1)]).status, 0);
});

test("asm and disasm are each other's inverse, and info reads the result", () => {
  const object = join(directory, "twice.hsaco");
  assert.is(wavesan(["asm", FAULTY, "-o", object]).status, 0);
  const input = wavesan(["disasm", object]).stdout;
  assert.match(input, "v_add_nc_u32_e32 v3, v2, v2");
  assert.match(wavesan(["info", "-"], { input }).stdout, /gfx1100\n {2}kernel twice\n {4}wave32/);
});

test("a directory of Triton's cache runs as it is", () => {
  mkdirSync(join(directory, "cache"));
  copyFileSync(KERNELS, join(directory, "cache/copy.hsaco"));
  saved("cache/copy.json", { num_warps: 3, shared: 0 });
  const { report } = wavesan(["run", join(directory, "cache"), "--kernel", "copy", "--format", "json"]);
  assert.is(report.stats.waves, 3);
});

test("--out saves a picture as a PNG", () => {
  const launch = { ...JSON.parse(readFileSync("programs/shaders/julia.json", "utf8")), pixels: [16, 8] };
  wavesan(["run", "programs/shaders/julia-gfx1100.o", "--launch", saved("julia.json", launch), "--out", directory]);
  const { width, height, data } = PNG.sync.read(readFileSync(join(directory, "mrt0.png")));
  // The first pixel escapes in its second step: 2/256, its square root and its fourth root.
  assert.equal([width, height, ...data.subarray(0, 4)], [16, 8, 2, 23, 76, 255]);
});

test("source input without LLVM says what to install", () => {
  const { status, stderr } = wavesan(["run", saved("k.ll", ""), "--target", "gfx1100"], { env: { PATH: directory } });
  assert.is(status, 2);
  assert.match(stderr, /needs LLVM's llc.*apt install llvm/);
});

test("Ctrl-C prints what was found so far", async () => {
  const endless = fixture("missing-wait.s").toString().replace("\ts_endpgm", "1: v_add_nc_u32 v1, 1, v1\ns_branch 1b");
  // The hook tells this process when the command is ready for the signal.
  const hook =
    'process.on("newListener", (name) => name === "SIGINT" && setTimeout(() => console.error("ready"), 500))';
  const args = ["run", saved("endless.s", endless), "--format", "json", "--max-instructions", "1e12"];
  const child = spawn(process.execPath, ["--require", saved("hook.cjs", hook), PROGRAM, ...args], {
    timeout: 60_000,
    killSignal: "SIGKILL",
  });
  await once(child.stderr, "data");
  child.kill("SIGINT");
  const report = JSON.parse(Buffer.concat(await child.stdout.toArray()));
  assert.equal([report.error, report.findings[0].rule], ["interrupted", "missing-wait"]);
});

test("the warnings of assembly go to standard error", () => {
  const file = saved("warns.s", 's_endpgm\n.warning "mind"');
  for (const command of [["disasm"], ["asm", "-o", join(directory, "warns.hsaco")]]) {
    const { status, stderr } = wavesan([...command, file, "--target", "gfx90c"]);
    assert.equal([status, stderr], [0, `wavesan: warning: ${file}:2: mind\n`]);
  }
});

test.run();
