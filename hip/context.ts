import type { SourceFrame } from "../isa/finding.js";
import type { Call, HostThread } from "./host.js";
import type { HostMemory } from "./host-memory.js";
import type { Runtime } from "./runtime.js";
import { Status } from "./status.js";
import type { Stream } from "./streams/stream.js";

/** What HIP keeps for each thread of the program. */
export class ThreadState {
  lastError: number = Status.success;
  /** Of the last call, even if that succeeded. */
  lastStatus: number = Status.success;
  /** `hipStreamPerThread`, once it has been used. */
  ownStream: Stream | undefined;
  /** While it launches for a script: the script's calls, innermost first. */
  script: readonly SourceFrame[] | undefined;

  constructor(readonly host: HostThread) {}
}

/** All that a HIP function works with. */
export interface Context {
  readonly runtime: Runtime;
  readonly memory: HostMemory;
  readonly thread: ThreadState;
  readonly call: Call;
}

/** Which call asked for something, and from where. */
export type Origin = Pick<Call, "name" | "caller"> & { readonly script?: readonly SourceFrame[] };

export const originOf = ({ call: { name, caller }, thread: { script } }: Context): Origin => ({ name, caller, script });
