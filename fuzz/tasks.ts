// The two things that a thread is asked to do. A program is never sent: its seed and number make it again.
import type { Launch } from "../api/launch/schema.js";
import { type Build, type Choices, chooseBuilds } from "./builds.js";
import { generate, type Subject } from "./generate/index.js";
import { type Compiler, type Failure, judge } from "./judge.js";
import { launchOf } from "./launch.js";
import { printProgram } from "./print/module.js";
import { Random } from "./random.js";
import { reduce } from "./reduce/index.js";
import { traitsOf } from "./traits.js";

export interface Workshop extends Choices {
  readonly seed: number;
  readonly compile: Compiler;
  isOver(): boolean;
}

export interface Lead extends Failure {
  /** The program's. */
  readonly number: number;
  readonly build: Build;
}

export interface Tried {
  readonly builds: number;
  readonly declined: number;
  /** At most one for each cause, and one for wrong values. */
  readonly leads: readonly Lead[];
}

export interface Reduced extends Lead {
  /** Equal for failures that count as one. */
  readonly signature: string;
  readonly ir: string;
  readonly launch: Launch;
}

function programOf(workshop: Workshop, number: number): [Subject, Build[]] {
  const random = new Random(workshop.seed, number);
  return [generate(random), chooseBuilds(random, workshop)];
}

const isWrongResult = ({ symptom }: Failure): boolean => symptom === "wrong result";

export async function tryProgram(workshop: Workshop, number: number): Promise<Tried> {
  const [subject, builds] = programOf(workshop, number);
  const leads = new Map<string | undefined, Lead>();
  let declined = 0;
  for (const build of builds) {
    const failures = await judge(subject, build, workshop.compile);
    if (!failures) declined++;
    for (const failure of failures ?? []) {
      const known = leads.get(failure.cause);
      const isPlainer = known && !isWrongResult(known) && isWrongResult(failure);
      if (!known || isPlainer) leads.set(failure.cause, { ...failure, number, build });
    }
  }
  return { builds: builds.length, declined, leads: [...leads.values()] };
}

/** Any sign of a wrong value may turn into another, until there is a wrong result to show. */
const continues = (failure: Failure, earlier: Failure): boolean =>
  failure.cause === earlier.cause && (isWrongResult(failure) || !isWrongResult(earlier));

async function signatureOf(workshop: Workshop, subject: Subject, lead: Lead): Promise<string> {
  const { build, cause, number } = lead;
  const fails = async (other: Build, engine?: "interpreter"): Promise<boolean> =>
    (await judge(subject, other, workshop.compile, engine))?.some((failure) => failure.cause === cause) ?? false;
  if (cause !== undefined) return cause;
  if (workshop.isOver()) return `program ${number}, not fully reduced`;
  if (!(await fails(build, "interpreter"))) return "a bug in wavesan, whose engines disagree";
  const needsGlobalIsel = build.usesGlobalIsel && !(await fails({ ...build, usesGlobalIsel: false }));
  return `${traitsOf(subject.program)}${needsGlobalIsel ? ", with GlobalISel" : ""}`;
}

export async function reduceLead(workshop: Workshop, first: Lead): Promise<Reduced> {
  const { compile, isOver } = workshop;
  let lead = first;
  async function stillFails(subject: Subject): Promise<boolean> {
    const found = (await judge(subject, lead.build, compile))?.find((failure) => continues(failure, lead));
    lead = { ...lead, ...found };
    return found !== undefined;
  }

  const subject = await reduce(programOf(workshop, lead.number)[0], { stillFails, isOver });
  const signature = await signatureOf(workshop, subject, lead);
  return { ...lead, signature, ir: printProgram(subject.program), launch: launchOf(subject) };
}
