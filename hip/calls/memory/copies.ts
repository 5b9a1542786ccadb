import type { Context } from "../../context.js";
import { copyOf, lineAt, submitTransfer } from "../../memory/copies.js";
import { check } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, size } from "../define.js";

/** With a stream, it is asynchronous. The addresses say which way a copy goes, whatever its `hipMemcpyKind`. */
async function copy(context: Context, to: number, from: number, bytes: number, stream?: number): Promise<void> {
  check(bytes === 0 || (to !== 0 && from !== 0));
  const work = copyOf(context, lineAt(to), lineAt(from), [bytes, 1, 1]);
  await submitTransfer(context, context.runtime.queue.streamOf(context, stream ?? 0), work, stream !== undefined);
}

export const COPIES: Definitions = {
  hipMemcpy: hipFunction([pointer, pointer, size], (context, to, from, bytes) => copy(context, to, from, bytes)),
  hipMemcpyHtoD: hipFunction([pointer, pointer, size], (context, to, from, bytes) => copy(context, to, from, bytes)),
  hipMemcpyAsync: hipFunction([pointer, pointer, size, int, pointer], (context, to, from, bytes, _kind, stream) =>
    copy(context, to, from, bytes, stream),
  ),
};
