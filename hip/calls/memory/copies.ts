import type { Context } from "../../context.js";
import { lineAt } from "../../memory/boxes.js";
import { type Copy, copyOf } from "../../memory/copies.js";
import { check } from "../../status.js";
import { type Definitions, hipFunction, int, planned, pointer, size } from "../define.js";
import { checkDevice } from "../device/devices.js";
import { CopyKind, checkCopyKind } from "./enums.js";
import { inNullStream, inStream, submitTransfer, type TransferParameters } from "./submission.js";

export function linearCopy(context: Context, to: number, from: number, bytes: number, kind: number): Copy {
  if (bytes > 0) {
    check(to !== 0 && from !== 0);
    checkCopyKind(kind);
  }
  return copyOf(context, lineAt(to), lineAt(from), [bytes, 1, 1], kind);
}

export const LINEAR_COPY = planned([pointer, pointer, size, int], linearCopy);
const ofKind = (kind: number): TransferParameters =>
  planned([pointer, pointer, size], (context, to, from, bytes) => linearCopy(context, to, from, bytes, kind));
const BETWEEN_PEERS = planned([pointer, int, pointer, int, size], (context, to, toDevice, from, fromDevice, bytes) => {
  checkDevice(toDevice);
  checkDevice(fromDevice);
  return linearCopy(context, to, from, bytes, CopyKind.deviceToDevice);
});

export const COPIES: Definitions = {
  hipMemcpy: inNullStream(LINEAR_COPY),
  hipMemcpyAsync: inStream(LINEAR_COPY),
  hipMemcpyWithStream: inStream(LINEAR_COPY, "plain"),
  hipMemcpyHtoD: inNullStream(ofKind(CopyKind.hostToDevice)),
  hipMemcpyHtoDAsync: inStream(ofKind(CopyKind.hostToDevice)),
  hipMemcpyDtoH: inNullStream(ofKind(CopyKind.deviceToHost)),
  hipMemcpyDtoHAsync: inStream(ofKind(CopyKind.deviceToHost)),
  hipMemcpyDtoD: inNullStream(ofKind(CopyKind.deviceToDevice)),
  hipMemcpyDtoDAsync: inStream(ofKind(CopyKind.deviceToDevice)),
  hipMemcpyPeer: inNullStream(BETWEEN_PEERS, "async"),
  hipMemcpyPeerAsync: inStream(BETWEEN_PEERS),
  // Its attributes are hints.
  hipMemcpyBatchAsync: hipFunction(
    [pointer, pointer, pointer, size, pointer, pointer, size, pointer, pointer],
    async (context, destinations, sources, sizes, count, _attributes, _indices, _attributeCount, failed, stream) => {
      const { memory } = context;
      check(count > 0);
      for (let index = 0; index < count; index++) {
        const [to, from, bytes] = [destinations, sources, sizes].map((list) => memory.long(list + 8 * index));
        if (failed) memory.setLong(failed, index);
        await submitTransfer(context, linearCopy(context, to, from, bytes, CopyKind.default), stream, "async");
      }
      if (failed) memory.setLong(failed, -1);
    },
  ),
};
