import { plainName } from "../isa/code-object/demangle.js";
import { type Finding, framesOf, ownLineOf, type SourceFrame, withKindsOf } from "../isa/finding.js";

/** The first launch that met a fault. */
export interface LaunchIdentity {
  readonly kernel: string;
  /** From 1, through all processes of the run. */
  readonly number: number;
}

export interface ProgramFinding extends Finding {
  readonly launch?: LaunchIdentity;
  /** How many further instructions, as of other instances of a template, have the same cause. */
  readonly otherInstances?: number;
}

/** `object` names the code object. */
export const keyInCode = ({ rule, at }: Finding, object: string): string =>
  [rule, object, at.function, at.address].join();

/** One finding for each rule and instruction, however many launches and processes meet it. */
export class FindingList {
  private readonly findings = new Map<string, ProgramFinding>();

  get all(): ProgramFinding[] {
    return [...this.findings.values()];
  }

  has(key: string): boolean {
    return this.findings.has(key);
  }

  /** Counts it if it is known, and tells whether it was. */
  repeat(key: string, again: Pick<Finding, "count" | "kind" | "otherKinds">): boolean {
    const first = this.findings.get(key);
    if (first) this.findings.set(key, { ...withKindsOf(first, [again]), count: first.count + again.count });
    return first !== undefined;
  }

  add(key: string, finding: ProgramFinding): void {
    if (!this.repeat(key, finding)) this.findings.set(key, finding);
  }
}

const lineOf = (frame: SourceFrame | undefined): string => `${frame?.file}:${frame?.line}`;

/** A line of HIP's headers, or of a small function, is a part of many causes. The calls that led to it tell them apart. */
export function causeOf(finding: Finding): string {
  const { rule, kind, at } = finding;
  const code = `${plainName(at.function).replace(/<.*>/, "")} ${at.instruction.split(" ")[0]}`;
  return [rule, kind, at.line ? lineOf(framesOf(at).at(-1)) : code, lineOf(ownLineOf(finding))].join(" ");
}

/** Joins the findings that one line of source gives in the instances of a template, or in an unrolled loop. */
export function byCause<One extends ProgramFinding>(findings: readonly One[]): One[] {
  const merged = new Map<string, One>();
  for (const finding of findings) {
    const cause = causeOf(finding);
    const first = merged.get(cause);
    const sum = first && { count: first.count + finding.count, otherInstances: (first.otherInstances ?? 0) + 1 };
    merged.set(cause, first ? { ...withKindsOf(first, [finding]), ...sum } : finding);
  }
  return [...merged.values()];
}
