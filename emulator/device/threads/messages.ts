import type { MessagePort } from "node:worker_threads";
import type { LaunchView } from "../../checks/view.js";
import type { Region } from "../../memory/address-space.js";
import type { Dispatch } from "../../state/dispatch.js";
import type { LoadedCode } from "../loaded-code.js";
import type { Settings } from "../options.js";
import type { Share } from "../outcome.js";

/** A worker's first message. */
export interface Welcome {
  readonly thread: number;
  readonly heap: WebAssembly.Memory;
  readonly log: WebAssembly.Memory;
  readonly board: Int32Array;
  readonly settings: Settings;
  readonly reports: MessagePort;
}

/** The code itself is in the heap, and source lines stay with the main thread. */
export type SentCode = Omit<LoadedCode["object"], "functionAt" | "sourceAt">;

/** An offer to take part in an attempt. */
export interface Assignment {
  readonly stamp: number;
  readonly image: Region;
  /** Sent to each worker once. */
  readonly code: SentCode | undefined;
  readonly launch: Omit<LaunchView, "thread" | "newlyContested" | "extentOf" | "dispatch">;
  readonly dispatch: Omit<Dispatch, "argumentBytes" | "shader">;
  readonly maxInstructions: number;
}

/** What a worker sends back, if it took part. */
export interface WorkerReport extends Share {
  /** The addresses that it has run and not reported before. */
  readonly executed: readonly number[];
}
