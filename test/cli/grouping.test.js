import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ALL_KINDS } from "#isa/all-kinds.js";
import { textReport } from "#report/text.js";
import { scratchDirectory, wavesan } from "./support.js";

const WAITS = 250;
const UNAWAITED = "global_load_b32 v2, v1, s[4:5]\nv_mov_b32 v3, v2\ns_waitcnt vmcnt(0)\n";
/** Many missing waits, and after them a race. */
const SOURCE = readFileSync("programs/rules/lds-race/faulty.s", "utf8").replace(
  "  ds_store_b32",
  `${UNAWAITED.repeat(WAITS)}$&`,
);

const directory = scratchDirectory();
const launch = JSON.parse(readFileSync("programs/rules/lds-race/launch.json", "utf8"));
launch.args[1].expect = [1000];
writeFileSync(join(directory, "launch.json"), JSON.stringify(launch));
writeFileSync(join(directory, "k.s"), SOURCE);

const run = (...flags) => wavesan(["run", "k.s", "--launch", "launch.json", ...flags], { cwd: directory });
const headingsOf = ({ stdout }) => stdout.match(/^\S*:? ?(error|warning): .*/gm);

test("text gives the wrong result, then the race, then one entry for all the missing waits", () => {
  const outcome = run();
  const [result, race, waits, ...others] = headingsOf(outcome);
  assert.match(result, "differs from its expected values");
  assert.match(race, "[lds-race]");
  assert.match(waits, "[missing-wait]");
  assert.equal(others, []);
  assert.match(outcome.stdout, `${WAITS} findings of this kind`);
  assert.is(outcome.stdout.match(/v_mov_b32_e32 v3, v2 {2}\(k\.s:\d+/g).length, 4);
  assert.match(outcome.stdout, `and ${WAITS - 5} more`);
});

test("with --max-findings 0, text gives each finding an entry", () => {
  assert.is(headingsOf(run("--max-findings", "0")).length, WAITS + 2);
});

test("JSON keeps every finding, in the order met, each with its kind", () => {
  const { findings, totals } = run("--format", "json").report;
  assert.equal(
    findings.map(({ rule }) => rule),
    [...Array(WAITS).fill("missing-wait"), "lds-race"],
  );
  assert.equal(totals.byKind, { [findings[0].kind]: WAITS, [findings[WAITS].kind]: 1 });
});

test("SARIF keeps every finding, with its kind", () => {
  const { results } = run("--format", "sarif").report.runs[0];
  assert.is(results.filter(({ properties }) => properties?.kind).length, WAITS + 1);
});

test("a list that is cut keeps the race", () => {
  const { findings } = run("--format", "json", "--max-findings", "2").report;
  assert.equal(
    findings.map(({ rule }) => rule),
    ["missing-wait", "lds-race"],
  );
  assert.match(run("--format", "junit").stdout, 'type="lds-race"');
});

test("past fifteen entries, each further kind gets one line", () => {
  const at = { function: "k", address: 0, instruction: "s_nop 0" };
  const kinds = ALL_KINDS.slice(0, 18);
  const findings = kinds.map(({ name, rule }) => ({ rule, kind: name, message: "a fault", count: 1, at, related: [] }));
  const totals = { findings: findings.length, byRule: {}, byKind: {}, suppressed: 0 };
  const text = textReport({ file: "k.s", findings, totals }, { colour: false });
  assert.is(text.match(/: error: /g).length, 15);
  assert.is(text.match(/1 finding, first at/g).length, 3);
  for (const { name } of kinds) assert.match(text, name);
});

test.run();
