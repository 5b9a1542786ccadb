import type { CodeObject, Kernel } from "../../isa/code-object/types.js";
import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import type { Finding } from "../../isa/finding.js";
import type { WaveSize } from "../../isa/targets.js";
import type { Habits } from "../checks/hints.js";
import { type LaunchView, scrutinyOf } from "../checks/view.js";
import type { KernelCode } from "../code/kernel-code.js";
import { Locator, type RunnableCode } from "../code/locator.js";
import { Launcher } from "../engines/groups/launcher.js";
import type { EngineKind, EngineRunner } from "../engines/index.js";
import { Machine } from "../engines/machine.js";
import type { GroupQueue } from "../engines/runner.js";
import { type Region, wholeOf } from "../memory/address-space.js";
import type { Memory } from "../memory/memory.js";
import { scratchBytesOf } from "../state/dispatch.js";
import type { Settings } from "./options.js";
import { Pace } from "./threads/policy.js";

/** A kernel on one thread, with its sites, paths and translations. */
export interface PreparedKernel {
  readonly machine: Machine;
  readonly launcher: Launcher;
  start(nextGroup: GroupQueue): EngineRunner;
}

/** What a kernel's launches so far suggest for its next. */
export interface Experience {
  habits: Habits | undefined;
  readonly pace: Pace;
}

/**
 * A code object in a device's memory, and all that one thread has learnt of it. None of that depends on a grid, on
 * arguments or on what is allocated, so it serves every launch.
 */
export class LoadedCode {
  /** On the main thread: what launches have found, and the addresses that workers and forgotten machines have run. */
  findings: readonly Finding[] = [];
  readonly executedElsewhere = new Set<number>();
  private readonly prepared = new Map<string, PreparedKernel>();
  private readonly experiences = new Map<string, Experience>();

  constructor(
    readonly object: RunnableCode & Pick<CodeObject, "metadata">,
    private readonly instructionSet: InstructionSet,
    readonly image: Region,
    private readonly thread: ThreadSetup,
  ) {}

  get settings(): Settings {
    return this.thread.settings;
  }

  /** The same code in the same memory, for runs with other settings. It keeps its findings to itself. */
  twin(changes: Partial<Settings> = {}, engine = this.thread.engine): LoadedCode {
    const { memory, settings } = this.thread;
    const thread = { memory, settings: { ...settings, ...changes }, engine };
    return new LoadedCode(this.object, this.instructionSet, this.image, thread);
  }

  /** The addresses of the instructions that have run. */
  get executed(): Set<number> {
    const here = [...this.prepared.values()].flatMap(({ machine }) => machine.sites.addresses);
    return new Set([...here, ...this.executedElsewhere]);
  }

  experienceOf({ name }: Kernel): Experience {
    const experience = this.experiences.get(name) ?? { habits: undefined, pace: new Pace() };
    this.experiences.set(name, experience);
    return experience;
  }

  locatorFor(waveSize: WaveSize): Locator {
    const { object, instructionSet, image, thread } = this;
    return new Locator(object, instructionSet, thread.memory.bytesOf(wholeOf(image)), image.address, waveSize);
  }

  /** An attempt that needs other checks, or a deeper stack, gets a machine of its own, which lasts too. */
  prepare(launch: LaunchView): PreparedKernel {
    const { dispatch, hints } = launch;
    const key = [dispatch.kernel.name, scratchBytesOf(dispatch), ...Object.values(scrutinyOf(dispatch, hints))].join();
    const prepared = this.prepared.get(key) ?? this.prepareAfresh(launch);
    this.prepared.set(key, prepared);
    return prepared;
  }

  /** Its next launch starts cold. */
  forget(prepared: PreparedKernel): void {
    for (const address of prepared.machine.sites.addresses) this.executedElsewhere.add(address);
    for (const [key, one] of this.prepared) if (one === prepared) this.prepared.delete(key);
  }

  private prepareAfresh(launch: LaunchView): PreparedKernel {
    const { memory, settings, engine } = this.thread;
    const { kernel } = launch.dispatch;
    const code: KernelCode = {
      code: this.object,
      kernel,
      target: this.object.target,
      waveSize: kernel.waveSize,
      locator: this.locatorFor(kernel.waveSize),
      rules: settings.checks,
      strict: settings.strict ?? false,
    };
    const machine = new Machine(code, memory, launch);
    const launcher = new Launcher(machine);
    return { machine, launcher, start: engine(machine, launcher, settings) };
  }
}

/** What all code on one thread of a device shares. */
export interface ThreadSetup {
  readonly memory: Memory;
  readonly settings: Settings;
  readonly engine: EngineKind;
}
