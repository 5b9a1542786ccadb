import * as z from "zod/mini";
import { plainName } from "../isa/code-object/demangle.js";
import { type Finding, type Location, RULES } from "../isa/finding.js";
import { closedObject, oneOf, readDocument } from "./json/document.js";

const VERSION = 1;

const suppressionSchema = closedObject({
  rule: oneOf("rule", RULES),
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
  for (const [index, { function: name, file, line }] of value.suppressions.entries()) {
    const here = place.at("suppressions", index);
    if (line !== undefined && !file) throw here.error('a "line" needs its "file"');
    if (!name && !file) throw here.error('needs a "function" or a "file"');
  }
  return value.suppressions;
}

/** The text of a file that suppresses these findings, and keeps earlier suppressions. */
export function suppressionFile(findings: readonly Finding[], kept: readonly Suppression[]): string {
  const fresh = findings.map(({ rule, at }) => ({ rule, function: at.function }));
  const lines = new Set([...kept, ...fresh].map((suppression) => `\n    ${JSON.stringify(suppression)}`));
  return `{\n  "version": ${VERSION},\n  "suppressions": [${[...lines].join(",")}\n  ]\n}\n`;
}

const withRoot = (path: string): string => `/${path.replaceAll("\\", "/").replace(/^\.?\//, "")}`;

/** The function, file and line may be those of any frame that was inlined at the instruction. */
function covers({ function: name, file, line }: Suppression, location: Location): boolean {
  const frames = [location, ...(location.inlinedAt ?? [])];
  const isNamed = frames.some(
    (frame) => frame.function && [frame.function, plainName(frame.function)].includes(name ?? ""),
  );
  const isInFile = frames.some(
    (frame) => frame.file && withRoot(frame.file).endsWith(withRoot(file ?? "")) && frame.line === (line ?? frame.line),
  );
  return (!name || isNamed) && (!file || isInFile);
}

function matches(suppression: Suppression, { rule, at, related }: Finding): boolean {
  // Which end of a race comes second depends on the schedule.
  const ends = rule.endsWith("-race") ? [at, ...related] : [at];
  return suppression.rule === rule && ends.some((end) => covers(suppression, end));
}

export interface Sifted {
  readonly kept: readonly Finding[];
  readonly used: readonly Suppression[];
  readonly unused: readonly Suppression[];
}

export function sift(findings: readonly Finding[], suppressions: readonly Suppression[]): Sifted {
  const used = suppressions.filter((suppression) => findings.some((finding) => matches(suppression, finding)));
  return {
    kept: findings.filter((finding) => !used.some((suppression) => matches(suppression, finding))),
    used,
    unused: suppressions.filter((suppression) => !used.includes(suppression)),
  };
}
