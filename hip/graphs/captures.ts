import type { Context, ThreadState } from "../context.js";
import { longAt } from "../host-memory.js";
import { fail, type StatusName } from "../status.js";
import type { Stream } from "../streams/stream.js";
import { CaptureMode, GraphCapture } from "./capture.js";
import type { Graph } from "./graph.js";

const namesIn = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** These use the null stream and wait, so they spoil every capture. */
const SYNCHRONOUS = namesIn(`
  hipMemcpy hipMemcpyHtoD hipMemcpyDtoH hipMemcpyDtoD hipMemcpyToSymbol hipMemcpyFromSymbol hipMemcpy2D hipMemcpyParam2D
  hipMemcpy3D hipMemcpy3DPeer hipDrvMemcpy3D hipMemset hipMemsetD8 hipMemsetD16 hipMemsetD32 hipMemset2D hipMemsetD2D8
  hipMemsetD2D16 hipMemsetD2D32 hipMemset3D`);

/** These spoil the captures that the modes do not excuse. */
const UNSAFE = namesIn(`
  hipMalloc hipMallocPitch hipMemAllocPitch hipMalloc3D hipMallocManaged hipHostMalloc hipHostAlloc hipMallocHost
  hipMemAllocHost hipFree hipHostFree hipFreeHost hipHostRegister hipHostUnregister`);

/** These are unsafe too, unless their stream is the null stream. */
const STREAM_WAITS = namesIn("hipStreamSynchronize hipStreamQuery");

function spoil(captures: readonly GraphCapture[], status: StatusName): void {
  for (const capture of captures) capture.isInvalid = true;
  if (captures.length > 0) fail(status);
}

/** The captures of a process, and the calls that they forbid. */
export class Captures {
  private begun: GraphCapture[] = [];
  private readonly modes = new WeakMap<ThreadState, number>();
  private lastId = 0;

  get active(): GraphCapture[] {
    this.begun = this.begun.filter(({ isActive }) => isActive);
    return this.begun;
  }

  begin(context: Context, stream: Stream, graph: Graph, mode: number): GraphCapture {
    const capture = new GraphCapture(context, stream, graph, mode, ++this.lastId);
    this.begun.push(capture);
    return capture;
  }

  /** Gives the thread's earlier mode. */
  exchangeMode(thread: ThreadState, mode: number): number {
    const earlier = this.modeOf(thread);
    this.modes.set(thread, mode);
    return earlier;
  }

  /** Fails a call that is not allowed now. */
  admit(context: Context): void {
    if (this.begun.length === 0) return;
    const { runtime, thread, call } = context;
    const name = call.name.replace(/_spt$/, "");
    const { queue } = runtime;
    const waitsForStream =
      STREAM_WAITS.has(name) &&
      queue.streamOf(context, longAt(call.words, 0), "contextIsDestroyed") !== queue.nullStream;
    if (SYNCHRONOUS.has(name)) spoil(this.active, "streamCaptureImplicit");
    if (name === "hipDeviceSynchronize") spoil(this.active, "streamCaptureUnsupported");
    if (UNSAFE.has(name) || waitsForStream) spoil(this.restricting(thread), "streamCaptureUnsupported");
  }

  private modeOf(thread: ThreadState): number {
    return this.modes.get(thread) ?? CaptureMode.global;
  }

  private restricting(thread: ThreadState): GraphCapture[] {
    const own = this.modeOf(thread);
    return this.active.filter(({ mode, beginning }) => {
      if (own === CaptureMode.relaxed || mode === CaptureMode.relaxed) return false;
      return beginning.thread === thread || (own === CaptureMode.global && mode === CaptureMode.global);
    });
  }
}
