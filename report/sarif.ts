// SARIF 2.1.0. Section numbers are those of the OASIS standard.
import type * as Sarif from "sarif";
import { type Expectation, hasFailed } from "../api/results.js";
import { plainName } from "../isa/code-object/demangle.js";
import { descriptionOf, type Location, RULES, UNKNOWN_FUNCTION } from "../isa/finding.js";
import { fingerprintOf } from "./fingerprints.js";
import { codePlace, mismatchLines, notesOf, occurrenceOf, severityOf } from "./phrases.js";
import { errorsOf, type RenderOptions, type Report, type ReportedFinding, skipErrorsOf } from "./report.js";
import { artifactAt, uriBases } from "./sarif-uris.js";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const MISMATCH_RULE = "wrong-result";

const DESCRIPTORS: Sarif.ReportingDescriptor[] = [
  ...RULES.map((id) => ({ id, shortDescription: { text: descriptionOf(id) } })),
  { id: MISMATCH_RULE, shortDescription: { text: "A buffer differs from the values that the launch file expects." } },
];

const ruleReference = (ruleId: string): Pick<Sarif.Result, "ruleId" | "ruleIndex"> => ({
  ruleId,
  ruleIndex: DESCRIPTORS.findIndex(({ id }) => id === ruleId),
});

/** Braces would be placeholders (3.11.5). Brackets, as in s[0:1], make a link only before a parenthesis (3.11.6). */
const messageOf = (text: string): Sarif.Message => ({ text: text.replace(/[{}]/g, "$&$&").replaceAll("](", "] (") });

/** GitHub reads only the second key, and makes one from the text of the line where it is missing (3.27.17). */
const fingerprints = (value: string | undefined): Sarif.Result["partialFingerprints"] =>
  value === undefined ? undefined : { "wavesan/v1": value, primaryLocationLineHash: value };

/** Where the paths of one result lead. */
interface Files {
  /** The file that was checked. */
  readonly input: string | undefined;
  artifactAt(path: string): Sarif.ArtifactLocation;
}

function functionNamed(symbol: string): Sarif.LogicalLocation {
  const plain = plainName(symbol);
  const name = plain.includes("::") ? undefined : plain;
  return { name, fullyQualifiedName: plain, decoratedName: plain === symbol ? undefined : symbol, kind: "function" };
}

/** An instruction with no source line is placed in the input file, since viewers need a file. */
function locationOf(at: Location, files: Files, role?: string): Sarif.Location {
  const file = at.file || files.input;
  return {
    physicalLocation: {
      artifactLocation: file ? files.artifactAt(file) : undefined,
      region: at.file && at.line ? { startLine: at.line, startColumn: at.column || undefined } : undefined,
      address: { absoluteAddress: at.address, kind: "instruction" },
    },
    logicalLocations: at.function === UNKNOWN_FUNCTION ? undefined : [functionNamed(at.function)],
    message: messageOf(role ? `${role}: ${at.instruction}` : at.instruction),
  };
}

function framesOf(at: Location, files: Files): Sarif.StackFrame[] {
  const inlined = (at.inlinedAt ?? []).map(({ function: name = at.function, file, line, column }) => {
    return { ...at, function: name, file, line, column };
  });
  return [at, ...inlined].map((frame) => ({ location: locationOf(frame, files) }));
}

function findingResult(finding: ReportedFinding, files: Files): Sarif.Result {
  const { rule, kind, otherKinds, message, at, related, stack = [], path = [], fix, count, where, certain } = finding;
  const { launch, otherInstances } = finding;
  const occurrence = occurrenceOf(finding);
  // The message must say by itself where the fault is (3.27.11).
  const sentences = [
    message,
    `Instruction: ${at.instruction}, in ${codePlace(at)}`,
    occurrence && `Seen ${occurrence}`,
    launch && `Launch ${launch.number}, of ${plainName(launch.kernel)}`,
    fix && `Fix: ${fix}`,
  ];
  const frames = [at, ...stack].flatMap((call) => framesOf(call, files));
  const steps = [...path, at].map((step) => ({ location: locationOf(step, files) }));
  const { input } = files;
  return {
    ...ruleReference(rule),
    level: severityOf(finding),
    message: messageOf(`${sentences.filter(Boolean).join(". ")}.`),
    analysisTarget: input && at.file && at.file !== input ? files.artifactAt(input) : undefined,
    locations: [locationOf(at, files)],
    relatedLocations: related.map((end, id) => ({ id, ...locationOf(end, files, end.role) })),
    stacks: frames.length > 1 ? [{ frames }] : undefined,
    codeFlows: path.length > 0 ? [{ threadFlows: [{ locations: steps }] }] : undefined,
    partialFingerprints: fingerprints(finding.fingerprint),
    occurrenceCount: count,
    properties: { kind, otherKinds, fix, where, certain, launch, otherInstances },
  };
}

function mismatchResult(
  expectation: Expectation,
  kernel: string | undefined,
  { input, artifactAt }: Files,
): Sarif.Result {
  return {
    ...ruleReference(MISMATCH_RULE),
    level: "error",
    message: messageOf(`${mismatchLines(expectation).join(". ")}.`),
    locations: input ? [{ physicalLocation: { artifactLocation: artifactAt(input) } }] : [],
    partialFingerprints: fingerprints(`${fingerprintOf(MISMATCH_RULE, kernel, expectation.buffer)}:1`),
  };
}

/** Notes are warnings if the results may be incomplete (3.58.6). */
function notificationsOf(report: Report): Sarif.Notification[] {
  const { guess, skipped = [], notCompared, profiles = [], findings, totals } = report;
  const isPartial =
    profiles.some(({ sample }) => sample?.othersRan === false) ||
    guess !== undefined ||
    notCompared !== undefined ||
    skipped.length > 0 ||
    findings.length < totals.findings;
  const notification = (level: Sarif.Notification.level, text: string): Sarif.Notification => {
    return { level, message: messageOf(text) };
  };
  const errors = new Set([...skipErrorsOf(report).map(({ message }) => message), ...errorsOf(report)]);
  const notes = notesOf(report).filter((note) => !errors.has(note));
  return [
    ...notes.map((note) => notification(isPartial ? "warning" : "note", note)),
    ...[...errors].map((error) => notification("error", error)),
  ];
}

export function sarifLog(report: Report, { version, realPath }: RenderOptions): Sarif.Log {
  const { file, target, kernel, findings, totals, expectations = [], stats, error } = report;
  const filesOf = (input = file): Files => ({ input, artifactAt: (path) => artifactAt(path, realPath) });
  const results = [
    ...findings.map((finding) => findingResult(finding, filesOf(finding.input))),
    ...expectations.filter(hasFailed).map((expectation) => mismatchResult(expectation, kernel, filesOf())),
  ];
  const run: Sarif.Run = {
    tool: { driver: { name: "wavesan", version, rules: DESCRIPTORS } },
    invocations: [
      { executionSuccessful: errorsOf(report).length === 0, toolExecutionNotifications: notificationsOf(report) },
    ],
    originalUriBaseIds: uriBases(realPath),
    columnKind: "utf16CodeUnits",
    // The default lacks the lone carriage return, which ends a line of assembly too (3.14.26).
    newlineSequences: ["\r\n", "\n", "\r"],
    // An empty list would say that the code was checked and is clean (3.14.23).
    results: target === undefined && error ? undefined : results,
    properties: { target, kernel, totals, stats },
  };
  return { $schema: SCHEMA, version: "2.1.0", runs: [run] };
}
