import { DEFAULT_DYNAMIC_STACK } from "../api/launch/plan.js";
import { Device } from "../emulator/device/device.js";
import type { Kernel } from "../isa/code-object/types.js";
import { Registry } from "./code/registry.js";
import { DeviceConsole } from "./console.js";
import type { Context, Origin } from "./context.js";
import { HostGone, type HostProcess } from "./host.js";
import { HostMemory } from "./host-memory.js";
import { Blocks } from "./memory/blocks.js";
import { Guard } from "./races/guard.js";
import { Ledger } from "./races/ledger.js";
import { Reporter } from "./reporter.js";
import type { Session } from "./session.js";
import { fail, type StatusName } from "./status.js";
import { Helpers } from "./streams/helpers.js";
import { Queue } from "./streams/queue.js";
import type { Operation } from "./streams/stream.js";

/** HIP's runtime for one process, which has a device to itself. */
export class Runtime {
  readonly device: Device;
  readonly memory: HostMemory;
  readonly blocks = new Blocks(this);
  readonly registry = new Registry(this);
  readonly ledger = new Ledger(this);
  readonly guard = new Guard(this);
  readonly reporter = new Reporter(this);
  readonly console = new DeviceConsole(this);
  readonly helpers = new Helpers();
  readonly queue = new Queue({
    onAwaited: () => this.ledger.dropAwaited(),
    onFailure: (error) => this.fail(error),
  });
  /** After a trap no kernel runs, and every wait gives this. */
  lastingError: StatusName | undefined;
  /** For each lane, in kernels that have a dynamic stack. */
  stackBytes = DEFAULT_DYNAMIC_STACK;
  private readonly ending = new AbortController();
  private readonly parts = new Map<new (runtime: Runtime) => unknown, unknown>();
  private readonly racesSeen = new Set<string>();

  constructor(
    readonly session: Session,
    readonly process: HostProcess,
  ) {
    this.device = new Device(session.options.settings, session.options.engine);
    this.memory = new HostMemory(process);
  }

  /** Aborted once the process has gone, or the run is to end. */
  get signal(): AbortSignal {
    return this.ending.signal;
  }

  /** The state of a family of calls, which is made when they first ask for it. */
  part<Part>(kind: new (runtime: Runtime) => Part): Part {
    if (!this.parts.has(kind)) this.parts.set(kind, new kind(this));
    return this.parts.get(kind) as Part;
  }

  /** For a call that waits, and tells of an earlier failure. */
  async wait(context: Context, operations: readonly Operation[]): Promise<void> {
    await this.queue.wait(context, operations);
    if (this.lastingError) fail(this.lastingError);
  }

  /** The same for a call that only asks. */
  query(operations: readonly Operation[]): void {
    this.queue.query(operations);
    if (this.lastingError) fail(this.lastingError);
  }

  isFirstRace(kernel: Kernel, own: Origin, other: Origin): boolean {
    const { size } = this.racesSeen;
    return this.racesSeen.add([kernel.name, own.caller, other.caller].join()).size > size;
  }

  /** Ends the run, unless this is only the effect of the process's own end. */
  fail(error: unknown): void {
    if (!this.signal.aborted && !(error instanceof HostGone)) this.session.options.onFailure(error);
  }

  /** Ends the present launch, with what it has found so far. */
  abort(): void {
    this.ending.abort();
  }

  async close(): Promise<void> {
    this.abort();
    await this.queue.close();
    this.console.close();
    this.device.close();
  }
}
