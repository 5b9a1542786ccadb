import type { Context } from "../../context.js";
import { fillOf, lineAt, submitTransfer } from "../../memory/copies.js";
import { check } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, size } from "../define.js";

/** With a stream, it is asynchronous. */
async function set(context: Context, to: number, value: number, bytes: number, stream?: number): Promise<void> {
  const { blocks, queue } = context.runtime;
  check(bytes === 0 || blocks.placeOf(to));
  const work = fillOf(context, lineAt(to), [bytes, 1, 1], Uint8Array.of(value));
  await submitTransfer(context, queue.streamOf(context, stream ?? 0), work, stream !== undefined);
}

export const SETS: Definitions = {
  hipMemset: hipFunction([pointer, int, size], set),
  hipMemsetAsync: hipFunction([pointer, int, size, pointer], set),
};
