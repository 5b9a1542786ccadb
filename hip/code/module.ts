import { constructorsOf } from "../../api/constructors.js";
import { explicitArguments } from "../../api/launch/arguments.js";
import type { LoadedCode } from "../../emulator/device/loaded-code.js";
import type { CodeObject, Kernel, KernelArgument } from "../../isa/code-object/types.js";
import { loadInstructionSet } from "../../isa/encoding/index.js";
import { type Context, originOf } from "../context.js";
import { bytesOfLong } from "../host-memory.js";
import type { Block } from "../memory/blocks.js";
import { Launch } from "./launch.js";

/** A kernel of a loaded module: what a `hipFunction_t` stands for. */
export interface DeviceFunction {
  readonly module: Module;
  readonly kernel: Kernel;
  /** The arguments that the program gives. */
  readonly parameters: readonly KernelArgument[];
}

export interface Global {
  readonly address: number;
  readonly size: number;
}

/** A code object on the device, with device globals of its own. */
export class Module {
  private readonly kernels: ReadonlyMap<string, Kernel>;
  private readonly made = new Map<string, DeviceFunction>();

  private constructor(
    readonly object: CodeObject,
    readonly code: LoadedCode,
    readonly block: Block,
  ) {
    this.kernels = new Map(object.kernels.map((kernel) => [kernel.name, kernel]));
  }

  /** `managed` has the addresses of its `__managed__` variables, to each of which the code has a pointer. */
  static async load(
    context: Context,
    object: CodeObject,
    managed: ReadonlyMap<string, number> = new Map(),
  ): Promise<Module> {
    const { runtime } = context;
    const { device, queue, blocks } = runtime;
    const instructionSet = await loadInstructionSet(object.target);
    const code = await queue.alone(() => device.load(object, instructionSet));
    const block = blocks.add({
      kind: "image",
      region: code.image,
      hostAddress: undefined,
      origin: originOf(context),
      flags: 0,
    });
    const module = new Module(object, code, block);
    for (const [name, address] of managed) module.setPointer(context, name, address);
    const constructors = constructorsOf(object);
    if (constructors) {
      const { kernel, groups, groupSize } = constructors;
      const work = new Launch(runtime, originOf(context), module.functionNamed(kernel.name) as DeviceFunction, {
        grid: { groups, groupSize },
        dynamicLds: 0,
        argumentBytes: new Uint8Array(),
      });
      await queue.wait(context, [await queue.start(context, queue.newStream(false), work, [])]);
    }
    return module;
  }

  /** Those that have been asked for. */
  get functions(): DeviceFunction[] {
    return [...this.made.values()];
  }

  functionNamed(name: string): DeviceFunction | undefined {
    const kernel = this.kernels.get(name);
    if (kernel && !this.made.has(name)) {
      const parameters = explicitArguments(kernel) ?? [];
      this.made.set(name, { module: this, kernel, parameters });
    }
    return this.made.get(name);
  }

  globalNamed(name: string): Global | undefined {
    const symbol = this.object.symbols.find((one) => one.name === name && one.kind !== "function");
    return symbol && { address: this.code.image.address + symbol.address, size: symbol.size };
  }

  private setPointer({ runtime }: Context, name: string, value: number): void {
    const region = this.code.image;
    const global = this.globalNamed(name);
    const bytes = bytesOfLong(value);
    if (global) runtime.device.memory.write({ region, offset: global.address - region.address, size: 8 }, bytes);
  }
}
