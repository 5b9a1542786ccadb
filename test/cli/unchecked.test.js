// Code that was not checked, or a run that did not finish, never passes.
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { assemble, lint, load, run } from "#api/index.js";
import { linesOf } from "../emulator/checks/twins.js";
import { scratchDirectory, wavesan } from "./support.js";

const sample = (path) => readFileSync(`programs/rules/${path}`, "utf8");
const [MENDED, FAULTY] = ["mended", "faulty"].map((name) => sample(`missing-wait/${name}.s`));
const OBJECT = readFileSync("programs/kernels/saxpy-gfx1100.hsaco");
const kernel = (row) => linesOf(row).join("\n");
const UNAWAITED = "global_load_b32 v2, v1, s[8:9]\nv_mov_b32 v3, v2\ns_waitcnt vmcnt(0)";

function folderWith(files) {
  const folder = scratchDirectory();
  for (const [name, contents] of Object.entries({ "good.s": MENDED, ...files }))
    writeFileSync(join(folder, name), contents);
  return folder;
}

const SKIPS = [
  ["broken.s", `${MENDED}\nv_add_f32 v0,`, 2],
  ["cut.hsaco", OBJECT.subarray(0, 900), 2],
  ["empty.o", "", 2],
  ["bitcode.o", readFileSync("test/isa/containers/fixtures/rdc.o"), 2],
  ["opaque.s", kernel({ target: "gfx900", code: "s_cbranch_g_fork s[16:17], s[18:19]" }), 3],
];

for (const [name, contents, status] of SKIPS) {
  test(`a folder with ${name} fails with ${status}, in every format, unless that is allowed`, () => {
    const folder = folderWith({ [name]: contents });
    const outcome = (...flags) => wavesan(["lint", folder, ...flags]);
    assert.is(outcome().status, status);
    assert.match(outcome("--format", "junit").stdout, new RegExp(`<error type="skipped" message="[^"]*${name}`));
    const [{ executionSuccessful, toolExecutionNotifications }] = outcome("--format", "sarif").report.runs[0]
      .invocations;
    assert.is(executionSuccessful, false);
    assert.ok(
      toolExecutionNotifications.some(({ level, message }) => level === "error" && message.text.includes(name)),
    );
    const allowed = outcome("--allow-skipped", "--format", "junit");
    assert.equal([allowed.status, allowed.stdout.includes("<error")], [0, false]);
  });
}

test("a folder's links are followed, each file once, and a broken one fails", () => {
  const [folder, elsewhere] = [folderWith({}), folderWith({ "bad.s": FAULTY })];
  symlinkSync(elsewhere, join(folder, "linked"));
  symlinkSync(join(elsewhere, "bad.s"), join(folder, "again.s"));
  symlinkSync(".", join(folder, "loop"));
  symlinkSync("nowhere", join(folder, "notes.txt"));
  const { report } = wavesan(["lint", folder, "--format", "json"]);
  assert.equal([report.totals.findings, report.checked.objects, report.skipped], [1, 3, []]);
  symlinkSync("nowhere", join(folder, "gone.hsaco"));
  assert.is(wavesan(["lint", folder, "--format", "json"]).report.skipped.length, 1);
});

test("a folder's code is found whatever its name, and files with none of it are no skips", async () => {
  const folder = folderWith({ application: await assemble(FAULTY), "alone.amdgcn": FAULTY, "notes.txt": "text" });
  mkdirSync(join(folder, "host"));
  symlinkSync(process.execPath, join(folder, "host", "node"));
  copyFileSync("programs/kernels/block-sum-gfx942.hsaco", join(folder, "other.hsaco"));
  const { report } = wavesan(["lint", folder, "--format", "json", "--target", "gfx1100"]);
  assert.equal([report.totals.findings, report.checked.objects, report.skipped], [2, 3, []]);
});

