import type { CodeObject } from "../isa/code-object/types.js";
import type { DeviceCode } from "../isa/containers/index.js";
import { selectCodeObjects } from "../isa/containers/select.js";
import { isSupported } from "../isa/containers/target-match.js";
import type { InstructionSet } from "../isa/encoding/index.js";
import { badInput, unsupported, WavesanError } from "../isa/errors.js";
import type { Finding, Location, Rule } from "../isa/finding.js";
import type { Skipped } from "../passes/lint/code/read.js";
import type { LintSettings } from "../passes/lint/fault.js";
import type { Fault, Site } from "../passes/lint/index.js";
import { type Program, waveSizeOf } from "./program.js";
import { type RunOptions, rulesOf } from "./run-options.js";
import { counted } from "./wording.js";

export interface LintOptions {
  /** Default "all", which means all that need no run. */
  readonly checks?: RunOptions["checks"];
  readonly strict?: RunOptions["strict"];
  /** Checks only this kernel and the functions that it calls. */
  readonly kernel?: string;
  /** Accepts that some code could not be checked. */
  readonly allowSkipped?: boolean;
  /** @internal Accepts an input with no code at all, as source that holds only data is. */
  readonly allowEmpty?: boolean;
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
  /** Why the input does not pass even if there is no finding: code was skipped, or there was none. */
  readonly error?: WavesanError;
}

const NOTHING_CHECKED: LintResult["checked"] = { objects: 0, functions: 0, instructions: 0 };

export const skippedResult = (name: string, { message, kind }: WavesanError): LintResult => ({
  targets: [],
  findings: [],
  checked: NOTHING_CHECKED,
  skipped: [{ name, reason: message, isBroken: kind === "input" }],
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

function errorOf(
  { checked, skipped }: LintResult,
  name: string,
  { allowSkipped, allowEmpty }: LintOptions,
): WavesanError | undefined {
  const refuse = skipped.length === 0 || skipped.some(({ isBroken }) => isBroken) ? badInput : unsupported;
  if (checked.functions === 0 && !(allowEmpty && skipped.length === 0))
    return refuse(`${name} has no function that could be checked`);
  if (skipped.length === 0 || allowSkipped) return undefined;
  return refuse(`${counted(skipped.length, "part")} of ${name} could not be checked; --allow-skipped accepts that`);
}

export function withVerdict(result: LintResult, name: string, options: LintOptions): LintResult {
  const error = errorOf(result, name, options);
  return error ? { ...result, error } : result;
}

/** Refuses a rule that is asked for by name and that needs a run. */
export async function lintRulesOf(checks: LintOptions["checks"] = "all"): Promise<Set<Rule>> {
  const { STATIC_RULES } = await import("../passes/lint/index.js");
  const rules = rulesOf(checks);
  const dynamic = typeof checks === "string" ? [] : checks.filter((rule) => !STATIC_RULES.has(rule));
  if (dynamic.length > 0) throw badInput(`lint cannot check ${dynamic.join(", ")}, which only wavesan run can`);
  return rules;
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

/** Checks a code object, or the function at `root` and what that calls. */
type Checker = (code: CodeObject, root?: number) => Promise<LintResult>;

export async function checkerFor(program: Program, settings: LintSettings): Promise<Checker> {
  const { Linter } = await import("../passes/lint/index.js");
  let linter: InstanceType<typeof Linter> | undefined;
  return async (code, root) => {
    if (linter?.isa.target !== code.target) linter = await Linter.load(code.target);
    const { isa } = linter;
    const rootName = root === undefined ? undefined : code.functionAt(root)?.name;
    const { faults, functions, instructions, skipped } = linter.lint(
      code,
      waveSizeOf(program, code),
      settings,
      rootName,
    );
    return {
      targets: [code.targetId],
      findings: faults.map((fault) => findingOf(fault, code, isa)),
      checked: { objects: 1, functions, instructions },
      skipped: skipped.map((each) => ({ ...each, name: `${each.name} in ${code.name}` })),
    };
  };
}

async function checkObjects(program: Program, check: Checker): Promise<LintResult> {
  const { target } = program.options;
  const takesAll = target === undefined && program.objects.some(({ targetId }) => isSupported(targetId));
  const objects = takesAll ? program.objects : selectCodeObjects(program.objects, program.name, target);

  async function checkObject(object: DeviceCode): Promise<LintResult> {
    if (!isSupported(object.targetId))
      return skippedResult(object.name, unsupported(`${object.targetId} is not supported`));
    try {
      return await check(program.open(object));
    } catch (error) {
      if (objects.length === 1 || !(error instanceof WavesanError)) throw error;
      return skippedResult(object.name, error);
    }
  }
  // Objects for one target share most of their encodings, so they go together.
  const results = program.uncompiled.map((name) => skippedResult(name, unsupported("it is not machine code yet")));
  for (const object of objects.toSorted((a, b) => a.targetId.localeCompare(b.targetId))) {
    results.push(await checkObject(object));
  }
  return combineResults(results);
}

/** llc has taken a module that defines only data, or functions that nothing uses. */
function isCompiledToNothing(program: Program): boolean {
  const [object] = program.objects;
  if (program.objects.length !== 1 || !isSupported(object.targetId)) return false;
  const { isCompiled, functions } = program.open(object);
  return functions.length === 0 && isCompiled;
}

/** Checks every path of every function, for every target of the program unless it was loaded for one. */
export async function lint(program: Program, options: LintOptions = {}): Promise<LintResult> {
  const check = await checkerFor(program, {
    rules: await lintRulesOf(options.checks),
    strict: options.strict ?? false,
  });
  if (options.kernel === undefined) {
    const result = await checkObjects(program, check);
    const allowEmpty = options.allowEmpty || (result.checked.functions === 0 && isCompiledToNothing(program));
    return withVerdict(result, program.name, { ...options, allowEmpty });
  }
  const { code, kernel } = program.kernel(options.kernel);
  return withVerdict(await check(code, kernel.entry), program.name, options);
}
