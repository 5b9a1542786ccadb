import type { Printed } from "../emulator/services/printout.js";
import type { HostThread } from "./host.js";
import type { Runtime } from "./runtime.js";
import type { Operation } from "./streams/stream.js";

const DESCRIPTORS = { stdout: 1, stderr: 2 } as const;

interface Held extends Printed {
  readonly operation: Operation;
}

/** Holds what kernels print until the program has waited for them, and then writes it to the program's own streams. */
export class DeviceConsole {
  private readonly held = new Set<Held>();
  private printing: Promise<void> = Promise.resolve();

  constructor(private readonly runtime: Runtime) {}

  get holdsAny(): boolean {
    return this.held.size > 0;
  }

  hold(operation: Operation, printed: readonly Printed[]): void {
    for (const stretch of printed) this.held.add({ ...stretch, operation });
  }

  /** Threads take turns, so that none goes on while another still prints what it has waited for. */
  printAwaited(thread: HostThread): Promise<void> {
    const turn = (): Promise<void> => this.printThrough(thread);
    this.printing = this.printing.then(turn, turn);
    return this.printing;
  }

  /** The process has gone, and what it never waited for must not be lost. */
  close(): void {
    for (const stretch of this.held) this.runtime.session.unprinted.push(stretch);
    this.held.clear();
  }

  private async printThrough(thread: HostThread): Promise<void> {
    for (const stretch of this.held) {
      const { operation, stream, bytes } = stretch;
      if (!operation.isAwaited) continue;
      await this.runtime.memory.lend(thread, bytes, async (address) => {
        await thread.call("print", DESCRIPTORS[stream], address, bytes.length);
        this.held.delete(stretch);
      });
    }
  }
}
