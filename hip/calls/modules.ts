import type { CodeObject } from "../../isa/code-object/types.js";
import { WavesanError } from "../../isa/errors.js";
import { codeAt, codeIn } from "../code/images.js";
import { Module } from "../code/module.js";
import type { Context } from "../context.js";
import { check, fail } from "../status.js";
import { type Definitions, hipFunction, pointer, size, unsigned } from "./define.js";

async function load(context: Context, result: number, object: CodeObject): Promise<void> {
  check(result !== 0);
  context.memory.setLong(result, context.runtime.registry.modules.add(await Module.load(context, object)));
}

/** Each has a name of its own, since variants of a kernel may have different faults at the same address. */
class ModulesInMemory {
  count = 0;
}

const loadData = hipFunction([pointer, pointer], (context, result, image) => {
  const { runtime, memory } = context;
  const name = `module ${++runtime.part(ModulesInMemory).count} in memory`;
  return load(context, result, codeAt(memory, image, name, runtime.session.targetId));
});

function fileOf({ runtime }: Context, path: string): Uint8Array {
  try {
    return runtime.process.readFile(path);
  } catch (error) {
    if (error instanceof WavesanError) fail("fileNotFound");
    throw error;
  }
}

const loadFile = hipFunction([pointer, pointer], (context, result, name) => {
  const path = context.memory.string(name);
  return load(context, result, codeIn(fileOf(context, path), path, context.runtime.session.targetId));
});

function moduleOf({ runtime }: Context, handle: number): Module {
  check(handle !== 0, "invalidHandle");
  return runtime.registry.modules.find(handle) ?? fail("notFound");
}

function nameAt({ memory }: Context, address: number): string {
  return memory.string(address) || fail("invalidValue");
}

function giveFunction(context: Context, result: number, module: Module, name: string): void {
  const found = module.functionNamed(name) ?? fail("notFound");
  context.memory.setLong(result, context.runtime.registry.functions.add(found));
}

const unload = hipFunction([pointer], (context, handle) =>
  context.runtime.registry.unload(context, moduleOf(context, handle)),
);

const getFunction = hipFunction([pointer, pointer, pointer], (context, result, handle, address) => {
  check(result !== 0);
  const name = nameAt(context, address);
  giveFunction(context, result, moduleOf(context, handle), name);
});

const getFunctionCount = hipFunction([pointer, pointer], (context, result, handle) =>
  context.memory.setInt(result, moduleOf(context, handle).object.kernels.length),
);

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
  hipModuleLoad: loadFile,
  hipModuleLoadData: loadData,
  // HIP ignores the options.
  hipModuleLoadDataEx: loadData,
  hipModuleLoadFatBinary: loadData,
  hipModuleUnload: unload,
  hipModuleGetFunction: getFunction,
  hipModuleGetFunctionCount: getFunctionCount,
  hipModuleGetGlobal: hipFunction(
    [pointer, pointer, pointer, pointer],
    (context, addressResult, sizeResult, handle, address) => {
      check(addressResult !== 0 || sizeResult !== 0);
      const name = nameAt(context, address);
      const global = moduleOf(context, handle).globalNamed(name) ?? fail("notFound");
      if (addressResult) context.memory.setLong(addressResult, global.address);
      if (sizeResult) context.memory.setLong(sizeResult, global.size);
    },
  ),

  // With one device, a library is a module and its kernels are functions.
  hipLibraryLoadData: loadData,
  hipLibraryLoadFromFile: loadFile,
  hipLibraryUnload: unload,
  hipLibraryGetKernel: getFunction,
  hipLibraryGetKernelCount: getFunctionCount,
  hipLibraryEnumerateKernels: hipFunction([pointer, unsigned, pointer], (context, results, most, handle) => {
    const module = moduleOf(context, handle);
    for (const [index, { name }] of module.object.kernels.slice(0, most).entries())
      giveFunction(context, results + 8 * index, module, name);
  }),
  hipKernelGetLibrary: hipFunction([pointer, pointer], ({ runtime: { registry }, memory }, result, handle) =>
    memory.setLong(result, registry.modules.add(registry.functions.get(handle).module)),
  ),
};
