import { alignUp } from "../../../isa/code-object/byte-reader.js";

// Text has one character for each byte here, since C's widths count bytes, and a program may print any encoding.

/** The arguments of one call. Each method takes the next, and gives nothing if none is left. */
export interface Arguments {
  /** The bytes of a number, or of each element of a vector of that length. */
  elements(count: number): Buffer[] | undefined;
  text(): string | undefined;
}

export const SLOT_BYTES = 8;

export function textUpToZero(bytes: Buffer): string {
  const end = bytes.indexOf(0);
  return bytes.toString("latin1", 0, end < 0 ? bytes.length : end);
}

/** HIP's layout: a number takes a slot, and a string as many as it needs. */
export class SlotArguments implements Arguments {
  constructor(private rest: Buffer) {}

  elements(count: number): Buffer[] | undefined {
    return count === 1 && this.rest.length >= SLOT_BYTES ? [this.take(SLOT_BYTES)] : undefined;
  }

  text(): string | undefined {
    if (this.rest.length === 0) return undefined;
    const text = textUpToZero(this.rest);
    this.take(alignUp(text.length + 1, SLOT_BYTES));
    return text;
  }

  private take(bytes: number): Buffer {
    const taken = this.rest.subarray(0, bytes);
    this.rest = this.rest.subarray(bytes);
    return taken;
  }
}

/** OpenCL's layout: each argument has a size of its own. */
export class SizedArguments implements Arguments {
  constructor(private readonly rest: Buffer[]) {}

  elements(count: number): Buffer[] | undefined {
    const bytes = this.rest.shift();
    // A vector of three has the room of four.
    const size = (bytes?.length ?? 0) / (count === 3 ? 4 : count);
    if (!bytes || ![1, 2, 4, 8].includes(size)) return undefined;
    return Array.from({ length: count }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
  }

  text(): string | undefined {
    const bytes = this.rest.shift();
    return bytes && textUpToZero(bytes);
  }
}
