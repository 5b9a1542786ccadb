// Compiles a program, runs it with every check on, and says what is wrong.

import { load } from "../api/program.js";
import { type RunResult, run } from "../api/run.js";
import type { RunOptions } from "../api/run-options.js";
import { RULES_THAT_NEED_REAL_INPUT } from "../api/run-options.js";
import { WavesanError } from "../isa/errors.js";
import type { Finding } from "../isa/finding.js";
import type { Build } from "./builds.js";
import type { Subject } from "./generate/index.js";
import { launchOf } from "./launch.js";
import { printProgram } from "./print/module.js";

export type Compiled =
  | { readonly kind: "code"; readonly bytes: Uint8Array }
  /** GlobalISel says that it lacks something. */
  | { readonly kind: "declined" }
  | { readonly kind: "crash"; readonly cause: string; readonly detail: string };

export type Compiler = (ir: string, build: Build) => Compiled;

export type Symptom = "wrong result" | "endless run" | "finding" | "compiler crash" | "not run";

export interface Failure {
  readonly symptom: Symptom;
  /** The same for all failures of one kind. Wrong values have none, since only reduction tells their causes apart. */
  readonly cause?: string;
  readonly detail: string;
}

/** A wave takes the paths of all its lanes, and -O0 spills every value. */
const INSTRUCTIONS_PER_STEP = 500;
const LEAST_STEPS = 100;
/** It becomes a loop with a trip for each bit. */
const WIDE_DIVISION = /[su](div|rem) i(96|128)/;
const WIDE_DIVISION_FACTOR = 20;
const LEAST_WAVE_SIZE = 32;

function instructionLimit({ program, evaluation }: Subject, ir: string): number {
  const waves = Math.ceil(program.groupSize / LEAST_WAVE_SIZE);
  const factor = WIDE_DIVISION.test(ir) ? WIDE_DIVISION_FACTOR : 1;
  return waves * (LEAST_STEPS + evaluation.steps) * INSTRUCTIONS_PER_STEP * factor;
}

/** A wrong value often breaks these rules on its way. */
const followsFromValues = ({ rule }: Finding): boolean => RULES_THAT_NEED_REAL_INPUT.includes(rule);
const detailOf = ({ message, rule }: Finding): string => `${message} [${rule}]`;

function wrongValueIn({ expectations, findings, error }: RunResult): Failure | undefined {
  const { buffer, mismatch } = expectations.find(({ passed }) => !passed) ?? {};
  if (mismatch) {
    const [{ index, actual, expected }] = mismatch.first;
    return { symptom: "wrong result", detail: `${buffer}[${index}] is ${actual}, expected ${expected}` };
  }
  const finding = findings.find(followsFromValues);
  if (finding) return { symptom: "finding", detail: detailOf(finding) };
  if (error?.kind === "limit") return { symptom: "endless run", detail: error.message };
  return error && notRun(error);
}

function notRun({ message }: WavesanError): Failure {
  return { symptom: "not run", cause: message.replace(/\b(0x[\da-f]+|\d+)\b/g, "N"), detail: message };
}

function failuresIn(result: RunResult): Failure[] {
  const findings = result.findings.filter((finding) => !followsFromValues(finding));
  const faults = findings.map(
    (finding): Failure => ({ symptom: "finding", cause: finding.kind, detail: detailOf(finding) }),
  );
  const wrongValue = wrongValueIn(result);
  return wrongValue ? [wrongValue, ...faults] : faults;
}

/** Gives nothing if the compiler declined. */
export async function judge(
  subject: Subject,
  build: Build,
  compile: Compiler,
  engine?: RunOptions["engine"],
): Promise<Failure[] | undefined> {
  const ir = printProgram(subject.program);
  const compiled = compile(ir, build);
  if (compiled.kind === "declined") return undefined;
  if (compiled.kind === "crash") return [{ symptom: "compiler crash", cause: compiled.cause, detail: compiled.detail }];
  const maxInstructions = instructionLimit(subject, ir);
  try {
    const code = await load(compiled.bytes, { name: "the program" });
    return failuresIn(await run(code, { launch: launchOf(subject), engine, threads: 1, maxInstructions }));
  } catch (error) {
    if (!(error instanceof WavesanError)) throw error;
    return [notRun(error)];
  }
}
