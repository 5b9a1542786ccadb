import { verdict } from "../../isa/rules/kinds.js";
import type { Origin } from "../context.js";
import { bytesOfLong } from "../host-memory.js";
import type { Place } from "../memory/blocks.js";
import type { Runtime } from "../runtime.js";
import type { Operation, Work } from "./stream.js";
import { bytesIn, watch } from "./watching.js";

/** Four or eight bytes of a block. */
export interface Word extends Place {
  readonly bytes: number;
}

const rangeOf = ({ offset, bytes }: Word): number[] => [offset, offset + bytes];

/** A graph may outlive the block. */
async function reportFreed({ reporter }: Runtime, { block }: Word, { origin, context }: Operation): Promise<void> {
  const message = `${origin.name} is given ${block.region.name}, which has been freed`;
  await reporter.ofHost(verdict("freed-argument", message), origin, context);
}

/** It raises a flag, so the host may poll that. */
export class ValueWrite implements Work {
  constructor(
    private readonly runtime: Runtime,
    readonly origin: Origin,
    private readonly word: Word,
    private readonly value: bigint,
  ) {}

  async run(operation: Operation): Promise<void> {
    const { runtime, word } = this;
    const { block, offset, bytes: size } = word;
    if (block.freedBy) return reportFreed(runtime, word, operation);
    await runtime.ledger.judgeAndRecord(operation, new Map([[block, { signals: rangeOf(word) }]]));
    const bytes = bytesOfLong(this.value, size);
    if (block.hostAddress === undefined) runtime.device.memory.write({ region: block.region, offset, size }, bytes);
    else runtime.memory.setBytes(block.hostAddress + offset, bytes);
  }
}

/** It holds its stream until a word passes a test, and then puts the stream after whatever wrote the word. */
export class ValueWait implements Work {
  readonly dependsOnHost = true;

  constructor(
    private readonly runtime: Runtime,
    readonly origin: Origin,
    private readonly word: Word,
    private readonly passes: (value: bigint) => boolean,
  ) {}

  async run(operation: Operation): Promise<void> {
    const { runtime, word } = this;
    const isOver = (): true | undefined => (word.block.freedBy || this.passes(this.value) ? true : undefined);
    await watch(runtime, () => runtime.queue.alone(isOver));
    if (word.block.freedBy) return reportFreed(runtime, word, operation);
    runtime.queue.orderAfter(operation, runtime.ledger.writersOf(word.block, rangeOf(word)));
  }

  private get value(): bigint {
    const { block, offset, bytes } = this.word;
    const value = new BigUint64Array(1);
    new Uint8Array(value.buffer).set(bytesIn(this.runtime, block, offset, bytes));
    return value[0];
  }
}
