import type { Context, Origin } from "../context.js";
import type { Runtime } from "../runtime.js";
import type { Helper, Operation, Stream, Work } from "./stream.js";

/** A function of the program that a stream calls. */
export class Callback implements Work {
  readonly dependsOnHost = true;

  constructor(
    private readonly runtime: Runtime,
    readonly origin: Origin,
    readonly address: number,
    readonly args: readonly number[],
  ) {}

  async prepare(context: Context, stream: Stream): Promise<void> {
    stream.helper ??= this.runtime.helpers.start(context);
    await stream.helper;
  }

  /** The callback may tell any thread that it has run, unseen. So from here on, the whole host counts as having waited. */
  async run(operation: Operation): Promise<void> {
    const { thread } = (await operation.stream.helper) as Helper;
    this.runtime.queue.noteAwaited([operation]);
    await this.runtime.console.printAwaited(thread);
    await this.runtime.guard.update(thread);
    await thread.call(this.address, ...this.args);
  }
}
