// `--suppressions` and `--write-suppressions`.
import { existsSync, statSync } from "node:fs";
import { MAX_JSON_BYTES } from "../api/limits.js";
import { readSuppressions, type Suppression, suppressionFile } from "../api/suppressions.js";
import { badInput, WavesanError } from "../isa/errors.js";
import type { Finding } from "../isa/finding.js";
import { releaseInput } from "./file-roles.js";
import { readFile } from "./files.js";
import { type Output, writeOutput } from "./output.js";

export { sift } from "../api/suppressions.js";

export function readSuppressionFile(path: string): Suppression[] {
  return readSuppressions(readFile(path, MAX_JSON_BYTES), path);
}

/** The text of the file that is about to be extended. Any other kind of file is refused, since it would be lost. */
export function textToExtend({ path, flag }: Output): string | undefined {
  if (!existsSync(path) || !statSync(path).isFile()) return undefined;
  const text = new TextDecoder().decode(readFile(path, MAX_JSON_BYTES));
  releaseInput(path);
  if (text.trim() === "") return undefined;
  try {
    readSuppressions(text, path);
    return text;
  } catch (error) {
    throw error instanceof WavesanError
      ? badInput(`${flag} can only add to a file of suppressions: ${error.message}`)
      : error;
  }
}

/** The file is read again, since another job may have added to it while this one ran. */
export function saveSuppressions(output: Output, findings: readonly Finding[], given: readonly Suppression[]): void {
  writeOutput(output, [suppressionFile(findings, given, textToExtend(output))]);
}