const CALLEE = (body) => `function f\ns_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n${body}\ns_setpc_b64 s[30:31]`;
const HIDDEN = [
  ["a callee that cannot be read", { code: "call f", functions: CALLEE(".long 0xffffffff") }],
  [
    "code behind a jump table",
    { code: "call f", functions: CALLEE(`s_add_u32 s4, s4, s6\ns_setpc_b64 s[4:5]\n${UNAWAITED}`) },
  ],
  ["code with no symbol", { code: "s_swappc_b64 s[30:31], s[8:9]", functions: `.size k, .-k\n${UNAWAITED}` }],
];

for (const [name, row] of HIDDEN) {
  test(`the library fails ${name}, also for one kernel`, async () => {
    const program = await load(kernel(row));
    assert.is((await lint(program)).error?.kind, "unsupported");
    assert.is((await lint(program, { kernel: "k" })).error?.kind, "unsupported");
    assert.is((await lint(program, { allowSkipped: true })).error, undefined);
  });
}

test("--kernel checks the functions that a pointer may lead to", async () => {
  const program = await load(kernel({ code: "s_swappc_b64 s[30:31], s[8:9]", functions: CALLEE(UNAWAITED) }));
  const { findings } = await lint(program, { kernel: "k" });
  assert.ok(findings.some(({ rule, at }) => rule === "missing-wait" && at.function === "f"));
});

test("a rule that lint cannot check is a usage error", async () => {
  for (const input of ["programs/rules/lds-race/faulty.s", "programs/rules/lds-race"]) {
    const { status, stderr } = wavesan(["lint", input, "--checks", "missing-wait,lds-race"]);
    assert.equal([status, stderr], [2, "wavesan: error: lint cannot check lds-race, which only wavesan run can\n"]);
  }
});

test("a run that a suppressed deadlock ends does not pass", async () => {
  const folder = folderWith({
    "s.json": '{ "version": 1, "suppressions": [{ "rule": "deadlock", "function": "sample" }] }',
  });
  const [code, launch] = ["faulty.s", "launch.json"].map((name) => resolve("programs/rules/deadlock", name));
  const { status, report } = wavesan(
    ["run", code, "--launch", launch, "--suppressions", "s.json", "--format", "json"],
    { cwd: folder },
  );
  assert.equal([status, report.findings, report.totals.suppressed], [4, [], 1]);
  assert.match(report.error, "did not finish");
});

test("a run that is aborted has an error", async () => {
  const { finished, error } = await run(await load(OBJECT), { signal: AbortSignal.abort() });
  assert.equal([finished, error.message], [false, "interrupted"]);
});

test("a guessed launch finds a fault that its input does not reach, and gives each fault once", async () => {
  const code = `${UNAWAITED}\ns_cmp_eq_u32 s12, 0\ns_cbranch_scc1 1f\n${UNAWAITED}\n1:`;
  const { findings } = await run(await load(kernel({ code })));
  assert.equal(
    findings.map(({ rule, certain }) => [rule, certain]),
    [
      ["missing-wait", undefined],
      ["missing-wait", true],
    ],
  );
});

test("a guessed launch fails if a path that it does not reach cannot be checked", async () => {
  const code = "s_cmp_eq_u32 s12, 0\ns_cbranch_scc1 1f\n.long 0xffffffff\n1:";
  assert.is((await run(await load(kernel({ code })))).error?.kind, "unsupported");
});

test("SARIF's fingerprints differ within a commit, and survive edits elsewhere and suppressions", () => {
  const fingerprints = (code, ...flags) => {
    const folder = folderWith({ "k.s": kernel({ code }) });
    const { results } = wavesan(["lint", "k.s", "--format", "sarif", ...flags], { cwd: folder }).report.runs[0];
    return results.map(({ partialFingerprints }) => partialFingerprints["wavesan/v1"]);
  };
  const before = fingerprints(`${UNAWAITED}\n${UNAWAITED}`);
  assert.is(new Set(before).size, 2);
  const renamed = UNAWAITED.replaceAll("v2", "v7");
  assert.equal(fingerprints(`s_nop 0\n\n${renamed}\nv_mov_b32 v9, 0\n${renamed}`), before);
});

test.run();
