import { mkdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { SaxesParser } from "saxes";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { render, totalsOf } from "#report/report.js";
import { scratchDirectory, wavesan } from "../cli/support.js";

const SARIF_SCHEMA = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");

const place = (address, instruction, line) => ({
  function: "_Z4demoPf",
  address,
  instruction,
  file: "dir é/a b.hip",
  line,
});
const RUN_FINDING = {
  rule: "missing-wait",
  kind: "a-load",
  message: "v2 is read while its load may be pending",
  count: 128,
  at: { ...place(0x1610, "v_add_f32_e32 v3, s2, v2", 17), inlinedAt: [{ function: "outer", file: "b.hip", line: 3 }] },
  related: [{ role: "load", ...place(0x1600, "global_load_b32 v2, v0, s[4:5]", 15) }],
  stack: [{ function: "main_kernel", address: 0x1800, instruction: "s_swappc_b64 s[30:31], s[4:5]" }],
  where: { group: [1, 0, 0], wave: 2, lanes: [0, 1, 2, 3, 8] },
  fix: "s_waitcnt vmcnt(0)",
};
const HOSTILE_NAME = 'a<b>&"c"]]>\x1b[2J\0';
const LINT_FINDING = {
  rule: "wait-states",
  kind: "a-hazard",
  message: `in {${HOSTILE_NAME}}`,
  count: 1,
  at: { function: HOSTILE_NAME, address: 8, instruction: "v_nop" },
  related: [],
  certain: false,
  path: [place(4, "s_cbranch_scc1 1", 2)],
};
const difference = { index: 3, actual: "1", expected: "2", error: "1" };
const REPORT = {
  file: "k.hsaco",
  target: "gfx1100",
  kernel: "main_kernel",
  findings: [RUN_FINDING, LINT_FINDING],
  totals: totalsOf([RUN_FINDING, LINT_FINDING, RUN_FINDING], 4),
  expectations: [
    { arg: 0, buffer: "arg0", passed: true, compared: 8 },
    {
      arg: 1,
      buffer: "arg1",
      passed: false,
      compared: 8,
      mismatch: { dtype: "f32", count: 1, worst: difference, first: [difference] },
    },
  ],
  stats: { instructions: 10, waves: 1, seconds: 0.5 },
};
const CLEAN = { file: "k.s", target: "gfx942", findings: [], totals: totalsOf([]) };
const FAILED = { findings: [], totals: totalsOf([]), error: "cannot read k.s" };

const REAL_PATHS = { ".": "/src/my kernels", "/d1/../f.s": "/d2/f.s", "../up.s": "/src/up.s" };
const OPTIONS = { colour: false, version: "1.2.3", realPath: (path) => REAL_PATHS[path] };
const rendered = async (report, format) => [...(await render(report, format, OPTIONS))].join("");
const sarifRun = async (report) => JSON.parse(await rendered(report, "sarif")).runs[0];
const sarifResult = async (at) =>
  (await sarifRun({ ...CLEAN, findings: [{ ...RUN_FINDING, at, stack: [] }] })).results[0];

test("a text finding starts as a compiler's error, and gives both ends, the stack, the lanes and the fix", async () => {
  const expected = [
    "dir é/a b.hip:17: error: v2 is read while its load may be pending [missing-wait]",
    "           at  v_add_f32_e32 v3, s2, v2",
    "               dir é/a b.hip:17, in demo at 0x1610",
    "               inlined into outer at b.hip:3",
    "         load  global_load_b32 v2, v0, s[4:5]",
    "               dir é/a b.hip:15, in demo at 0x1600",
    "  called from  s_swappc_b64 s[30:31], s[4:5]  (main_kernel at 0x1800)",
    "         seen  128 times, first in group (1, 0, 0), wave 2, lanes 0-3, 8",
    "          fix  s_waitcnt vmcnt(0)",
    "         kind  a-load",
  ];
  assert.is((await rendered(REPORT, "text")).split("\n\n")[1], expected.join("\n"));
});

test("text shows an uncertain finding as a warning, gives true totals, and passes no control character", async () => {
  const text = await rendered(REPORT, "text");
  assert.match(text, /warning: .*\[wait-states\][\s\S]*path {2}s_cbranch_scc1/);
  assert.match(text, "only 2 of 3 findings are listed (2 missing-wait, 1 wait-states)");
  assert.match(text, "3 findings, 4 suppressed, 1 of 2 expectations met");
  assert.not.match(text, /(?!\n)\p{Cc}/u);
});

test("SARIF validates against its schema", async () => {
  const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false, validateSchema: false }));
  const { id, ...schema } = SARIF_SCHEMA;
  const isValid = ajv.compile(schema);
  for (const report of [REPORT, CLEAN, FAILED]) {
    assert.ok(isValid(JSON.parse(await rendered(report, "sarif"))), JSON.stringify(isValid.errors));
  }
});

test("SARIF results have their rule, level and place", async () => {
  const [{ tool, results }] = JSON.parse(await rendered(REPORT, "sarif")).runs;
  const facts = results.map(({ ruleIndex, level, locations: [{ physicalLocation }] }) => [
    tool.driver.rules[ruleIndex].id,
    level,
    physicalLocation.artifactLocation.uri,
    physicalLocation.region?.startLine,
  ]);
  assert.equal(facts, [
    ["missing-wait", "error", "dir%20%C3%A9/a%20b.hip", 17],
    ["wait-states", "warning", "k.hsaco", undefined],
    ["wrong-result", "error", "k.hsaco", undefined],
  ]);
});

test("SARIF does not show a run that never started as clean", async () => {
  const [{ invocations, results }] = JSON.parse(await rendered(FAILED, "sarif")).runs;
  assert.equal([invocations[0].executionSuccessful, results], [false, undefined]);
});

