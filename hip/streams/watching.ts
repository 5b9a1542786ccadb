import { setTimeout as sleep } from "node:timers/promises";
import type { Block } from "../memory/blocks.js";
import type { Runtime } from "../runtime.js";

// Nothing tells when the host writes its memory, so what waits for that looks again and again.

const LONGEST_PAUSE_MILLISECONDS = 16;

/** The true bytes of a block, wherever they are. For work that has the device. */
export function bytesIn({ device, memory }: Runtime, block: Block, offset: number, size: number): Uint8Array {
  const { region, hostAddress } = block;
  return hostAddress === undefined
    ? device.memory.bytesOf({ region, offset, size })
    : memory.bytes(hostAddress + offset, size);
}

/** Gives the first answer of `look`, and throws if the run ends before. */
export async function watch<Answer>({ signal }: Runtime, look: () => Promise<Answer | undefined>): Promise<Answer> {
  for (let pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLISECONDS)) {
    const answer = await look();
    if (answer !== undefined) return answer;
    await sleep(pause, undefined, { signal });
  }
}
