import assert from "node:assert/strict";
import { buildProgram, exec, lineOf } from "./support.js";

/** The program must pass its own checks, and give just these rules, each at the line that has its key. Gives the report. */
export function assertFaults(source, rules) {
  const { report, stdout } = exec(buildProgram(source));
  const expected = Object.entries(rules).map(([mark, rule]) => `${rule} at ${lineOf(source, mark)}`);
  assert.deepEqual({ stdout, error: report.error }, { stdout: "", error: undefined });
  assert.deepEqual(report.findings.map(({ rule, at }) => `${rule} at ${at.line}`).sort(), expected.sort());
  return report;
}
