// Runs the launches of a job on the cycle engine, where they may be large. A sample of a large one gives its times, and
// the JIT then runs all of it for its results and findings, unless that is costly and nothing needs them.
import { type Finding, findingKey } from "../../../isa/finding.js";
import { mergeFindings } from "../../checks/finding-log.js";
import { parametersOf } from "../../engines/cycle/family-settings.js";
import { planDevice } from "../../engines/cycle/units.js";
import { loadEngine } from "../../engines/index.js";
import { mayPrint } from "../../services/services.js";
import type { Launch } from "../launch.js";
import type { LoadedCode } from "../loaded-code.js";
import type { Controls, Sampling } from "../options.js";
import { type LaunchOutcome, NO_WORK } from "../outcome.js";
import { sampleOf } from "./sample.js";
import { Surveyor } from "./surveyor.js";
import { layoutOf, type Workload, workloadOf } from "./workload.js";

/** The JIT takes seconds over so many. */
const CHEAP_INSTRUCTIONS = 400_000_000;
/** A sample that takes this many times its work in the survey is kept busy by the absence of other groups. */
const MOST_EXCESS = 8;

type Ending = Pick<LaunchOutcome, "finished" | "findings" | "printed">;

const keyOf = ({ rule, at }: Finding): string => findingKey(rule, at.address);

/** The findings of a whole run. Those that the sample shows too have its words, which name waves of its timeline. */
function retold(whole: readonly Finding[], ofSample: readonly Finding[]): Finding[] {
  const shown = new Map(ofSample.map((finding) => [keyOf(finding), finding]));
  return whole.map((finding) => {
    const twin = shown.get(keyOf(finding));
    return twin?.kind === finding.kind ? { ...twin, otherKinds: finding.otherKinds, count: finding.count } : finding;
  });
}

/** The most instructions that a run of all groups is worth, where nothing depends on it. */
function allowanceOf({ parameters }: Launch, { maxInstructions }: Controls): number {
  const isWanted = parameters.results.compared.length > 0 || mayPrint(parameters.dispatch.kernel);
  return isWanted ? maxInstructions : Math.min(maxInstructions, CHEAP_INSTRUCTIONS);
}

export class LargeLaunches {
  private readonly surveyor: Surveyor;
  private readonly sampler: LoadedCode;
  private checker: LoadedCode | undefined;

  constructor(
    private readonly code: LoadedCode,
    private readonly sampling: Sampling,
  ) {
    this.surveyor = new Surveyor(code);
    this.sampler = code.twin();
  }

  /** Unless it is the last, a later launch needs all of its results. */
  async run(launch: Launch, controls: Controls, isLast: boolean): Promise<LaunchOutcome> {
    const { dispatch } = launch.parameters;
    const { target } = this.code.object;
    const parameters = parametersOf(target.family, this.code.settings.timing);
    const layout = layoutOf(dispatch, planDevice(target, dispatch, parameters));
    const workload = await workloadOf(layout, parameters, controls.maxInstructions, (teams) =>
      this.surveyor.survey(launch, teams, controls),
    );
    if (controls.signal?.aborted) return { findings: [], stats: NO_WORK, finished: false };
    if (!workload) return launch.run(controls);
    const allowance = isLast && this.sampling === "sample-only" ? allowanceOf(launch, controls) : Infinity;
    const sampled = this.sampling === "whole" ? undefined : await this.runSample(launch, controls, workload, allowance);
    return sampled ?? launch.variant(this.code, { largeGrid: { missShares: workload.missShares } }).run(controls);
  }

  /** Gives nothing, and leaves memory as it was, if no sample will do. */
  private async runSample(
    launch: Launch,
    controls: Controls,
    workload: Workload,
    allowance: number,
  ): Promise<LaunchOutcome | undefined> {
    const { dispatch, instructions } = sampleOf(launch.parameters.dispatch, workload);
    if (2 * instructions > workload.instructions) return undefined;
    const isWorthAll = workload.instructions <= allowance;
    // These groups ended in a survey, so they now lack others. That may also cause findings, where groups communicate.
    const isVoid = ({ finished }: Ending): boolean => !finished && !controls.signal?.aborted;
    const needsAll = ({ finished, findings, printed = [] }: Ending): boolean =>
      finished && (isWorthAll || printed.length > 0 || (workload.communicates && findings.length > 0));
    const sample = await launch.variant(this.sampler, dispatch).run({
      ...controls,
      maxInstructions: Math.min(controls.maxInstructions, MOST_EXCESS * instructions),
      takesBack: (outcome) => isVoid(outcome) || needsAll(outcome),
    });
    if (isVoid(sample)) return undefined;
    return this.adopt(
      needsAll(sample)
        ? await this.runAll(launch, controls, sample)
        : { ...sample, sampledGroups: dispatch.onlyGroups },
    );
  }

  private async runAll(launch: Launch, controls: Controls, sample: LaunchOutcome): Promise<LaunchOutcome> {
    this.checker ??= this.code.twin({ engine: "jit" }, await loadEngine("jit"));
    const whole = await launch.variant(this.checker).run(controls);
    const { recording } = sample;
    const facts = recording?.profile.sample;
    return {
      ...whole,
      findings: retold(whole.findings, sample.findings),
      stats: { ...whole.stats, cycles: sample.stats.cycles },
      recording: facts && {
        ...recording,
        profile: { ...recording.profile, sample: { ...facts, othersRan: true } },
      },
    };
  }

  /** Makes it the outcome of the job's own code. */
  private adopt(outcome: LaunchOutcome): LaunchOutcome {
    const { code } = this;
    code.findings = mergeFindings([...code.findings, ...outcome.findings]);
    for (const address of [...this.sampler.executed, ...(this.checker?.executed ?? [])])
      code.executedElsewhere.add(address);
    return outcome;
  }
}
