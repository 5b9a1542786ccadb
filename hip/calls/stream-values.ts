import { type Context, originOf } from "../context.js";
import { longAt } from "../host-memory.js";
import { isInside } from "../memory/blocks.js";
import { check, fail } from "../status.js";
import type { Work } from "../streams/stream.js";
import { ValueWait, ValueWrite, type Word } from "../streams/values.js";
import { type Definition, type Definitions, hipFunction, pointer, u64, unsigned } from "./define.js";
import { streamOf } from "./streams.js";

type Condition = (found: bigint, value: bigint, mask: bigint) => boolean;

/** By their flags: `hipStreamWaitValueGte`, `Eq`, `And` and `Nor`. */
const CONDITIONS: readonly Condition[] = [
  (found, value, mask) => (found & mask) >= value,
  (found, value, mask) => (found & mask) === value,
  (found, value, mask) => (found & mask & value) !== 0n,
  (found, value, mask) => (~(found | value) & mask) !== 0n,
];

function wordAt({ runtime }: Context, address: number, bytes: number): Word {
  const place = runtime.blocks.placeOf(address);
  check(place && isInside(place, bytes));
  return { ...place, bytes };
}

const cutTo = ({ bytes }: Word, value: bigint): bigint => BigInt.asUintN(8 * bytes, value);

function waitOf(context: Context, word: Word, value: bigint, flags: number, mask = -1n): Work {
  const condition = CONDITIONS[flags] ?? fail("invalidValue");
  const passes = (found: bigint): boolean => condition(found, cutTo(word, value), cutTo(word, mask));
  return new ValueWait(context.runtime, originOf(context), word, passes);
}

const writeOf = (context: Context, word: Word, value: bigint): Work =>
  new ValueWrite(context.runtime, originOf(context), word, value);

async function submit(context: Context, handle: number, works: readonly Work[]): Promise<void> {
  const stream = streamOf(context, handle);
  for (const work of works) await context.runtime.queue.submit(context, stream, work);
}

/** `hipStreamBatchMemOpParams`. */
const Step = { kind: 0, address: 8, value: 16, flags: 24, bytes: 48 } as const;
const MOST_STEPS = 256;
/** By `hipStreamBatchMemOpType`. HIP refuses the other two. */
const STEP_KINDS = new Map([
  [1, { workOf: waitOf, bytes: 4 }],
  [2, { workOf: writeOf, bytes: 4 }],
  [4, { workOf: waitOf, bytes: 8 }],
  [5, { workOf: writeOf, bytes: 8 }],
]);

function stepAt(context: Context, address: number): Work {
  const step = context.memory.view(address, Step.bytes);
  const { workOf, bytes } = STEP_KINDS.get(step.getUint32(Step.kind, true)) ?? fail("invalidValue");
  const word = wordAt(context, longAt(step, Step.address), bytes);
  return workOf(context, word, step.getBigUint64(Step.value, true), step.getUint32(Step.flags, true));
}

const waitValue = (bytes: number): Definition =>
  hipFunction([pointer, pointer, u64, unsigned, u64], (context, stream, address, value, flags, mask) =>
    submit(context, stream, [waitOf(context, wordAt(context, address, bytes), value, flags, mask)]),
  );

const writeValue = (bytes: number): Definition =>
  hipFunction([pointer, pointer, u64], (context, stream, address, value) =>
    submit(context, stream, [writeOf(context, wordAt(context, address, bytes), value)]),
  );

export const STREAM_VALUES: Definitions = {
  hipStreamWaitValue32: waitValue(4),
  hipStreamWaitValue64: waitValue(8),
  hipStreamWriteValue32: writeValue(4),
  hipStreamWriteValue64: writeValue(8),
  hipStreamBatchMemOp: hipFunction([pointer, unsigned, pointer, unsigned], (context, stream, count, list, flags) => {
    check(count > 0 && count <= MOST_STEPS && flags === 0);
    const works = Array.from({ length: count }, (_, index) => stepAt(context, list + index * Step.bytes));
    return submit(context, stream, works);
  }),
};
