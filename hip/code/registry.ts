import { argumentsOf, pointer } from "../calls/define.js";
import type { Context } from "../context.js";
import { Handles } from "../handles.js";
import type { Call } from "../host.js";
import type { Runtime } from "../runtime.js";
import { fail } from "../status.js";
import { codeAt } from "./images.js";
import { type DeviceFunction, type Global, Module } from "./module.js";

/** The calls that the stand-in only writes down. */
export const NOTED_CALLS = [
  "__hipRegisterFatBinary",
  "__hipRegisterFunction",
  "__hipRegisterVar",
  "__hipRegisterSurface",
  "__hipRegisterTexture",
  "__hipUnregisterFatBinary",
];

/** Where the compiler's wrapper of a fat binary points to it. */
const WRAPPED_BINARY = 8;

/** The device code of one source file. It is loaded when it is first needed. */
class FatBinary {
  readonly managed = new Map<string, number>();
  readonly hostAddresses: number[] = [];
  module: Promise<Module> | undefined;

  constructor(readonly wrapper: number) {}
}

/** A kernel or a device global, which the program knows by an address of the host. */
interface Registered {
  readonly binary: FatBinary;
  /** The address of its name. */
  readonly name: number;
  function?: DeviceFunction;
}

/** The device code of a process: what its files have registered, and the modules that it has loaded itself. */
export class Registry {
  readonly modules = new Handles<Module>("invalidHandle");
  readonly functions = new Handles<DeviceFunction>("invalidHandle");
  private readonly binaries = new Map<number, FatBinary>();
  private readonly registered = new Map<number, Registered>();
  /** By the address of the host's pointer to each. */
  private readonly managed = new Map<number, Global>();

  constructor(private readonly runtime: Runtime) {}

  note(call: Call): void {
    const [wrapper, hostAddress, , name] = argumentsOf(call, [pointer, pointer, pointer, pointer]);
    const binary = this.binaries.get(wrapper);
    if (!binary) {
      if (call.name === "__hipRegisterFatBinary") this.binaries.set(wrapper, new FatBinary(wrapper));
    } else if (call.name === "__hipUnregisterFatBinary") {
      this.unregister(binary);
    } else if (call.name !== "__hipRegisterFatBinary") {
      binary.hostAddresses.push(hostAddress);
      // Files that instantiate the same template register the same address, and HIP keeps the first.
      if (!this.registered.has(hostAddress)) this.registered.set(hostAddress, { binary, name });
    }
  }

  addManaged(wrapper: number, hostPointer: number, name: string, global: Global): void {
    this.binaries.get(wrapper)?.managed.set(name, global.address);
    for (const address of [hostPointer, global.address]) this.managed.set(address, global);
  }

  /** For the address by which the host knows a kernel, or for a `hipFunction_t`. */
  async functionAt(context: Context, address: number): Promise<DeviceFunction> {
    const entry = this.registered.get(address);
    if (!entry) return this.functions.find(address) ?? fail("invalidDeviceFunction");
    entry.function ??= (await this.moduleOf(context, entry.binary)).functionNamed(context.memory.string(entry.name));
    return entry.function ?? fail("invalidDeviceFunction");
  }

  /** The reverse of `functionAt`. */
  addressOf(deviceFunction: DeviceFunction): number {
    for (const [address, entry] of this.registered) if (entry.function === deviceFunction) return address;
    return this.functions.add(deviceFunction);
  }

  /** For the address by which the host knows a `__device__`, `__constant__` or `__managed__` variable. */
  async globalAt(context: Context, address: number): Promise<Global> {
    const entry = this.registered.get(address);
    if (!entry) return this.managed.get(address) ?? fail("invalidSymbol");
    const module = await this.moduleOf(context, entry.binary);
    return module.globalNamed(context.memory.string(entry.name)) ?? fail("invalidSymbol");
  }

  /** Waits for the device first. */
  async unload(context: Context, module: Module): Promise<void> {
    const { queue, device, blocks } = this.runtime;
    await queue.wait(context, queue.endOfAll);
    for (const one of module.functions) this.functions.delete(one);
    this.modules.delete(module);
    await queue.alone(() => {
      device.unload(module.code);
      blocks.retire(module.block, context.call);
    });
  }

  private moduleOf(context: Context, binary: FatBinary): Promise<Module> {
    const { process, session, memory } = this.runtime;
    if (!binary.module) {
      const address = memory.long(binary.wrapper + WRAPPED_BINARY);
      const object = codeAt(memory, address, process.fileAt(address) ?? "the program", session.targetId);
      binary.module = Module.load(context, object, binary.managed);
    }
    return binary.module;
  }

  private unregister(binary: FatBinary): void {
    this.binaries.delete(binary.wrapper);
    for (const address of binary.hostAddresses)
      if (this.registered.get(address)?.binary === binary) this.registered.delete(address);
  }
}
