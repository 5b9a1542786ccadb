import type { Control } from "../../isa/semantics/operation.js";
import { bytesOf } from "../launch/guest-memory.js";
import type { Machine } from "../machine.js";
import { listLanes } from "../state/lanes.js";
import { STAGING } from "../state/layout.js";
import type { Wave } from "../state/wave.js";

const CHANNELS = 4;

/** Writes an export to the buffer that the launch gave for its target, if any. */
export function exportLanes(
  { dispatch, heap, plan }: Machine,
  wave: Wave,
  { target, values }: Control & { kind: "export" },
): void {
  const name = dispatch.shader?.exports?.get(target);
  if (name === undefined) return;
  const bytes = bytesOf(heap, plan, name);
  const channels = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  const [width, height, depth] = dispatch.groupSize;
  const firstItem = wave.group.number * width * height * depth + wave.index * wave.size;
  for (const lane of listLanes(wave.exec)) {
    for (const [channel, value] of values.entries()) {
      if (value)
        channels[(firstItem + lane) * CHANNELS + channel] = wave.read("vector", STAGING.vector.data + channel, lane);
    }
  }
}