// Sections 3.4.4 and 3.10 of the standard. /d1 is a symbolic link to /d2/d3, as in its example.
const URIS = [
  ["./a//b#1.s", { uri: "a/b%231.s", uriBaseId: "PWD" }],
  ["/src/./[x] é.s", { uri: "file:///src/%5Bx%5D%20%C3%A9.s" }],
  ["/d1/../f.s", { uri: "file:///d2/f.s" }],
  ["../up.s", { uri: "file:///src/up.s" }],
  ["/gone/../f.s", { uri: "file:///f.s" }],
  ["C:\\My src\\lib/k.hip", { uri: "file:///C:/My%20src/lib/k.hip" }],
  ["\\\\build\\drops\\k.hip", { uri: "file://build/drops/k.hip" }],
  ["<stdin>", { uri: "%3Cstdin%3E" }],
];
for (const [file, expected] of URIS) {
  test(`SARIF places ${file} at ${expected.uri}`, async () => {
    const { locations } = await sarifResult({ ...RUN_FINDING.at, file });
    assert.equal(locations[0].physicalLocation.artifactLocation, expected);
  });
}

test("SARIF says where relative URIs start, and what ends a line", async () => {
  const { originalUriBaseIds, newlineSequences } = await sarifRun(CLEAN);
  assert.equal(originalUriBaseIds, { PWD: { uri: "file:///src/my%20kernels/" } });
  assert.equal(newlineSequences, ["\r\n", "\n", "\r"]);
});

test("a SARIF message names its place, and has no placeholder or link", async () => {
  const { message } = await sarifResult({ function: "f{0}[x](1)", address: 16, instruction: "s_mov_b64 s[0:1], 0" });
  assert.match(message.text, "Instruction: s_mov_b64 s[0:1], 0, in f{{0}}[x] (1) at 0x10.");
});

test("a SARIF result in a source file names the file that was checked", async () => {
  assert.is((await sarifResult(RUN_FINDING.at)).analysisTarget.uri, "k.s");
  assert.is((await sarifResult({ ...RUN_FINDING.at, file: "k.s" })).analysisTarget, undefined);
});

test("a SARIF stack has every inlined frame, even one with no name or line", async () => {
  const inlinedAt = [
    { function: undefined, file: "a.h" },
    { function: "ns::outer", file: "b.hip", line: 3 },
  ];
  const { stacks } = await sarifResult({ ...RUN_FINDING.at, inlinedAt });
  const facts = stacks[0].frames.map(({ location }) => [
    location.physicalLocation.region,
    ...location.logicalLocations,
  ]);
  const demo = { name: "demo", fullyQualifiedName: "demo", decoratedName: "_Z4demoPf", kind: "function" };
  assert.equal(facts, [
    [{ startLine: 17 }, demo],
    [undefined, demo],
    [{ startLine: 3 }, { fullyQualifiedName: "ns::outer", kind: "function" }],
  ]);
});

test("SARIF gives no logical location outside every function", async () => {
  assert.is((await sarifResult({ ...RUN_FINDING.at, function: "?" })).locations[0].logicalLocations, undefined);
});

test("SARIF notes are warnings only if results may be missing", async () => {
  const noted = { ...CLEAN, notes: ["a note"] };
  const runs = await Promise.all([noted, { ...noted, skipped: [{ name: "f" }] }, REPORT].map(sarifRun));
  const levels = runs.map(({ invocations }) => invocations[0].toolExecutionNotifications[0].level);
  assert.equal(levels, ["note", "warning", "warning"]);
});

test("SARIF of a folder lists every finding, each in its own file, and follows links before `..`", () => {
  const directory = realpathSync(scratchDirectory());
  mkdirSync(join(directory, "real/deep"), { recursive: true });
  symlinkSync("real/deep", join(directory, "link"));
  const fault = "global_load_b32 v2, v0, s[4:5]\nv_mov_b32 v1, v2\ns_waitcnt vmcnt(0)\n";
  const source = readFileSync("programs/kernels/missing-wait.s", "utf8").replace(
    "\ts_endpgm",
    `${fault.repeat(250)}$&`,
  );
  wavesan(["asm", "-", "-o", "real/k.hsaco"], { cwd: directory, input: source });
  const urisOf = (path) =>
    wavesan(["lint", path, "--format", "sarif"], { cwd: directory }).report.runs[0].results.map(
      ({ locations }) => locations[0].physicalLocation.artifactLocation.uri,
    );
  assert.equal(urisOf("real"), Array(251).fill("real/k.hsaco"));
  assert.is(fileURLToPath(urisOf("link/../k.hsaco")[0]), join(directory, "real/k.hsaco"));
});

const JUNIT_COUNTS = [
  ["findings, a cut list and a mismatch", REPORT, { tests: 5, failures: 4, errors: 0 }],
  ["a clean run", CLEAN, { tests: 1, failures: 0, errors: 0 }],
  ["a run that never started", FAILED, { tests: 1, failures: 0, errors: 1 }],
];
for (const [name, report, counts] of JUNIT_COUNTS) {
  test(`JUnit for ${name} is well-formed, and its counts match its elements`, async () => {
    const tags = [];
    const parser = new SaxesParser();
    parser.on("opentag", (tag) => tags.push(tag));
    parser.write(await rendered(report, "junit")).close();
    const count = (wanted) => tags.filter((tag) => tag.name === wanted).length;
    const { tests, failures, errors } = tags[1].attributes;
    assert.equal({ tests: count("testcase"), failures: count("failure"), errors: count("error") }, counts);
    assert.equal([tests, failures, errors].map(Number), Object.values(counts));
  });
}

test.run();
