import type { Context } from "../../context.js";
import { Fill, type Transfer } from "../../memory/copies.js";
import { check } from "../../status.js";
import { type Definition, hipFunction, type Parameter, type Plan, pointer } from "../define.js";

/** The parameters that describe a copy or a set. */
export type TransferParameters = Parameter<Plan<Transfer>>;

/** `async` and `plain` are for names with and without `Async`. */
type Manner = "async" | "plain";

/**
 * As in HIP, even an `async` call waits for a transfer with pageable memory. A `plain` one does not wait for a copy within
 * device memory, nor for a set from the start of a device block.
 */
function isAwaited(work: Transfer, manner: Manner): boolean {
  return work.ends.some(({ place, isOnDevice }) => {
    if (!place || manner === "async") return !place;
    return !isOnDevice || place.block.isSynchronous || (work instanceof Fill && place.offset !== 0);
  });
}

/** A transfer that leaves its block is a finding, and its call fails. */
export async function checkTransfer(context: Context, work: Transfer, isForGraph: boolean): Promise<void> {
  const { ends, shape } = work;
  // A graph may allocate its block again before the transfer runs, which then checks it.
  const mayBeRenewed = isForGraph && ends.some(({ place }) => place?.block.reservation && place.block.freedBy);
  check(shape.includes(0) || mayBeRenewed || (await work.areSound(ends, context)));
}

export async function submitTransfer(context: Context, work: Transfer, handle: number, manner: Manner): Promise<void> {
  const { runtime } = context;
  const stream = runtime.queue.streamOf(context, handle);
  if (work.shape.includes(0)) return;
  await checkTransfer(context, work, stream.capture !== undefined);
  const operation = await runtime.queue.submit(context, stream, work);
  if (!operation || !isAwaited(work, manner)) return;
  await runtime.wait(context, [operation]);
  check(!work.hasFailed);
}

/** The function that takes just those parameters. */
export const inNullStream = (parameters: TransferParameters, manner: Manner = "plain"): Definition =>
  hipFunction([parameters], async (context, plan) => submitTransfer(context, await plan(context), 0, manner));

/** The one that takes a stream after them. */
export const inStream = (parameters: TransferParameters, manner: Manner = "async"): Definition =>
  hipFunction([parameters, pointer], async (context, plan, stream) =>
    submitTransfer(context, await plan(context), stream, manner),
  );
