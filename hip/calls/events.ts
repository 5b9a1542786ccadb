import type { Context } from "../context.js";
import { check } from "../status.js";
import { Events, HipEvent } from "../streams/event.js";
import type { Operation } from "../streams/stream.js";
import { type Definitions, hipFunction, pointer, unsigned } from "./define.js";

const DISABLE_TIMING = 2;

const eventOf = ({ runtime }: Context, handle: number): HipEvent => runtime.part(Events).get(handle);

function create({ runtime, memory }: Context, result: number, flags: number): void {
  memory.setLong(result, runtime.part(Events).add(new HipEvent(flags)));
}

/** An event that was never recorded counts as over. */
function markerOf(context: Context, handle: number): Operation[] {
  const { marker, captured } = eventOf(context, handle);
  check(!captured, "capturedEvent");
  return marker ? [marker] : [];
}

const record = hipFunction([pointer, pointer], (context, event, stream) =>
  eventOf(context, event).record(context, context.runtime.queue.streamOf(context, stream)),
);

export const EVENTS: Definitions = {
  hipEventCreate: hipFunction([pointer], (context, result) => create(context, result, 0)),
  hipEventCreateWithFlags: hipFunction([pointer, unsigned], create),
  hipEventDestroy: hipFunction([pointer], (context, handle) =>
    context.runtime.part(Events).delete(eventOf(context, handle)),
  ),
  hipEventRecord: record,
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
