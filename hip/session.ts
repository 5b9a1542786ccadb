import type { Settings } from "../emulator/device/options.js";
import { addStatistics, NO_WORK, type Statistics } from "../emulator/device/outcome.js";
import type { EngineKind } from "../emulator/engines/index.js";
import type { Printed } from "../emulator/services/printout.js";
import { parseTargetId, type TargetId } from "../isa/containers/target-match.js";
import { type Target, targetNamed } from "../isa/targets.js";
import { FindingList } from "./findings.js";
import type { Recorder } from "./record/recorder.js";

export interface SessionOptions {
  /** The processor that the program finds, with or without features. */
  readonly target: string;
  readonly settings: Settings;
  readonly engine: EngineKind;
  /** For each launch. */
  readonly maxInstructions: number;
  /** Whether the findings of a kernel are wanted, by its mangled name. */
  wantsKernel(name: string): boolean;
  readonly recorder?: Recorder;
  /** Hears why the run cannot go on. */
  onFailure(error: unknown): void;
}

/** What the processes of one run share. */
export class Session {
  readonly target: Target;
  readonly targetId: TargetId;
  readonly findings = new FindingList();
  /** What the user should know, though it is no fault. */
  readonly notes = new Set<string>();
  /** What kernels printed, and their process did not wait for. */
  readonly unprinted: Printed[] = [];
  stats: Statistics = NO_WORK;
  launches = 0;

  constructor(readonly options: SessionOptions) {
    const { processor, features } = parseTargetId(options.target);
    this.target = targetNamed(processor);
    // Cards are shipped so.
    const usual: [string, string][] = this.target.hasXnack ? [["xnack", "-"]] : [];
    this.targetId = { processor, features: new Map([...usual, ...features]) };
  }

  /** As in "gfx90a:xnack-". */
  get targetName(): string {
    const { processor, features } = this.targetId;
    return [processor, ...[...features].sort().map((feature) => feature.join(""))].join(":");
  }

  noteWork(stats: Statistics): void {
    this.stats = addStatistics(this.stats, stats);
  }
}
