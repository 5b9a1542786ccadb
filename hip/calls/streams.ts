import { type Context, originOf } from "../context.js";
import { check, Status } from "../status.js";
import { Callback } from "../streams/callback.js";
import { Events } from "../streams/event.js";
import type { Operation } from "../streams/stream.js";
import { type Definitions, hipFunction, int, pointer, unsigned } from "./define.js";

const NON_BLOCKING = 1;
export const PRIORITIES = { least: 1, greatest: -1 } as const;

function create({ runtime: { queue }, memory }: Context, result: number, flags = 0, priority = 0): void {
  check(result !== 0 && flags <= NON_BLOCKING);
  const stream = queue.newStream(flags !== NON_BLOCKING);
  stream.priority = Math.min(Math.max(priority, PRIORITIES.greatest), PRIORITIES.least);
  memory.setLong(result, queue.streams.add(stream));
}

function endOf(context: Context, handle: number): Operation[] {
  const { queue } = context.runtime;
  const stream = queue.streamOf(context, handle);
  stream.capture?.refuse();
  return queue.endOf(stream);
}

async function addCallback(context: Context, handle: number, address: number, args: readonly number[]): Promise<void> {
  const { runtime } = context;
  check(address !== 0);
  const work = new Callback(runtime, originOf(context), address, args);
  await runtime.queue.submit(context, runtime.queue.streamOf(context, handle), work);
}

export const STREAMS: Definitions = {
  hipStreamCreate: hipFunction([pointer], (context, result) => create(context, result)),
  hipStreamCreateWithFlags: hipFunction([pointer, unsigned], (context, result, flags) =>
    create(context, result, flags),
  ),
  hipStreamCreateWithPriority: hipFunction([pointer, unsigned, int], create),
  hipStreamDestroy: hipFunction([pointer], async (context, handle) => {
    const { queue } = context.runtime;
    const stream = queue.streams.find(handle);
    check(stream, "invalidHandle");
    queue.streams.delete(stream);
    await queue.wait(context, queue.endOf(stream));
    (await stream.helper)?.dismiss();
  }),
  hipStreamSynchronize: hipFunction([pointer], (context, handle) =>
    context.runtime.wait(context, endOf(context, handle)),
  ),
  hipStreamQuery: hipFunction([pointer], (context, handle) => context.runtime.query(endOf(context, handle))),
  hipStreamWaitEvent: hipFunction([pointer, pointer], (context, handle, event) => {
    const { runtime } = context;
    const stream = runtime.queue.streamOf(context, handle);
    const { marker, captured } = runtime.part(Events).get(event);
    if (captured) captured.awaitIn(stream);
    else if (marker && !stream.capture) stream.awaits.push(marker);
  }),
  hipStreamAddCallback: hipFunction([pointer, pointer, pointer, unsigned], (context, handle, address, data, flags) => {
    check(flags === 0);
    return addCallback(context, handle, address, [handle, Status.success, data]);
  }),
  hipLaunchHostFunc: hipFunction([pointer, pointer, pointer], (context, handle, address, data) =>
    addCallback(context, handle, address, [data]),
  ),
};
