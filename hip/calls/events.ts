import type { Context } from "../context.js";
import { check, fail } from "../status.js";
import { Events, HipEvent } from "../streams/event.js";
import type { Operation } from "../streams/stream.js";
import { type Definitions, hipFunction, pointer, unsigned } from "./define.js";
import { checkEventFlags, streamOf } from "./streams.js";

const BLOCKING_SYNC = 1;
const DISABLE_TIMING = 2;
const INTERPROCESS = 4;
/** An event has at most one of `DisableSystemFence`, `ReleaseToDevice` and `ReleaseToSystem`. */
const RELEASES = [0, 0x20000000, 0x40000000, 0x80000000];

const eventOf = ({ runtime }: Context, handle: number): HipEvent => runtime.part(Events).get(handle);

function create({ runtime, memory }: Context, result: number, flags: number): void {
  check(result !== 0 && RELEASES.includes((flags & ~(BLOCKING_SYNC | DISABLE_TIMING | INTERPROCESS)) >>> 0));
  check(!(flags & INTERPROCESS) || flags & DISABLE_TIMING);
  memory.setLong(result, runtime.part(Events).add(new HipEvent(flags)));
}

/** An event that was never recorded counts as over. */
function markerOf(context: Context, handle: number): Operation[] {
  const { marker, captured } = eventOf(context, handle);
  captured?.query();
  return marker ? [marker] : [];
}

function record(context: Context, eventHandle: number, streamHandle: number, flags = 0): Promise<void> {
  const [event, stream] = [eventOf(context, eventHandle), streamOf(context, streamHandle)];
  checkEventFlags(context, stream, flags);
  return event.record(context, stream);
}

export const EVENTS: Definitions = {
  hipEventCreate: hipFunction([pointer], (context, result) => create(context, result, 0)),
  hipEventCreateWithFlags: hipFunction([pointer, unsigned], create),
  hipEventDestroy: hipFunction([pointer], ({ runtime }, handle) => {
    const events = runtime.part(Events);
    check(handle !== 0, "invalidHandle");
    events.delete(events.find(handle) ?? fail("contextIsDestroyed"));
  }),
  hipEventRecord: hipFunction([pointer, pointer], record),
  hipEventRecordWithFlags: hipFunction([pointer, pointer, unsigned], record),
  hipEventSynchronize: hipFunction([pointer], (context, handle) =>
    context.runtime.wait(context, markerOf(context, handle)),
  ),
  hipEventQuery: hipFunction([pointer], (context, handle) => context.runtime.query(markerOf(context, handle))),
  hipEventElapsedTime: hipFunction([pointer, pointer, pointer], (context, result, ...handles) => {
    check(result !== 0);
    const [start, stop] = handles.map((handle) => {
      const { marker, flags } = eventOf(context, handle);
      check(marker && !(flags & DISABLE_TIMING), "invalidHandle");
      return marker;
    });
    context.runtime.queue.query([start, stop]);
    context.memory.setFloat(result, stop.endedAt - start.endedAt);
  }),
};
