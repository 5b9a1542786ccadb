import { alignUp } from "../../isa/code-object/byte-reader.js";
import type { MachineFunction } from "../ir/module.js";
import { Cursor } from "../llvm-ir/cursor.js";
import { type IrModule, metadataItems } from "../llvm-ir/module.js";
import { unquoteName } from "../llvm-ir/text.js";
import { ADDRESS_SPACE, type IrType, TypeReader } from "../llvm-ir/types.js";
import type { System } from "../lower-frame/entry-scratch.js";

type Entry = Record<string, string | number | boolean | undefined>;

export interface KernelArguments {
  /** As in `.args` of the metadata. */
  readonly entries: readonly Entry[];
  readonly size: number;
  readonly alignment: number;
}

const HIDDEN_ALIGNMENT = 8;
const HIDDEN_BYTES = 256;
const OLD_HIDDEN_BYTES = 56;
const SMALLEST_ALIGNMENT = 4;
/** With no OS, nine words about the grid come before the arguments. */
const GRID_SIZES_BYTES = 36;
const ADDRESS_SPACE_NAMES = ["generic", "global", "region", "local", "constant", "private"];

type Hidden = readonly [name: string, offset: number, size: number, unlessAttribute?: string];

const byAxis = (name: string, offset: number, size: number): Hidden[] =>
  ["x", "y", "z"].map((axis, index) => [`${name}_${axis}`, offset + index * size, size]);

/** The hidden arguments of code objects 5 and 6. */
const HIDDEN: readonly Hidden[] = [
  ...byAxis("block_count", 0, 4),
  ...byAxis("group_size", 12, 2),
  ...byAxis("remainder", 18, 2),
  ...byAxis("global_offset", 40, 8),
  ["grid_dims", 64, 2],
  ["printf_buffer", 72, 8],
  ["hostcall_buffer", 80, 8, "amdgpu-no-hostcall-ptr"],
  ["multigrid_sync_arg", 88, 8, "amdgpu-no-multigrid-sync-arg"],
  ["heap_v1", 96, 8, "amdgpu-no-heap-ptr"],
  ["default_queue", 104, 8, "amdgpu-no-default-queue"],
  ["completion_action", 112, 8, "amdgpu-no-completion-action"],
  ["dynamic_lds_size", 120, 4],
  ["queue_ptr", 200, 8, "amdgpu-no-queue-ptr"],
];

/** Those of version 4. Each place is listed, as "none" if it is not needed. */
const OLD_HIDDEN: readonly Hidden[] = [
  ...byAxis("global_offset", 0, 8),
  ["hostcall_buffer", 24, 8, "amdgpu-no-hostcall-ptr"],
  ["default_queue", 32, 8, "amdgpu-no-default-queue"],
  ["completion_action", 40, 8, "amdgpu-no-completion-action"],
  ["multigrid_sync_arg", 48, 8, "amdgpu-no-multigrid-sync-arg"],
];

interface Parameter {
  readonly type: IrType;
  /** Of the argument, or of what it points to. */
  readonly declaredAlignment?: number;
  /** The argument is the value itself, which the kernel reads through a pointer. */
  readonly isByReference: boolean;
  readonly words: readonly string[];
}

function readParameter(text: string, types: TypeReader): Parameter {
  const cursor = new Cursor(text);
  let type = types.read(cursor);
  let declaredAlignment: number | undefined;
  const words: string[] = [];
  while (cursor.peek() !== "") {
    const word = cursor.next();
    words.push(word);
    if (word === "align") declaredAlignment = cursor.count();
    if (word === "byref" && cursor.accept("(")) type = types.read(cursor);
  }
  return { type, declaredAlignment, isByReference: words.includes("byref"), words };
}

function kindOf({ type, declaredAlignment, words }: Parameter): Entry {
  if (type.kind !== "pointer") return { ".value_kind": "by_value" };
  const addressSpace = { ".address_space": ADDRESS_SPACE_NAMES[type.addressSpace] };
  if (type.addressSpace === ADDRESS_SPACE.local) {
    return { ...addressSpace, ".pointee_align": declaredAlignment ?? 1, ".value_kind": "dynamic_shared_pointer" };
  }
  const access = words.includes("readonly") ? "read_only" : words.includes("writeonly") ? "write_only" : undefined;
  return {
    ...addressSpace,
    ".actual_access": words.includes("noalias") ? access : undefined,
    ".value_kind": "global_buffer",
  };
}

