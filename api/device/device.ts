import type { Device as Emulator } from "../../emulator/device/device.js";
import { globalIn } from "../../emulator/device/job.js";
import type { LoadedCode } from "../../emulator/device/loaded-code.js";
import type { Dispatch } from "../../emulator/state/dispatch.js";
import { loadInstructionSet } from "../../isa/encoding/index.js";
import { badInput } from "../../isa/errors.js";
import type { Finding } from "../../isa/finding.js";
import { constructorsOf } from "../constructors.js";
import type { TypedArray } from "../elements/types.js";
import { type Entry, findEntry, requireHeaders } from "../entry.js";
import { readDocument } from "../json/document.js";
import { planLaunch } from "../launch/plan.js";
import { type ArgumentEntry, type DispatchEntry, deviceLaunchSchema } from "../launch/schema.js";
import { DEFAULT_MAX_INSTRUCTIONS } from "../limits.js";
import { printedTextOf } from "../printed.js";
import type { Program } from "../program.js";
import { type RunResult, unfinished } from "../run.js";
import { type RunOptions, wholeNumber } from "../run-options.js";
import { type CopyEnd, type CopyOptions, type DeviceBuffer, DeviceBuffers } from "./buffers.js";

export type DeviceOptions = Pick<
  RunOptions,
  "checks" | "strict" | "engine" | "seed" | "completion" | "timing" | "threads"
>;
export type LaunchOptions = Pick<RunOptions, "groups" | "maxInstructions" | "signal" | "onProgress">;

/** One launch of a launch file, whose buffers are the device's. A buffer may stand for its pointer in `args`. */
export interface DeviceLaunch extends Omit<DispatchEntry, "kernel" | "args" | "exports"> {
  readonly args?: readonly (ArgumentEntry | DeviceBuffer)[];
}

/** A kernel, a shader or a callable function that is ready to launch. */
export interface DeviceKernel {
  readonly name: string;
  /** A device global of its code object. */
  global(name: string): DeviceBuffer;
}

export type LaunchResult = Pick<RunResult, "findings" | "stats" | "printed" | "notes" | "finished" | "error">;

interface Loaded {
  readonly entry: Entry;
  readonly code: LoadedCode;
}

/** An emulated GPU, whose memory and translated code last from launch to launch. */
export class Device {
  private readonly buffers: DeviceBuffers;
  private readonly kernels = new WeakMap<DeviceKernel, Loaded>();
  /** By the code object's place in its program. */
  private readonly codes = new WeakMap<Program, Map<string, LoadedCode>>();
  private state: "idle" | "busy" | "closed" = "idle";

  /** @internal */
  constructor(private readonly emulator: Emulator) {
    this.buffers = new DeviceBuffers(emulator);
  }

  /** Those of all launches so far, with one for each rule and instruction. */
  get findings(): readonly Finding[] {
    return this.emulator.findings;
  }

  /** Makes a copy of an array, or so many bytes that are unset. */
  allocate(contents: number | TypedArray, name?: string): DeviceBuffer {
    this.requireIdle();
    return this.buffers.allocate(contents, name);
  }

  free(buffer: DeviceBuffer): void {
    this.requireIdle();
    this.buffers.free(buffer);
  }

  /** Either end may be a buffer or an array. Gives how many of the bytes were unset. */
  copy(to: CopyEnd, from: CopyEnd, options: CopyOptions = {}): number {
    this.requireIdle();
    return this.buffers.copy(to, from, options);
  }

  /** Kernels of one code object share its device globals, whose constructors run when the first is loaded. */
  load(program: Program, kernelName?: string): Promise<DeviceKernel> {
    return this.alone(async () => {
      const entry = await findEntry(program, kernelName);
      await requireHeaders(entry.code, [entry.kernel]);
      const code = await this.loadCode(program, entry);
      const global = (name: string): DeviceBuffer => {
        this.requireIdle();
        return this.buffers.addGlobal(name, globalIn(entry.code, code.image, name));
      };
      const kernel = Object.freeze({ name: entry.kernel.name, global });
      this.kernels.set(kernel, { entry, code });
      return kernel;
    });
  }

