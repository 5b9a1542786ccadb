import type { ArgumentEntry, Launch } from "../api/launch/schema.js";
import { alignUp } from "../isa/code-object/byte-reader.js";
import type { Subject } from "./generate/index.js";
import { KERNEL_NAME } from "./generate/kernel.js";
import { OBJECT_ALIGNMENT } from "./oracle/memory.js";
import { joined, type Type, totalBits, type Value } from "./program/types.js";

/** Those that the launch file has an unsigned type for. */
export const ARGUMENT_BITS = [8, 16, 32, 64];

/** A compiler may widen a load as far as its alignment reaches. */
function wordsOf(bytes: Uint8Array): number[] {
  const padded = new Uint8Array(alignUp(Math.max(1, bytes.length), OBJECT_ALIGNMENT));
  padded.set(bytes);
  return [...new Uint32Array(padded.buffer)];
}

function valueEntry(value: Value, type: Type): ArgumentEntry {
  const [bits, all] = [Math.max(8, totalBits(type)), joined(value, type)];
  if (ARGUMENT_BITS.includes(bits) && type.kind === "integer")
    return { [`u${bits}`]: all < 2 ** 16 ? Number(all) : `0x${all.toString(16)}` };
  const digits = all.toString(16).padStart(bits / 4, "0");
  return { bytes: Buffer.from(digits, "hex").reverse().toString("hex") };
}

/** It expects what the oracle found. */
export function launchOf({ program, evaluation }: Subject): Launch {
  const args = program.args.map((argument, index): ArgumentEntry => {
    if (argument.kind === "value") return valueEntry(argument.value, program.routines[0].parameters[index].type);
    const values = wordsOf(evaluation.buffers[index] ?? new Uint8Array());
    if (argument.kind === "input") return { buffer: { dtype: "u32", values } };
    return { buffer: { dtype: "u32", count: values.length }, expect: values };
  });
  return { kernel: KERNEL_NAME, groups: 1, groupSize: program.groupSize, args };
}
