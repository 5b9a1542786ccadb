import { unsupported } from "../../isa/errors.js";
import { type Context, originOf } from "../context.js";
import { check, Status } from "../status.js";
import { Callback } from "../streams/callback.js";
import { Events } from "../streams/event.js";
import { PER_THREAD_HANDLE } from "../streams/queue.js";
import type { Operation, Stream } from "../streams/stream.js";
import { type Definitions, hipFunction, int, pointer, unsigned } from "./define.js";

export const NON_BLOCKING = 1;
const EXTERNAL = 1;
export const PRIORITIES = { least: 1, greatest: -1 } as const;

/** With the status that most calls give for a stream that does not exist. */
export const streamOf = (context: Context, handle: number): Stream =>
  context.runtime.queue.streamOf(context, handle, "contextIsDestroyed");

export function createStream({ runtime: { queue }, memory }: Context, result: number, flags = 0, priority = 0): Stream {
  check(result !== 0 && flags <= NON_BLOCKING);
  const stream = queue.newStream(flags !== NON_BLOCKING);
  stream.priority = Math.min(Math.max(priority, PRIORITIES.greatest), PRIORITIES.least);
  memory.setLong(result, queue.streams.add(stream));
  return stream;
}

function endOf(context: Context, handle: number): Operation[] {
  const stream = streamOf(context, handle);
  stream.capture?.refuse();
  return context.runtime.queue.endOf(stream);
}

/** For a record or a wait. `External` matters only in a capture, where it asks for a node of its own. */
export function checkEventFlags({ call }: Context, stream: Stream, flags: number): void {
  check(flags <= EXTERNAL);
  if (flags === EXTERNAL && stream.capture)
    throw unsupported(`the program captures ${call.name} with the flag External, which is not implemented`);
}

async function addCallback(context: Context, handle: number, address: number, args: readonly number[]): Promise<void> {
  const { runtime } = context;
  check(address !== 0);
  const work = new Callback(runtime, originOf(context), address, args);
  await runtime.queue.submit(context, streamOf(context, handle), work);
}

export const STREAMS: Definitions = {
  hipStreamCreate: hipFunction([pointer], (context, result) => createStream(context, result)),
  hipStreamCreateWithFlags: hipFunction([pointer, unsigned], (context, result, flags) =>
    createStream(context, result, flags),
  ),
  hipStreamCreateWithPriority: hipFunction([pointer, unsigned, int], createStream),
  hipStreamDestroy: hipFunction([pointer], async (context, handle) => {
    const { queue } = context.runtime;
    check(handle > PER_THREAD_HANDLE, "invalidHandle");
    const stream = streamOf(context, handle);
    stream.capture?.leave(stream);
    queue.streams.delete(stream);
    await queue.wait(context, queue.endOf(stream));
    (await stream.helper)?.dismiss();
  }),
  hipStreamSynchronize: hipFunction([pointer], (context, handle) =>
    context.runtime.wait(context, endOf(context, handle)),
  ),
  hipStreamQuery: hipFunction([pointer], (context, handle) => context.runtime.query(endOf(context, handle))),
  hipStreamWaitEvent: hipFunction([pointer, pointer, unsigned], (context, handle, event, flags) => {
    const { runtime } = context;
    const stream = runtime.queue.streamOf(context, handle, "invalidHandle");
    const { marker, captured } = runtime.part(Events).get(event);
    checkEventFlags(context, stream, flags);
    if (captured) captured.awaitIn(stream);
    else if (marker) stream.awaits.push(marker);
  }),
  hipStreamAddCallback: hipFunction([pointer, pointer, pointer, unsigned], (context, handle, address, data, flags) => {
    check(flags === 0);
    return addCallback(context, handle, address, [handle, Status.success, data]);
  }),
  hipLaunchHostFunc: hipFunction([pointer, pointer, pointer], (context, handle, address, data) =>
    addCallback(context, handle, address, [data]),
  ),
};
