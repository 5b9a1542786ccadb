import { findNodeAtLocation, parseTree, stripComments } from "jsonc-parser";
import * as z from "zod/mini";
import { ALL_KINDS, kindNamed } from "../isa/all-kinds.js";
import { plainName } from "../isa/code-object/demangle.js";
import { endsOf, type Finding, kindsOf, type Location, RULES, type SourceFrame } from "../isa/finding.js";
import { closedObject, oneOf, readDocument } from "./json/document.js";

const VERSION = 1;

const suppressionSchema = closedObject({
  rule: z.optional(oneOf("rule", RULES)),
  kind: z.optional(
    oneOf(
      "kind",
      ALL_KINDS.map(({ name }) => name),
    ),
  ),
  function: z.optional(z.string()),
  file: z.optional(z.string()),
  line: z.optional(z.int().check(z.minimum(1))),
  reason: z.optional(z.string()),
});
const fileSchema = closedObject({
  version: z.literal(VERSION, `must be ${VERSION}, the only version that this wavesan reads`),
  suppressions: z.array(suppressionSchema),
});

/** It names no address, so it survives recompiling. */
export type Suppression = z.infer<typeof suppressionSchema>;

export function readSuppressions(source: string | Uint8Array, fileName: string): Suppression[] {
  const { value, place } = readDocument(fileSchema, source, fileName);
  for (const [index, { rule, kind, function: name, file, line }] of value.suppressions.entries()) {
    const here = place.at("suppressions", index);
    if (line !== undefined && !file) throw here.error('a "line" needs its "file"');
    if (!rule && !kind) throw here.error('needs a "rule" or a "kind"');
    if (!name && !file && !kind) throw here.error('needs a "function", a "file" or a "kind"');
    const ownRule = kind && kindNamed(kind)?.rule;
    if (rule && ownRule && rule !== ownRule) throw here.error(`the kind ${kind} belongs to ${ownRule}, not to ${rule}`);
  }
  return value.suppressions;
}

const EMPTY_FILE = `{\n  "version": ${VERSION},\n  "suppressions": [\n  ]\n}\n`;

/** Adds lines to the end of the list, and leaves the rest of the text as its author wrote it, comments included. */
function withEntries(text: string, entries: readonly string[]): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const list = root && findNodeAtLocation(root, ["suppressions"]);
  if (!list || entries.length === 0) return text;
  const last = list.children?.at(-1);
  const [lastEnd, bracket] = [last ? last.offset + last.length : list.offset + 1, list.offset + list.length - 1];
  const gap = text.slice(lastEnd, bracket);
  const comma = last && !stripComments(gap).includes(",") ? "," : "";
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const added = entries.map((entry) => `${newline}    ${entry}`).join(",");
  return `${text.slice(0, lastEnd)}${comma}${gap.trimEnd()}${added}${newline}  ${text.slice(bracket)}`;
}

const keyOf = ({ rule, kind, function: name, file, line, reason }: Suppression): string =>
  JSON.stringify({ rule, kind, function: name, file, line, reason });

/** Extends the text of a file, so that it also holds the `given` suppressions, and covers these findings. */
export function suppressionFile(
  findings: readonly Finding[],
  given: readonly Suppression[],
  text = EMPTY_FILE,
): string {
  const present = readSuppressions(text, "the suppressions");
  const fresh = sift(findings, present).kept.flatMap((finding) =>
    kindsOf(finding).map((kind) => ({ rule: kindNamed(kind)?.rule, kind, function: finding.at.function })),
  );
  const entries = new Set([...given, ...fresh].map(keyOf));
  for (const suppression of present) entries.delete(keyOf(suppression));
  return withEntries(text, [...entries]);
}

const withRoot = (path: string): string => `/${path.replaceAll("\\", "/").replace(/^\.?\//, "")}`;

/** The function, file and line may be those of any frame that was inlined at the instruction. */
const framesOf = (location: Location): SourceFrame[] => [location, ...(location.inlinedAt ?? [])];

function namesAt(location: Location): string[] {
  return framesOf(location).flatMap((frame) => (frame.function ? [frame.function, plainName(frame.function)] : []));
}

function isInFile({ file, line }: Suppression, location: Location): boolean {
  if (!file) return true;
  return framesOf(location).some(
    (frame) => frame.file && withRoot(frame.file).endsWith(withRoot(file)) && frame.line === (line ?? frame.line),
  );
}

/** Suppressions by the function that they name, since a library may have thousands of them and of findings. */
type Index = ReadonlyMap<string, readonly Suppression[]>;
const ANY_FUNCTION = "";

function indexOf(suppressions: readonly Suppression[]): Index {
  const index = new Map<string, Suppression[]>();
  for (const suppression of suppressions) {
    const name = suppression.function ?? ANY_FUNCTION;
    index.set(name, [...(index.get(name) ?? []), suppression]);
  }
  return index;
}

function covering(finding: Finding, kind: string, index: Index): Suppression[] {
  return endsOf(finding).flatMap((end) =>
    [ANY_FUNCTION, ...namesAt(end)]
      .flatMap((name) => index.get(name) ?? [])
      .filter((one) => (one.kind ? one.kind === kind : one.rule === finding.rule) && isInFile(one, end)),
  );
}

export interface Sifted {
  readonly kept: readonly Finding[];
  readonly unused: readonly Suppression[];
}

export function sift(findings: readonly Finding[], suppressions: readonly Suppression[]): Sifted {
  const index = indexOf(suppressions);
  const used = new Set<Suppression>();
  const kept: Finding[] = [];
  for (const finding of findings) {
    const matching = kindsOf(finding).map((kind) => covering(finding, kind, index));
    if (matching.some((ofKind) => ofKind.length === 0)) kept.push(finding);
    for (const suppression of matching.flat()) used.add(suppression);
  }
  return { kept, unused: suppressions.filter((suppression) => !used.has(suppression)) };
}
