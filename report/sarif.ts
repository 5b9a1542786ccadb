// SARIF 2.1.0. Section numbers are those of the OASIS standard.
import { isAbsolute, normalize } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Sarif from "sarif";
import type { Expectation } from "../api/results.js";
import { plainName } from "../isa/code-object/demangle.js";
import { type Finding, type Location, RULES } from "../isa/finding.js";
import { mismatchLines, notesOf, occurrenceOf, severityOf } from "./phrases.js";
import type { Report } from "./report.js";
import { RULE_DESCRIPTIONS } from "./rules.js";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const MISMATCH_RULE = "wrong-result";

const DESCRIPTORS: Sarif.ReportingDescriptor[] = [
  ...RULES.map((id) => ({ id, shortDescription: { text: RULE_DESCRIPTIONS[id] } })),
  { id: MISMATCH_RULE, shortDescription: { text: "A buffer differs from the values that the launch file expects." } },
];

const ruleReference = (ruleId: string): Pick<Sarif.Result, "ruleId" | "ruleIndex"> => ({
  ruleId,
  ruleIndex: DESCRIPTORS.findIndex(({ id }) => id === ruleId),
});

/** Braces would be placeholders (3.11.5). Brackets, as in s[0:1], make a link only before a parenthesis (3.11.6). */
const messageOf = (text: string): Sarif.Message => ({ text: text.replace(/[{}]/g, "$&$&").replaceAll("](", "] (") });

function artifactAt(path: string): Sarif.ArtifactLocation {
  if (isAbsolute(path)) return { uri: pathToFileURL(path).href };
  return { uri: normalize(path).split(/[\\/]/).map(encodeURIComponent).join("/") };
}

/** An instruction with no source line is placed in the input file, since viewers need a file. */
function locationOf(at: Location, input: string | undefined, role?: string): Sarif.Location {
  const file = at.file ?? input;
  return {
    physicalLocation: {
      artifactLocation: file ? artifactAt(file) : undefined,
      region: at.file && at.line ? { startLine: at.line, startColumn: at.column || undefined } : undefined,
      address: { absoluteAddress: at.address, kind: "instruction" },
    },
    logicalLocations: [{ fullyQualifiedName: plainName(at.function), decoratedName: at.function, kind: "function" }],
    message: messageOf(role ? `${role}: ${at.instruction}` : at.instruction),
  };
}

function framesOf(at: Location, input: string | undefined): Sarif.StackFrame[] {
  const inlined = (at.inlinedAt ?? []).map((frame) => ({ ...at, file: undefined, column: undefined, ...frame }));
  return [at, ...inlined].map((frame) => ({ location: locationOf(frame, input) }));
}

function findingResult(finding: Finding, input: string | undefined): Sarif.Result {
  const { rule, message, at, related, stack = [], path = [], fix, count, where, certain } = finding;
  const occurrence = occurrenceOf(finding);
  const sentences = [
    message,
    `Instruction: ${at.instruction}`,
    occurrence && `Seen ${occurrence}`,
    fix && `Fix: ${fix}`,
  ];
  const frames = [at, ...stack].flatMap((call) => framesOf(call, input));
  const steps = [...path, at].map((step) => ({ location: locationOf(step, input) }));
  return {
    ...ruleReference(rule),
    level: severityOf(finding),
    message: messageOf(`${sentences.filter(Boolean).join(". ")}.`),
    locations: [locationOf(at, input)],
    relatedLocations: related.map((end, id) => ({ id, ...locationOf(end, input, end.role) })),
    stacks: frames.length > 1 ? [{ frames }] : undefined,
    codeFlows: path.length > 0 ? [{ threadFlows: [{ locations: steps }] }] : undefined,
    occurrenceCount: count,
    properties: { fix, where, certain },
  };
}

function mismatchResult(expectation: Expectation, input: string | undefined): Sarif.Result {
  return {
    ...ruleReference(MISMATCH_RULE),
    level: "error",
    message: messageOf(`${mismatchLines(expectation).join(". ")}.`),
    locations: input ? [{ physicalLocation: { artifactLocation: artifactAt(input) } }] : [],
  };
}

export function sarifLog(report: Report, version: string): Sarif.Log {
  const { file, target, kernel, findings, totals, expectations = [], stats, error } = report;
  const notifications: Sarif.Notification[] = [
    ...notesOf(report).map((note) => ({ level: "note" as const, message: messageOf(note) })),
    ...(error ? [{ level: "error" as const, message: messageOf(error) }] : []),
  ];
  const results = [
    ...findings.map((finding) => findingResult(finding, file)),
    ...expectations.filter(({ passed }) => !passed).map((expectation) => mismatchResult(expectation, file)),
  ];
  const run: Sarif.Run = {
    tool: { driver: { name: "wavesan", version, rules: DESCRIPTORS } },
    invocations: [{ executionSuccessful: !error, toolExecutionNotifications: notifications }],
    columnKind: "utf16CodeUnits",
    // An empty list would say that the code was checked and is clean (3.14.23).
    results: target === undefined && error ? undefined : results,
    properties: { target, kernel, totals, stats },
  };
  return { $schema: SCHEMA, version: "2.1.0", runs: [run] };
}
