import type { Kernel, KernelArgument } from "../../isa/code-object/types.js";
import type { Rule } from "../../isa/finding.js";
import { type Dtype, ELEMENT_TYPES } from "../elements/types.js";
import { explicitArguments, pointeeTypeNamed, scalarTypeNamed } from "./arguments.js";
import type { ArgumentEntry, DispatchEntry } from "./schema.js";
import { type TritonMetadata, tritonScratchSizes } from "./triton.js";
import { POINTER_BYTES } from "./values.js";

/** Correct code breaks these when it is given the wrong sizes, indices or flags. */
export const RULES_THAT_NEED_REAL_INPUT: readonly Rule[] = [
  "out-of-bounds",
  "stack-overflow",
  "uninitialized",
  "lds-race",
  "global-race",
  "deadlock",
  "trap",
];

const GROUP_SIZE = 256;
const ELEMENTS = 65536;
/** An integer argument is most often a size: this lets a wave pass `if (i < n)`, and keeps loops short. */
const INTEGER = 64;
/** Small integers make harmless indices and loop counts, and still send lanes down different branches. */
const LARGEST_ELEMENT = 15;
const LDS_BYTES = 4096;
const INTEGER_OF_SIZE: Readonly<Record<number, Dtype | undefined>> = { 1: "i8", 2: "i16", 4: "i32", 8: "i64" };

function guessBuffer(typeName?: string): ArgumentEntry {
  const dtype = pointeeTypeNamed(typeName) ?? "u32";
  const max = ELEMENT_TYPES[dtype].kind === "float" ? 1 : LARGEST_ELEMENT;
  return { buffer: { dtype, count: ELEMENTS, fill: "random", min: 0, max } };
}

function guessArgument({ kind, size, typeName }: KernelArgument): ArgumentEntry {
  if (kind === "global_buffer" && size === POINTER_BYTES) return guessBuffer(typeName);
  if (kind === "dynamic_shared_pointer") return { lds: LDS_BYTES };
  const dtype = scalarTypeNamed(typeName) ?? INTEGER_OF_SIZE[size];
  if (dtype) return { [dtype]: ELEMENT_TYPES[dtype].kind === "float" ? 1 : INTEGER };
  return { bytes: Buffer.alloc(size, Uint8Array.of(INTEGER, 0, 0, 0)).toString("hex") };
}

/** With no metadata, only the size of the arguments is known. Most arguments are pointers. */
function argumentsWithoutMetadata(kernel: Kernel): ArgumentEntry[] {
  const mostGuessed = 32;
  const bytes = kernel.descriptor.kernargBytes - (kernel.argumentOffset ?? 0);
  const count = Math.min(Math.ceil(bytes / POINTER_BYTES), mostGuessed);
  return Array.from({ length: count }, () => guessBuffer());
}

/** A shader's metadata does not say what its registers mean, so they all start at zero. */
function guessShader(kernel: Kernel): DispatchEntry {
  return { kernel: kernel.name, groups: [1, 1, 1], groupSize: [kernel.waveSize, 1, 1], registers: {} };
}

/** One work-group with made-up arguments. */
export function guessLaunch(kernel: Kernel, triton?: TritonMetadata): DispatchEntry {
  if (kernel.shader) return guessShader(kernel);
  const { requiredGroupSize, maxGroupSize = GROUP_SIZE, args: all = [] } = kernel.metadata ?? {};
  const args = explicitArguments(kernel)?.map(guessArgument) ?? argumentsWithoutMetadata(kernel);
  const groupSize = triton ? triton.num_warps * kernel.waveSize : Math.min(maxGroupSize, GROUP_SIZE);
  const usesDynamicLds = all.some(({ kind }) => kind === "hidden_dynamic_lds_size");
  return {
    kernel: kernel.name,
    groups: [1, 1, 1],
    groupSize: [...(requiredGroupSize ?? [groupSize, 1, 1])],
    dynamicLds: triton?.shared ?? (usesDynamicLds ? LDS_BYTES : undefined),
    args: args.slice(0, args.length - (triton ? tritonScratchSizes(triton).length : 0)),
  };
}

/** One wave with every fourth lane off, since a function must leave the inactive lanes of all VGPRs alone. */
export function guessCall({ name, waveSize }: Kernel): DispatchEntry {
  return {
    kernel: name,
    groups: [1, 1, 1],
    groupSize: [waveSize, 1, 1],
    exec: `0x${"7".repeat(waveSize / 4)}`,
    args: [],
  };
}
