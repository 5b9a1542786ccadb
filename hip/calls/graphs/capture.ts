import type { Context } from "../../context.js";
import { CaptureMode, type GraphCapture } from "../../graphs/capture.js";
import { Captures } from "../../graphs/captures.js";
import { Graph } from "../../graphs/graph.js";
import { storeOf } from "../../graphs/store.js";
import { check, fail } from "../../status.js";
import type { Stream } from "../../streams/stream.js";
import { type Definitions, hipFunction, int, pointer, size, unsigned } from "../define.js";
import { streamOf } from "../streams.js";
import { nodesAt, writeNodes } from "./lists.js";

const CaptureStatus = { none: 0, active: 1, invalidated: 2 } as const;
const DependencyUpdate = { add: 0, set: 1 } as const;

const checkMode = (mode: number): void => check(Object.values<number>(CaptureMode).includes(mode));

function lookUp(context: Context, handle: number): [Stream, GraphCapture | undefined] {
  const stream = streamOf(context, handle);
  return [stream, context.runtime.part(Captures).active.find((capture) => capture === stream.capture)];
}

function begin(context: Context, handle: number, mode: number, graph = new Graph()): GraphCapture {
  const { runtime } = context;
  const [stream, earlier] = lookUp(context, handle);
  check(stream !== runtime.queue.nullStream, "streamCaptureUnsupported");
  checkMode(mode);
  check(!earlier, "illegalState");
  return runtime.part(Captures).begin(context, stream, graph, mode);
}

async function end(context: Context, handle: number, result: number): Promise<void> {
  const { memory, thread } = context;
  const [stream, capture] = lookUp(context, handle);
  memory.setLong(result, 0);
  check(capture, "illegalState");
  check(capture.origin === stream, "streamCaptureUnmatched");
  check(capture.mode === CaptureMode.relaxed || capture.beginning.thread === thread, "streamCaptureWrongThread");
  const { graph, isInvalid, isJoined } = capture;
  capture.leave(stream);
  if (isJoined && !isInvalid) return memory.setLong(result, storeOf(context).graphs.add(graph));
  if (isInvalid) await storeOf(context).destroy(context, graph);
  fail(isInvalid ? "streamCaptureInvalidated" : "streamCaptureUnjoined");
}

/** All results but the status may be null. */
async function describe(
  context: Context,
  handle: number,
  status: number,
  id = 0,
  graph = 0,
  list = 0,
  count = 0,
): Promise<void> {
  const { runtime, memory } = context;
  const [stream, capture] = lookUp(context, handle);
  const isImplicit =
    stream === runtime.queue.nullStream && runtime.part(Captures).active.some((one) => one.hasBlockingStream);
  check(!isImplicit, "streamCaptureImplicit");
  memory.setInt(status, capture ? CaptureStatus[capture.isInvalid ? "invalidated" : "active"] : CaptureStatus.none);
  if (!capture || capture.isInvalid) return;
  const nodes = [...capture.tailOf(stream)];
  if (id) memory.setLong(id, capture.id);
  if (graph) memory.setLong(graph, storeOf(context).graphs.add(capture.graph));
  if (count) memory.setLong(count, nodes.length);
  if (!list) return;
  const room = nodes.length === 0 ? 0 : await storeOf(context).loans.roomFor(context, stream, 8 * nodes.length);
  writeNodes(context, room, nodes.length, nodes);
  memory.setLong(list, room);
}

export const CAPTURE: Definitions = {
  hipStreamBeginCapture: hipFunction([pointer, int], begin),
  hipStreamBeginCaptureToGraph: hipFunction(
    [pointer, pointer, pointer, pointer, size, int],
    (context, stream, handle, list, edgeData, count, mode) => {
      check(edgeData === 0, "notSupported");
      check((list === 0) === (count === 0));
      const graph = storeOf(context).graphs.get(handle);
      const dependencies = nodesAt(context, graph, list, count);
      const capture = begin(context, stream, mode, graph);
      capture.extendTail(capture.origin, dependencies);
    },
  ),
  hipStreamEndCapture: hipFunction([pointer, pointer], end),
  hipStreamIsCapturing: hipFunction([pointer, pointer], describe),
  hipStreamGetCaptureInfo: hipFunction([pointer, pointer, pointer], describe),
  hipStreamGetCaptureInfo_v2: hipFunction([pointer, pointer, pointer, pointer, pointer, pointer], describe),
  hipStreamUpdateCaptureDependencies: hipFunction(
    [pointer, pointer, size, unsigned],
    (context, handle, list, count, flags) => {
      const [stream, capture] = lookUp(context, handle);
      check(capture, "illegalState");
      const nodes = nodesAt(context, capture.graph, list, count);
      if (flags === DependencyUpdate.add) capture.extendTail(stream, nodes);
      else if (flags === DependencyUpdate.set) capture.replaceTail(stream, nodes);
      else fail("invalidValue");
    },
  ),
  hipThreadExchangeStreamCaptureMode: hipFunction([pointer], ({ runtime, memory, thread }, address) => {
    const mode = memory.int(address);
    checkMode(mode);
    memory.setInt(address, runtime.part(Captures).exchangeMode(thread, mode));
  }),
};
