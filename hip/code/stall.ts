import { type Footprint, stretchesOf } from "../../emulator/memory/ranges.js";
import { unsupported } from "../../isa/errors.js";
import type { Origin } from "../context.js";
import type { Block } from "../memory/blocks.js";
import type { Runtime } from "../runtime.js";
import { type Operation, Postponed, type Work } from "../streams/stream.js";
import { bytesIn, watch } from "../streams/watching.js";

// On a card a kernel may spin until the host or another stream sets a flag. Here one launch runs at a time, so a launch
// that would spin for ever is taken back, and runs again from its start once a word that it polled has changed.

/** About five seconds in which the device is idle. */
const MOST_LOOKS = 300;
const NO_TURNS =
  "A kernel may wait for the host or for another stream, but cannot take turns with them: they see its writes only once it ends";

/** Bytes that the kernel polled, as it found them. */
interface Polled {
  readonly block: Block;
  readonly offset: number;
  readonly bytes: Uint8Array;
}

export interface StallEndings {
  readonly retry: Work;
  /** Reports the spin as a deadlock. */
  giveUp(): Promise<void>;
}

export class Stall implements Work {
  readonly dependsOnHost = true;
  readonly origin: Origin;
  private readonly polled: Polled[] = [];
  private looks = 0;

  /** For work that has the device, just after the launch was taken back. */
  constructor(
    private readonly runtime: Runtime,
    footprints: ReadonlyMap<Block, Footprint>,
    private readonly endings: StallEndings,
  ) {
    this.origin = endings.retry.origin;
    for (const [block, { polls = [], atomics = [] }] of footprints) {
      for (const [offset, end] of [...stretchesOf(polls), ...stretchesOf(atomics)]) {
        const bytes = runtime.device.memory.bytesOf({ region: block.region, offset, size: end - offset }).slice();
        this.polled.push({ block, offset, bytes });
      }
    }
  }

  async run(operation: Operation): Promise<void> {
    const { queue, ledger, session, signal } = this.runtime;
    const spins = `${operation.label} spins on a flag`;
    // The run must not pass if the program ends first.
    const abandon = (): void => session.options.onFailure(unsupported(`${spins}, and the program has ended before it`));
    signal.addEventListener("abort", abandon);
    const ending = await watch(this.runtime, () => this.look(operation));
    signal.removeEventListener("abort", abandon);

    if (ending === "unknown") throw unsupported(`${spins} that nothing has changed. ${NO_TURNS}`);
    if (ending === "deadlock") return this.endings.giveUp();
    for (const { block, offset, bytes } of this.polled)
      queue.orderAfter(operation, ledger.writersOf(block, [offset, offset + bytes.length]));
    throw new Postponed(this.endings.retry);
  }

  private async look(operation: Operation): Promise<"changed" | "deadlock" | "unknown" | undefined> {
    const { queue, process } = this.runtime;
    // The first look comes in the midst of the queue's own steps.
    const holdsUpAll = this.looks++ > 0 && queue.holdsUpAll(operation);
    const isCertain = holdsUpAll && process.threadCount === 1;
    if (await queue.alone(() => this.polled.some(this.hasChanged))) return "changed";
    if (isCertain) return "deadlock";
    if (this.looks < MOST_LOOKS) return undefined;
    // Other threads have had their time, but one that can write the flag itself leaves too much doubt.
    return holdsUpAll && this.polled.every(({ block }) => block.hostAddress === undefined) ? "deadlock" : "unknown";
  }

  private readonly hasChanged = ({ block, offset, bytes }: Polled): boolean =>
    block.freedBy !== undefined || Buffer.compare(bytes, bytesIn(this.runtime, block, offset, bytes.length)) !== 0;
}
