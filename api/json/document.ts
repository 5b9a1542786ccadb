import * as z from "zod/mini";
import { limitReached } from "../../isa/errors.js";
import { describeBytes, MAX_JSON_BYTES } from "../limits.js";
import { unknownName } from "../wording.js";
import { parseJson, quoteNonFinite } from "./parse.js";
import { Place } from "./place.js";

type Issue = z.core.$ZodIssue;

export interface JsonDocument<T> {
  readonly value: T;
  readonly place: Place;
}

/** An object schema for which a misspelt key is an error that suggests the right one. */
export function closedObject<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? unknownName("key", issue.keys[0], Object.keys(shape)) : undefined,
  });
}

/** One of some words, with a suggestion for a misspelt one. */
export function oneOf<const Word extends string>(what: string, words: readonly Word[]): z.ZodMiniType<Word, Word> {
  return z.enum(words, { error: ({ input }) => unknownName(what, String(input), words) });
}

const TYPE_NAMES: Readonly<Record<string, string | undefined>> = {
  int: "a whole number",
  array: "a list",
  object: "an object",
  record: "an object",
};

function messageOf(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "too_small" || issue.code === "too_big") {
    const bound = issue.code === "too_small" ? `at least ${issue.minimum}` : `at most ${issue.maximum}`;
    return issue.origin === "array" ? `the length of this list must be ${bound}` : `must be ${bound}`;
  }
  if (issue.code !== "invalid_type") return undefined;
  return issue.input === undefined ? "is missing" : `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
}

/** The issue to show. Of a union's alternatives, the one with the right JSON type knows best what is wrong. */
function clearest(issues: readonly Issue[]): Issue {
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  if (issue.code !== "invalid_union") return issue;
  const isWrongType = ({ code, path }: Issue): boolean =>
    path.length === 0 && (code === "invalid_type" || code === "invalid_value" || code === "custom");
  const nearest = issue.errors.find((alternative) => !alternative.some(isWrongType));
  if (!nearest) return issue;
  const inner = clearest(nearest);
  return { ...inner, path: [...issue.path, ...inner.path] };
}

function textOf(source: string | Uint8Array, fileName: string): string {
  if (source.length > MAX_JSON_BYTES) {
    throw limitReached(`${fileName} is larger than the limit of ${describeBytes(MAX_JSON_BYTES)} for a JSON file`);
  }
  return quoteNonFinite(typeof source === "string" ? source.replace(/^\uFEFF/, "") : new TextDecoder().decode(source));
}

/** Checks a document against a schema. It may be text, the bytes of text, or the value itself. */
export function readDocument<T>(schema: z.ZodMiniType<T>, source: unknown, fileName: string): JsonDocument<T> {
  const text = typeof source === "string" || source instanceof Uint8Array ? textOf(source, fileName) : undefined;
  const place = new Place(fileName, text);
  const result = schema.safeParse(text === undefined ? source : parseJson(text, fileName), { error: messageOf });
  if (result.success) return { value: result.data, place };
  const issue = clearest(result.error.issues);
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
  throw place.at(...path.map((step) => (typeof step === "number" ? step : String(step)))).error(issue.message);
}
