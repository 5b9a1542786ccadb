import type { RunOptions as EmulatorOptions, Job } from "../emulator/job.js";
import { kernelIn } from "../isa/containers/select.js";
import { readDocument } from "./json/document.js";
import { guessLaunch } from "./launch/guess.js";
import { entriesOf, planLaunch } from "./launch/plan.js";
import { type Launch, launchSchema } from "./launch/schema.js";
import { type TritonMetadata, tritonSchema } from "./launch/triton.js";
import type { Program } from "./program.js";
import { BufferTransfer } from "./results.js";
import { emulatorOptions, type RunOptions } from "./run-options.js";

/** Everything that the emulator needs, for each command that runs code. */
export interface PreparedRun {
  readonly job: Job;
  readonly options: EmulatorOptions;
  readonly transfer: BufferTransfer;
  /** Set if no launch was given. */
  readonly guessed?: Launch;
}

function tritonOf({ triton }: RunOptions): TritonMetadata | undefined {
  return triton === undefined ? undefined : readDocument(tritonSchema, triton, "Triton's metadata").value;
}

/** The launch that `run` makes up when it is given none. */
export async function guess(program: Program, options: Pick<RunOptions, "kernel" | "triton"> = {}): Promise<Launch> {
  return guessLaunch(program.kernel(options.kernel).kernel, tritonOf(options));
}

export async function prepareRun(program: Program, given: RunOptions): Promise<PreparedRun> {
  const options = emulatorOptions(given);
  const guessed = given.launch === undefined ? await guess(program, given) : undefined;
  const { launchName = guessed ? "the guessed launch" : "launch", groups } = given;
  const document = readDocument(launchSchema, guessed ?? given.launch, launchName);

  const { launches, kernel = given.kernel } = document.value;
  const names = entriesOf(document.value).map((_, index) => launches?.[index].kernel ?? given.kernel ?? kernel);
  const first = program.kernel(names[0]);
  const { code } = first;
  const kernels = names.map((name) => (name === names[0] ? first.kernel : kernelIn(code, name)));

  const readFile = given.readFile ?? program.options.readFile;
  const plan = await planLaunch(document, { code, kernels, launchName, readFile, groups, triton: tritonOf(given) });
  const transfer = new BufferTransfer(plan.buffers);
  return { job: { code, buffers: transfer.specs(), dispatches: plan.dispatches }, options, transfer, guessed };
}
