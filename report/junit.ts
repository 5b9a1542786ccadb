import { plainName } from "../isa/code-object/demangle.js";
import { codePlace, mismatchLines, notComparedText, notesOf, printable } from "./phrases.js";
import { errorsOf, type Report, skipErrorsOf } from "./report.js";
import { findingText } from "./text.js";

interface Problem {
  readonly element: "failure" | "error" | "skipped";
  readonly type: string;
  readonly message: string;
  readonly details: string;
}

interface TestCase {
  readonly name: string;
  readonly file?: string;
  readonly line?: number;
  readonly problem?: Problem;
}

const escaped = (text: string): string =>
  printable(text).replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

function attributes(values: Readonly<Record<string, string | number | undefined>>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return given.map(([name, value]) => ` ${name}="${escaped(String(value)).replaceAll("\n", "&#10;")}"`).join("");
}

const problemCase = (name: string, element: Problem["element"], type: string, message: string): TestCase => ({
  name,
  problem: { element, type, message, details: message },
});

function casesOf(report: Report): TestCase[] {
  const { findings, totals, expectations = [], notCompared = [] } = report;
  const cases = findings.map((finding): TestCase => {
    const { rule, at, message } = finding;
    const problem: Problem = { element: "failure", type: rule, message, details: findingText(finding) };
    return { name: `${rule} in ${codePlace(at)}`, file: at.file, line: at.line, problem };
  });
  const unlisted = totals.findings - findings.length;
  if (unlisted > 0) {
    cases.push(
      problemCase("further findings", "failure", "cut", `${unlisted} of ${totals.findings} findings are not listed`),
    );
  }
  for (const { name, message } of skipErrorsOf(report)) cases.push(problemCase(name, "error", "skipped", message));
  for (const error of errorsOf(report)) cases.push(problemCase("checks", "error", "error", error));
  if (cases.length === 0) cases.push({ name: "checks" });

  for (const expectation of expectations) {
    const lines = mismatchLines(expectation);
    const problem: Problem = { element: "failure", type: "mismatch", message: lines[0], details: lines.join("\n") };
    cases.push({ name: `expect ${expectation.buffer}`, problem: expectation.passed ? undefined : problem });
  }
  for (const rest of notCompared) {
    const name = `expect ${rest.buffer}${rest.elements < rest.expected ? ", the rest" : ""}`;
    cases.push(problemCase(name, "skipped", "not-compared", notComparedText(rest)));
  }
  return cases;
}

function caseXml({ name, file, line, problem }: TestCase, classname: string): string {
  const start = `    <testcase${attributes({ classname, name, file, line })}`;
  if (!problem) return `${start}/>`;
  const { element, type, message, details } = problem;
  if (element === "skipped") return `${start}>\n      <skipped${attributes({ message })}/>\n    </testcase>`;
  return `${start}>\n      <${element}${attributes({ type, message })}>${escaped(details)}</${element}>\n    </testcase>`;
}

/** One test case for each finding and each expectation. */
export function junitReport(report: Report): string {
  const { file, kernel, target, totals, stats } = report;
  const name = [file, kernel && plainName(kernel), target].filter(Boolean).join(" ") || "wavesan";
  const cases = casesOf(report);
  const count = (element: Problem["element"]): number =>
    cases.filter(({ problem }) => problem?.element === element).length;
  const counts = {
    tests: cases.length,
    failures: count("failure"),
    errors: count("error"),
    time: stats?.seconds.toFixed(3),
  };
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: "wavesan", ...counts })}>`,
    `  <testsuite${attributes({ name, ...counts, skipped: count("skipped") })}>`,
    "    <properties>",
    `      <property${attributes({ name: "findings", value: totals.findings })}/>`,
    `      <property${attributes({ name: "suppressed", value: totals.suppressed })}/>`,
    "    </properties>",
    ...cases.map((testCase) => caseXml(testCase, name)),
    `    <system-out>${escaped(notesOf(report).join("\n"))}</system-out>`,
    "  </testsuite>",
    "</testsuites>",
  ];
  return `${lines.join("\n")}\n`;
}
