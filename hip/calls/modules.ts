import type { CodeObject } from "../../isa/code-object/types.js";
import { WavesanError } from "../../isa/errors.js";
import { codeAt, codeIn } from "../code/images.js";
import { Module } from "../code/module.js";
import type { Context } from "../context.js";
import { check, fail } from "../status.js";
import { type Definitions, hipFunction, pointer, size } from "./define.js";

async function load(context: Context, result: number, object: CodeObject): Promise<void> {
  check(result !== 0);
  context.memory.setLong(result, context.runtime.registry.modules.add(await Module.load(context, object)));
}

const loadData = hipFunction([pointer, pointer], (context, result, image) => {
  const { runtime, memory } = context;
  return load(context, result, codeAt(memory, image, "a module in memory", runtime.session.targetId));
});

function fileOf({ runtime }: Context, path: string): Uint8Array {
  try {
    return runtime.process.readFile(path);
  } catch (error) {
    if (error instanceof WavesanError) fail("fileNotFound");
    throw error;
  }
}

export const MODULES: Definitions = {
  __hipRegisterManagedVar: hipFunction(
    [pointer, pointer, pointer, pointer, size],
    async (context, wrapper, hostPointer, firstValue, name, bytes) => {
      const { runtime, memory } = context;
      const { address } = (await runtime.blocks.allocate(context, "managed", bytes)).region;
      memory.setBytes(address, memory.bytes(firstValue, bytes));
      memory.setLong(hostPointer, address);
      runtime.registry.addManaged(wrapper, hostPointer, memory.string(name), { address, size: bytes });
    },
  ),
  hipModuleLoad: hipFunction([pointer, pointer], (context, result, name) => {
    const path = context.memory.string(name);
    return load(context, result, codeIn(fileOf(context, path), path, context.runtime.session.targetId));
  }),
  hipModuleLoadData: loadData,
  // HIP ignores the options.
  hipModuleLoadDataEx: loadData,
  hipModuleLoadFatBinary: loadData,
  hipModuleUnload: hipFunction([pointer], (context, handle) => {
    const { registry } = context.runtime;
    return registry.unload(context, registry.modules.get(handle));
  }),
  hipModuleGetFunction: hipFunction(
    [pointer, pointer, pointer],
    ({ runtime: { registry }, memory }, result, handle, name) => {
      const found = registry.modules.get(handle).functionNamed(memory.string(name)) ?? fail("notFound");
      memory.setLong(result, registry.functions.add(found));
    },
  ),
  hipModuleGetGlobal: hipFunction(
    [pointer, pointer, pointer, pointer],
    ({ runtime, memory }, addressResult, sizeResult, handle, name) => {
      const global = runtime.registry.modules.get(handle).globalNamed(memory.string(name)) ?? fail("notFound");
      if (addressResult) memory.setLong(addressResult, global.address);
      if (sizeResult) memory.setLong(sizeResult, global.size);
    },
  ),
};
