import type { Context } from "../context.js";
import type { HostThread } from "../host.js";
import { check } from "../status.js";
import type { Helper } from "./stream.js";

/** Starts threads in the program. A callback needs one, since it may wait for the thread that added it. */
export class Helpers {
  private readonly awaited = new Map<number, (helper: Helper) => void>();
  private started = 0;

  async start({ thread }: Context): Promise<Helper> {
    const token = ++this.started;
    const arrival = new Promise<Helper>((resolve) => this.awaited.set(token, resolve));
    check(BigInt.asIntN(32, await thread.host.call("startHelper", token)) === 0n, "outOfMemory");
    return arrival;
  }

  /** The thread's own call. It ends when the helper is dismissed. */
  arrive(token: number, thread: HostThread): Promise<void> {
    return new Promise((dismiss) => {
      this.awaited.get(token)?.({ thread, dismiss });
      this.awaited.delete(token);
    });
  }
}
