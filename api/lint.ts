import type { CodeObject } from "../isa/code-object/types.js";
import type { DeviceCode } from "../isa/containers/index.js";
import { selectCodeObjects } from "../isa/containers/select.js";
import { isSupported } from "../isa/containers/target-match.js";
import type { InstructionSet } from "../isa/encoding/index.js";
import { WavesanError } from "../isa/errors.js";
import type { Finding, Location } from "../isa/finding.js";
import type { Skipped } from "../passes/lint/code/read.js";
import type { Fault, Site } from "../passes/lint/index.js";
import { type Program, waveSizeOf } from "./program.js";
import { type RunOptions, rulesOf } from "./run-options.js";

export interface LintOptions {
  /** Default "all". Rules that need a run are ignored. */
  readonly checks?: RunOptions["checks"];
  readonly strict?: RunOptions["strict"];
  /** Checks only this kernel and the functions that it calls. */
  readonly kernel?: string;
}

export interface LintFinding extends Finding {
  readonly certain: boolean;
  /** The name of the code object, since an input may hold many. */
  readonly object: string;
}

export interface LintResult {
  readonly targets: readonly string[];
  readonly findings: readonly LintFinding[];
  readonly checked: { readonly objects: number; readonly functions: number; readonly instructions: number };
  /** The code objects and functions that could not be checked. */
  readonly skipped: readonly Skipped[];
}

const NOTHING_CHECKED: LintResult["checked"] = { objects: 0, functions: 0, instructions: 0 };

export const skippedResult = (name: string, reason: string): LintResult => ({
  targets: [],
  findings: [],
  checked: NOTHING_CHECKED,
  skipped: [{ name, reason }],
});

export function combineResults(results: readonly LintResult[]): LintResult {
  const total = (key: keyof LintResult["checked"]): number =>
    results.reduce((sum, { checked }) => sum + checked[key], 0);
  return {
    targets: [...new Set(results.flatMap(({ targets }) => targets))],
    findings: results.flatMap(({ findings }) => findings),
    checked: { objects: total("objects"), functions: total("functions"), instructions: total("instructions") },
    skipped: results.flatMap(({ skipped }) => skipped),
  };
}

function findingOf(fault: Fault, code: CodeObject, isa: InstructionSet): LintFinding {
  function locate({ fn, instruction: { real, address = 0 } }: Site): Location {
    const [{ file, line, column } = {}, ...inlinedAt] = code.sourceAt(address);
    const place = { function: fn.name, address, instruction: isa.print(real), file, line, column };
    return inlinedAt.length > 0 ? { ...place, inlinedAt } : place;
  }
  const { rule, kind, otherKinds, message, at, related, fix, certain, path = [] } = fault;
  return {
    rule,
    kind,
    otherKinds,
    message,
    count: 1,
    at: locate(at),
    related: related.map((end) => ({ role: end.role, ...locate(end) })),
    fix,
    certain,
    path: path.map(locate),
    object: code.name,
  };
}

/** Checks every path of every function, for every target of the program unless it was loaded for one. */
export async function lint(program: Program, options: LintOptions = {}): Promise<LintResult> {
  const settings = { rules: rulesOf(options.checks), strict: options.strict ?? false };
  const { Linter } = await import("../passes/lint/index.js");
  let linter: InstanceType<typeof Linter> | undefined;

  async function check(code: CodeObject, root?: string): Promise<LintResult> {
    if (linter?.isa.target !== code.target) linter = await Linter.load(code.target);
    const { isa } = linter;
    const { faults, functions, instructions, skipped } = linter.lint(code, waveSizeOf(program, code), settings, root);
    return {
      targets: [code.targetId],
      findings: faults.map((fault) => findingOf(fault, code, isa)),
      checked: { objects: 1, functions, instructions },
      skipped: skipped.map(({ name, reason }) => ({ name: `${name} in ${code.name}`, reason })),
    };
  }

  if (options.kernel !== undefined) {
    const { code, kernel } = program.kernel(options.kernel);
    return check(code, code.functionAt(kernel.entry)?.name);
  }
  const { target } = program.options;
  const takesAll = target === undefined && program.objects.some(({ targetId }) => isSupported(targetId));
  const objects = takesAll ? program.objects : selectCodeObjects(program.objects, program.name, target);

  async function checkObject(object: DeviceCode): Promise<LintResult> {
    if (!isSupported(object.targetId)) return skippedResult(object.name, `${object.targetId} is not supported`);
    try {
      return await check(program.open(object));
    } catch (error) {
      if (objects.length === 1 || !(error instanceof WavesanError)) throw error;
      return skippedResult(object.name, error.message);
    }
  }
  // Objects for one target share most of their encodings, so they go together.
  const results: LintResult[] = [];
  for (const object of objects.toSorted((a, b) => a.targetId.localeCompare(b.targetId))) {
    results.push(await checkObject(object));
  }
  return combineResults(results);
}
