import type { LaunchView } from "../checks/view.js";
import type { Launcher } from "../engines/groups/launcher.js";
import type { EngineKind, EngineRunner } from "../engines/index.js";
import type { Machine } from "../engines/machine.js";
import type { GroupQueue } from "../engines/runner.js";
import type { Memory } from "../memory/memory.js";
import type { LoadedCode, PreparedKernel, ThreadSetup } from "./loaded-code.js";
import type { Settings } from "./options.js";
import type { Share } from "./outcome.js";

/** So many of the latest kernels keep a slot, which saves clearing one for their next launch. */
const KERNELS_WITH_SLOTS = 8;
/** A test suite launches thousands of kernels. Those before the latest are forgotten once they have so many sites together. */
const MOST_SITES_KEPT = 40_000;
/** What a machine with no site takes, in sites. */
const MACHINE_WEIGHT = 100;

const weightOf = ({ machine }: PreparedKernel): number => MACHINE_WEIGHT + machine.sites.count;

/** A thread's part in one attempt. */
export interface Shift {
  readonly machine: Machine;
  readonly runner: EngineRunner;
  end(isFinished: boolean): Share;
}

/** One thread of a device. */
export class Core implements ThreadSetup {
  /** The latest comes last. */
  private readonly holdersOfSlots = new Set<Launcher>();
  private readonly kept = new Map<PreparedKernel, LoadedCode>();

  constructor(
    readonly memory: Memory,
    readonly settings: Settings,
    readonly engine: EngineKind,
  ) {}

  begin(code: LoadedCode, launch: LaunchView, nextGroup: GroupQueue): Shift {
    const prepared = code.prepare(launch);
    const { machine, launcher, start } = prepared;
    if (!this.kept.delete(prepared)) this.forgetOldest();
    this.kept.set(prepared, code);
    this.holdersOfSlots.delete(launcher);
    this.freeSlots(KERNELS_WITH_SLOTS - 1);
    this.holdersOfSlots.add(launcher);
    machine.startLaunch(launch);
    launcher.startLaunch();
    const runner = start(nextGroup);
    const end = (isFinished: boolean): Share => {
      launcher.slots.keep(isFinished ? 1 : 0);
      const { instructions, waves } = runner;
      return { findings: machine.findings.logged, newlyContested: launch.newlyContested, instructions, waves };
    };
    return { machine, runner, end };
  }

  /** Between attempts: frees the slots of all but so many kernels. */
  freeSlots(kernelsKept: number): void {
    for (const launcher of this.holdersOfSlots) {
      if (this.holdersOfSlots.size <= kernelsKept) return;
      launcher.slots.keep(0);
      this.holdersOfSlots.delete(launcher);
    }
  }

  private forgetOldest(): void {
    let weight = [...this.kept.keys()].reduce((sum, prepared) => sum + weightOf(prepared), 0);
    for (const [prepared, code] of this.kept) {
      if (weight <= MOST_SITES_KEPT || this.holdersOfSlots.has(prepared.launcher)) return;
      weight -= weightOf(prepared);
      code.forget(prepared);
      this.kept.delete(prepared);
    }
  }
}