function hiddenArguments(fn: MachineFunction, ir: IrModule, hasLdsArgument: boolean): Hidden[] {
  const hasDynamicLds = [...ir.globals.values()].some(
    ({ addressSpace, value }) => addressSpace === ADDRESS_SPACE.local && value.startsWith("[0 x"),
  );
  const isLeftOut = ([name, , , unlessAttribute]: Hidden): boolean => {
    if (name === "printf_buffer") return !ir.metadata.has("llvm.printf.fmts");
    if (name === "dynamic_lds_size") return !hasLdsArgument && !hasDynamicLds;
    return unlessAttribute !== undefined && unlessAttribute in fn.attributes;
  };
  return HIDDEN.filter((hidden) => !isLeftOut(hidden));
}

function oldHiddenArguments(fn: MachineFunction, ir: IrModule): Hidden[] {
  return OLD_HIDDEN.map(([name, offset, size, unlessAttribute = ""]) => {
    if (name === "hostcall_buffer" && ir.metadata.has("llvm.printf.fmts")) return ["printf_buffer", offset, size];
    return [unlessAttribute in fn.attributes ? "none" : name, offset, size];
  });
}

/** The arguments are described as for HSA, but lie where code for `system` reads them. */
export function kernelArguments(
  fn: MachineFunction,
  ir: IrModule,
  system: System,
  isVersion4: boolean,
): KernelArguments {
  const base = system === "none" ? GRID_SIZES_BYTES : 0;
  const declared = ir.functions.get(fn.name);
  const types = new TypeReader(ir);
  const [names, typeNames, qualifiers] = ["name", "type", "type_qual"].map((kind) =>
    metadataItems(ir, declared?.attachments[`kernel_arg_${kind}`]),
  );
  // A hidden argument that is preloaded into SGPRs is listed as a parameter too.
  const parameters = (declared?.parameters ?? []).filter((text) => !text.includes('"amdgpu-hidden-argument"'));
  let end = 0;
  let largestAlignment = SMALLEST_ALIGNMENT;
  const explicit = parameters.map((text, index): Entry => {
    const parameter = readParameter(text, types);
    const { type, words } = parameter;
    const alignment = (parameter.isByReference && parameter.declaredAlignment) || type.alignment;
    const offset = alignUp(end, alignment);
    end = offset + type.size;
    largestAlignment = Math.max(largestAlignment, alignment);
    const [, localName] = /^%(\D.*)/.exec(words.at(-1) ?? "") ?? [];
    return {
      ".name": names[index] ?? (localName && unquoteName(localName)),
      ".type_name": typeNames[index],
      ".offset": base + offset,
      ".size": type.size,
      ".is_const": qualifiers[index]?.includes("const") || undefined,
      ...kindOf(parameter),
    };
  });
  if ("amdgpu-no-implicitarg-ptr" in fn.attributes) {
    return { entries: explicit, size: base + alignUp(end, SMALLEST_ALIGNMENT), alignment: largestAlignment };
  }
  const start = base + alignUp(end, system === "hsa" ? HIDDEN_ALIGNMENT : SMALLEST_ALIGNMENT);
  const hasLdsArgument = explicit.some((entry) => entry[".value_kind"] === "dynamic_shared_pointer");
  const hidden = (isVersion4 ? oldHiddenArguments(fn, ir) : hiddenArguments(fn, ir, hasLdsArgument)).map(
    ([name, offset, size]) => ({ ".offset": start + offset, ".size": size, ".value_kind": `hidden_${name}` }),
  );
  const size = start + (isVersion4 ? OLD_HIDDEN_BYTES : HIDDEN_BYTES);
  return { entries: [...explicit, ...hidden], size, alignment: Math.max(largestAlignment, HIDDEN_ALIGNMENT) };
}
