import type { Context } from "../context.js";
import { check } from "../status.js";
import { PER_THREAD_HANDLE } from "../streams/queue.js";
import type { Stream } from "../streams/stream.js";
import { type Definitions, hipFunction, int, plainFunction, pointer, unsigned } from "./define.js";
import { MULTIPROCESSORS } from "./device/properties.js";
import { createStream, NON_BLOCKING, PRIORITIES, streamOf } from "./streams.js";

// What a program can ask of a stream. Priorities, masks and policies change nothing in how work runs.

const Attribute = { syncPolicy: 3, priority: 8 } as const;
const SyncPolicy = { auto: 1, blocking: 4 } as const;
/** The device has so few multiprocessors that one word of a mask holds them. */
const ALL_UNITS = 2 ** MULTIPROCESSORS - 1;

/** HIP's newer calls give another status for a stream that does not exist. */
const streamOfNewer = (context: Context, handle: number): Stream =>
  context.runtime.queue.streamOf(context, handle, "invalidHandle");

export const STREAM_SETTINGS: Definitions = {
  hipStreamGetFlags: hipFunction([pointer, pointer], (context, handle, result) => {
    const stream = streamOf(context, handle);
    check(handle !== 0 || stream !== context.runtime.queue.nullStream);
    context.memory.setInt(result, stream.isBlocking ? 0 : NON_BLOCKING);
  }),
  hipStreamGetPriority: hipFunction([pointer, pointer], (context, handle, result) =>
    context.memory.setInt(result, streamOf(context, handle).priority),
  ),
  hipDeviceGetStreamPriorityRange: hipFunction([pointer, pointer], ({ memory }, leastResult, greatestResult) => {
    if (leastResult) memory.setInt(leastResult, PRIORITIES.least);
    if (greatestResult) memory.setInt(greatestResult, PRIORITIES.greatest);
  }),
  hipStreamGetDevice: hipFunction([pointer, pointer], (context, handle, result) => {
    streamOf(context, handle);
    context.memory.setInt(result, 0);
  }),
  hipGetStreamDeviceId: plainFunction([pointer], ({ runtime }, handle) =>
    handle <= PER_THREAD_HANDLE || runtime.queue.streams.find(handle) ? 0 : -1,
  ),
  hipStreamGetId: hipFunction([pointer, pointer], (context, handle, result) =>
    context.memory.setLong(result, streamOfNewer(context, handle).id),
  ),

  hipExtStreamCreateWithCUMask: hipFunction([pointer, unsigned, pointer], (context, result, words, address) => {
    check(result !== 0, "invalidHandle");
    check(words > 0);
    const mask = context.memory.int(address) & ALL_UNITS;
    createStream(context, result).unitMask = mask;
  }),
  hipExtStreamGetCUMask: hipFunction([pointer, unsigned, pointer], (context, handle, words, result) => {
    check(words > 0);
    context.memory.setInt(result, streamOf(context, handle).unitMask || ALL_UNITS);
  }),

  hipStreamGetAttribute: hipFunction([pointer, int, pointer], (context, handle, attribute, result) => {
    const { syncPolicy, priority } = streamOfNewer(context, handle);
    check(attribute === Attribute.syncPolicy || attribute === Attribute.priority);
    context.memory.setInt(result, attribute === Attribute.syncPolicy ? syncPolicy : priority);
  }),
  hipStreamSetAttribute: hipFunction([pointer, int, pointer], (context, handle, attribute, address) => {
    const policy = context.memory.int(address);
    const stream = streamOfNewer(context, handle);
    stream.capture?.refuse();
    check(attribute === Attribute.syncPolicy && policy >= SyncPolicy.auto && policy <= SyncPolicy.blocking);
    stream.syncPolicy = policy;
  }),
  hipStreamCopyAttributes: hipFunction([pointer, pointer], (context, to, from) => {
    streamOfNewer(context, to).syncPolicy = streamOfNewer(context, from).syncPolicy;
  }),
};
