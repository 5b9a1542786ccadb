import { counted } from "../../api/wording.js";
import { printable } from "../../report/phrases.js";
import { type Campaign, type Distinct, linesOf } from "./campaign.js";
import type { CaseFiles } from "./case-files.js";

export interface Summary {
  readonly seed: number;
  readonly programs: number;
  readonly builds: number;
  /** The builds for which GlobalISel says that it lacks something. */
  readonly declined: number;
  readonly seconds: number;
  readonly failures: readonly ListedFailure[];
}

interface ListedFailure {
  readonly symptom: string;
  readonly signature: string;
  readonly detail: string;
  readonly file: string;
  readonly launch: string;
  readonly lines: number;
  readonly command: string;
  readonly programs: readonly number[];
}

export function summaryOf({ totals, failures }: Campaign, files: CaseFiles, seed: number, seconds: number): Summary {
  const listed = ({ best, numbers }: Distinct): ListedFailure => ({
    symptom: best.symptom,
    signature: best.signature,
    detail: best.detail,
    file: `${files.stemOf(best)}.ll`,
    launch: `${files.stemOf(best)}.json`,
    lines: linesOf(best),
    command: files.commandFor(best),
    programs: numbers,
  });
  return { seed, ...totals, seconds, failures: failures.map(listed) };
}

function failureText({ symptom, signature, detail, file, lines, command, programs }: ListedFailure): string {
  const size = `${counted(lines, "line")}, met in ${counted(programs.length, "program")}`;
  return `${file}: ${symptom}: ${detail}\n  ${size}: ${signature}\n  ${command}\n\n`;
}

export function summaryText({ seed, programs, builds, declined, seconds, failures }: Summary): string {
  const verdict = failures.length > 0 ? counted(failures.length, "distinct failure") : "no failures";
  const lacking = declined > 0 ? `, of which GlobalISel declined ${declined}` : "";
  const work = `${counted(programs, "program")}, ${counted(builds, "build")}${lacking}, ${seconds.toFixed(0)} s`;
  return printable(`${failures.map(failureText).join("")}seed ${seed}: ${verdict} (${work})\n`);
}
