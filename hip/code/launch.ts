import type { Grid } from "../../api/launch/grid.js";
import type { Footprints } from "../../emulator/device/options.js";
import type { LaunchOutcome } from "../../emulator/device/outcome.js";
import { type Region, wholeOf } from "../../emulator/memory/address-space.js";
import type { Footprint } from "../../emulator/memory/ranges.js";
import type { Cooperation, Dispatch } from "../../emulator/state/dispatch.js";
import { limitReached, Trapped } from "../../isa/errors.js";
import type { Finding } from "../../isa/finding.js";
import type { Origin } from "../context.js";
import type { Block } from "../memory/blocks.js";
import { writeBack } from "../memory/copies.js";
import type { Conflict } from "../races/ledger.js";
import type { Runtime } from "../runtime.js";
import { type Operation, Postponed, type Work } from "../streams/stream.js";
import type { DeviceFunction } from "./module.js";
import { Stall } from "./stall.js";

export interface LaunchConfiguration {
  readonly grid: Grid;
  readonly dynamicLds: number;
  /** The explicit arguments, at their offsets. */
  readonly argumentBytes: Uint8Array;
  readonly cooperation?: Cooperation;
}

function noNamedBuffers(): never {
  throw new Error("a program's launch names no buffer");
}

const endsInSpin = (findings: readonly Finding[]): boolean => findings.some(({ kind }) => kind === "endless-spin");

const blocked = ({ label }: Operation): Error =>
  limitReached(`${label} did not finish, as every wave that is left is blocked`);

/** A kernel with its arguments. */
export class Launch implements Work {
  constructor(
    private readonly runtime: Runtime,
    readonly origin: Origin,
    readonly deviceFunction: DeviceFunction,
    readonly configuration: LaunchConfiguration,
  ) {}

  /** `earlierNumber` is the launch's, if it has been taken back before. */
  async run(operation: Operation, earlierNumber?: number): Promise<void> {
    const { runtime } = this;
    const { device, session, ledger, signal } = runtime;
    const { module, kernel } = this.deviceFunction;
    if (runtime.lastingError || signal.aborted || module.block.freedBy) return;
    const number = earlierNumber ?? ++session.launches;
    operation.label = `launch ${number} of ${kernel.plainName}`;
    let conflicts: Conflict[] = [];
    const outcome = await device.prepare(module.code, this.dispatch, noNamedBuffers).run({
      maxInstructions: session.options.maxInstructions,
      signal,
      fetch: (region) => this.fetch(region),
      takesBack: ({ findings }) => endsInSpin(findings),
      review: (footprints) => {
        const byBlock = this.byBlock(footprints);
        this.followFlags(operation, byBlock);
        conflicts = ledger.conflictsOf(operation, byBlock);
        // A further run finds the instruction, which is worth it once for each pair of calls.
        const news = conflicts.filter(({ earlier }) => runtime.isFirstRace(kernel, this.origin, earlier.origin));
        return news.map(({ block, offset, use, verdict }) => ({ region: block.region.index, offset, use, verdict }));
      },
      beforeCommit: session.options.recorder?.watch({ runtime, module, number, dispatch: this.dispatch }),
    });
    session.noteWork(outcome.stats);
    if (endsInSpin(outcome.findings) && !signal.aborted) this.postpone(operation, number, outcome, conflicts);
    await this.report(operation, number, outcome, conflicts);
    if (signal.aborted) return;
    const footprints = this.byBlock(outcome.footprints ?? new Map());
    for (const [block, footprint] of footprints) writeBack(runtime, block, footprint);
    ledger.record(operation, footprints);
    if (outcome.error instanceof Trapped) return this.noteTrap(operation, outcome.error);
    if (outcome.error) throw outcome.error;
    if (!outcome.finished) throw blocked(operation);
  }

  /** A launch that polls a flag comes after those that have raised it. */
  private followFlags(operation: Operation, footprints: ReadonlyMap<Block, Footprint>): void {
    const { queue, ledger } = this.runtime;
    for (const [block, { polls }] of footprints)
      if (polls?.length) queue.orderAfter(operation, ledger.writersOf(block, polls, ["signals", "atomics"]));
  }

  private postpone(operation: Operation, number: number, outcome: LaunchOutcome, conflicts: Conflict[]): never {
    const stall = new Stall(this.runtime, this.byBlock(outcome.footprints ?? new Map()), {
      retry: { origin: this.origin, run: () => this.run(operation, number) },
      giveUp: async () => {
        await this.report(operation, number, outcome, conflicts);
        throw blocked(operation);
      },
    });
    throw new Postponed(stall);
  }

  /** The program goes on, to handle the error. But a trap that gave no finding ends the run, which would else seem to pass. */
  private noteTrap({ label }: Operation, trap: Trapped): void {
    const { options, notes } = this.runtime.session;
    if (!options.settings.checks.has("trap") || !options.wantsKernel(this.deviceFunction.kernel.name)) throw trap;
    this.runtime.lastingError = "launchFailure";
    notes.add(`${label} trapped, so its process ran no later kernel, and got hipErrorLaunchFailure from each wait`);
  }

  private get dispatch(): Dispatch {
    const { grid, dynamicLds, argumentBytes, cooperation } = this.configuration;
    return {
      kernel: this.deviceFunction.kernel,
      ...grid,
      dynamicLds,
      cooperation,
      dynamicStack: this.runtime.stackBytes,
      argumentBytes: () => argumentBytes,
      keepsFootprints: true,
    };
  }

  private fetch(region: Region): void {
    const { blocks, device, process } = this.runtime;
    process.read(blocks.ofRegion(region)?.hostAddress as number, device.memory.bytesOf(wholeOf(region)));
  }

  private byBlock(footprints: Footprints): Map<Block, Footprint> {
    const byBlock = new Map<Block, Footprint>();
    for (const [region, footprint] of footprints) {
      const block = this.runtime.blocks.ofRegion(region);
      if (block) byBlock.set(block, footprint);
    }
    return byBlock;
  }

  private async report(
    operation: Operation,
    number: number,
    { findings, printed = [], notes = [] }: LaunchOutcome,
    conflicts: readonly Conflict[],
  ): Promise<void> {
    const { session, reporter } = this.runtime;
    const { module, kernel } = this.deviceFunction;
    this.runtime.console.hold(operation, printed);
    for (const note of notes) session.notes.add(note);
    if (!session.options.wantsKernel(kernel.name)) return;
    const launch = { kernel: kernel.name, number, origin: this.origin };
    for (const finding of findings) {
      const ends = conflicts.filter(({ verdict }) => verdict.message === finding.message).map(({ earlier }) => earlier);
      await reporter.ofKernel(finding, module.object.name, launch, operation.context, ends);
    }
  }
}
