import { type Context, type Origin, originOf } from "../context.js";
import { Handles } from "../handles.js";
import type { CapturedPoint, Operation, Stream, Work } from "./stream.js";

export class HipEvent {
  /** At most one of them is there, after the first record. */
  marker: Operation | undefined;
  captured: CapturedPoint | undefined;

  constructor(readonly flags: number) {}

  async record(context: Context, stream: Stream): Promise<void> {
    this.captured = stream.capture?.pointOf(stream);
    this.marker = stream.capture
      ? undefined
      : await context.runtime.queue.submit(context, stream, markerOf(originOf(context)));
  }
}

/** Work that does nothing. */
export const markerOf = (origin: Origin): Work => ({ origin, run: () => {} });

export class Events extends Handles<HipEvent> {
  constructor() {
    super("invalidHandle");
  }
}