  /** It throws a `WavesanError` if the launch cannot start. What a launch that fails has written stays written. */
  launch(kernel: DeviceKernel, launch: DeviceLaunch, options: LaunchOptions = {}): Promise<LaunchResult> {
    return this.alone(async () => {
      const loaded = this.kernels.get(kernel);
      if (!loaded) throw badInput("that is not a kernel that this device has loaded");
      return this.run(loaded.code, await this.plan(loaded.entry, launch, options), options);
    });
  }

  /** Gives back its memory and ends its threads. `findings` stay. */
  close(): void {
    if (this.state === "closed") return;
    this.requireIdle();
    this.state = "closed";
    this.emulator.close();
  }

  private async loadCode(program: Program, { code: object, call }: Entry): Promise<LoadedCode> {
    const codes = this.codes.get(program) ?? new Map<string, LoadedCode>();
    // A callable function has an image of its own, with the generated caller in it.
    const key = `${object.name} ${call?.callee.name ?? ""}`;
    const known = codes.get(key);
    if (known) return known;
    const code = this.emulator.load(object, await loadInstructionSet(object.target));
    const constructors = constructorsOf(object);
    const { error } = constructors ? await this.run(code, constructors, {}) : { error: undefined };
    if (error) throw error;
    this.codes.set(program, codes.set(key, code));
    return code;
  }

  private async plan(
    { code, kernel, call }: Entry,
    launch: DeviceLaunch,
    { groups }: LaunchOptions,
  ): Promise<Dispatch> {
    const pointerFor = (argument: ArgumentEntry | DeviceBuffer): ArgumentEntry =>
      isHandle(argument) ? { pointer: this.buffers.entryOf(argument).handle.name } : argument;
    const withPointers = Array.isArray(launch?.args) ? { ...launch, args: launch.args.map(pointerFor) } : launch;
    const document = readDocument(deviceLaunchSchema, withPointers, "launch");
    const { buffers, dispatches } = await planLaunch(document, {
      code,
      kernels: [kernel],
      launchName: "launch",
      groups,
      layOut: call?.layOut,
      lasting: this.buffers.entries,
    });
    if (buffers.length > 0)
      throw document.place.at("args", buffers[0].arg ?? 0).error("cannot declare a buffer; allocate it on the device");
    return call?.finish(dispatches[0]) ?? dispatches[0];
  }

  private async run(code: LoadedCode, dispatch: Dispatch, options: LaunchOptions): Promise<LaunchResult> {
    const { maxInstructions = DEFAULT_MAX_INSTRUCTIONS, signal, onProgress } = options;
    const controls = {
      maxInstructions: wholeNumber("the limit on instructions", maxInstructions, 1),
      signal,
      onProgress,
    };
    const results = { globals: this.buffers.globals, compared: [] };
    const outcome = await this.emulator.prepare(code, dispatch, this.buffers.extentOf, results).run(controls);
    const { findings, stats, notes, finished } = outcome;
    return {
      findings,
      stats,
      printed: printedTextOf(outcome.printed),
      notes,
      finished,
      error: unfinished(outcome, options),
    };
  }

  private async alone<Result>(work: () => Promise<Result>): Promise<Result> {
    this.requireIdle();
    this.state = "busy";
    try {
      return await work();
    } finally {
      this.state = "idle";
    }
  }

  private requireIdle(): void {
    if (this.state === "closed") throw badInput("the device has been closed");
    if (this.state === "busy") throw badInput("the device is busy; await each load and launch before the next call");
  }
}

const isHandle = (argument: ArgumentEntry | DeviceBuffer): argument is DeviceBuffer =>
  typeof (argument as DeviceBuffer | null)?.address === "bigint";
