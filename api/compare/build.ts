import type { Job } from "../../emulator/device/job.js";
import { type JobOptions, type Outcome, runJob } from "../../emulator/device/run-job.js";
import { type EngineKind, loadEngine } from "../../emulator/engines/index.js";
import { type Probe, withProbes } from "../../emulator/probes/probe.js";
import { ReturnValues } from "../../emulator/probes/return-values.js";
import { ELEMENT_TYPES } from "../elements/types.js";
import type { PreparedRun } from "../prepare.js";
import { bytesOfReturn, type ReturnType } from "./options.js";
import { type Output, outputsOf, RETURN_VALUE } from "./outputs.js";

export interface Contents {
  readonly bytes: Uint8Array;
  /** Not zero for each byte that has an unset bit. */
  readonly unset?: Uint8Array;
}

/** One run of a build. */
export interface Trial {
  readonly outcome: Outcome;
  /** By the name of the output. A picture is in rows. */
  readonly contents: ReadonlyMap<string, Contents>;
  readonly returned?: ReturnValues;
}

/** What sets a run apart from the one that the user asked for. */
export interface Variation extends Partial<Pick<JobOptions, "checks" | "maxInstructions">> {
  readonly job?: Partial<Job>;
  readonly engine?: EngineKind;
  readonly probes?: readonly Probe[];
}

/** A program with its launch, to be run as often as a comparison needs. */
export class Build {
  readonly job: Job;
  readonly outputs: readonly Output[];

  constructor(
    readonly index: number,
    readonly name: string,
    readonly prepared: PreparedRun,
    isGuess: boolean,
    readonly returns: ReturnType | undefined,
  ) {
    const { outputs, variables } = outputsOf(prepared, isGuess);
    this.job = { ...prepared.job, buffers: [...prepared.job.buffers, ...variables] };
    this.outputs = returns ? [{ name: RETURN_VALUE, type: ELEMENT_TYPES[returns.dtype] }, ...outputs] : outputs;
  }

  async run({ job, engine, probes: given = [], ...changes }: Variation): Promise<Trial> {
    const options = { ...this.prepared.options, ...changes };
    const returned = this.returns && new ReturnValues(bytesOfReturn(this.returns));
    const probes = returned ? [...given, returned] : given;
    const kind = withProbes(engine ?? (await loadEngine(options.engine)), probes);
    const threads = engine || probes.length > 0 ? 1 : options.threads;
    const outcome = await runJob({ ...this.job, ...job }, { ...options, threads }, kind);
    const contents = new Map<string, Contents>(returned ? [[RETURN_VALUE, returned]] : []);
    for (const { name, toRows = (bytes: Uint8Array) => bytes } of this.outputs) {
      const final = outcome.buffers.get(name);
      if (!final) continue;
      const { bytes, unset } = final;
      const flags = unset && bytes.map((_, at) => Number(unset.isUnset(at)));
      contents.set(name, { bytes: toRows(bytes), unset: flags && toRows(flags) });
    }
    return { outcome, contents, returned };
  }
}

/** A build with the run that is compared. */
export interface Entrant extends Trial {
  readonly build: Build;
}

export const contentsOf = ({ contents }: Trial, { name }: Output): Contents => contents.get(name) as Contents;
