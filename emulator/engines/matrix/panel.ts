import type { Code, Local } from "../../wasm/code.js";
import { I32, Type } from "../../wasm/opcodes.js";

export const VECTOR_BYTES = 16;

/** A matrix unpacked in the heap: block after block, each with a line of `size` values for each step along it. */
export class Panel {
  constructor(
    private readonly start: number,
    readonly blocks: number,
    readonly lines: number,
    readonly size: number,
    readonly valueBytes: number,
  ) {}

  get lineBytes(): number {
    return this.size * this.valueBytes;
  }

  get end(): number {
    return this.addressOf(this.blocks, 0, 0);
  }

  addressOf(block: number, across: number, line: number): number {
    return this.start + (block * this.lines + line) * this.lineBytes + across * this.valueBytes;
  }
}

/** 0, `step`, and so on below `end`. */
export const steps = (end: number, step = 1): number[] =>
  Array.from({ length: Math.ceil(end / step) }, (_, index) => index * step);

/** A loop that runs `times`, with a counter for each of `strides` that starts at zero. */
export function repeat(
  code: Code,
  times: number,
  strides: readonly number[],
  body: (...counters: Local[]) => void,
): void {
  const counters = strides.map(() => code.i32(0).keep(Type.i32));
  code.loop((start) => {
    body(...counters);
    for (const [index, counter] of counters.entries()) code.get(counter).i32(strides[index]).op(I32.add).set(counter);
    code
      .get(counters[0])
      .i32(times * strides[0])
      .op(I32.ltU)
      .brIf(start);
  });
  for (const counter of counters) code.release(counter);
}
