import type { Control } from "../../isa/semantics/operation.js";
import { placeOf } from "../launch/guest-memory.js";
import type { Machine } from "../machine.js";
import type { Region } from "../state/address-space.js";
import { listLanes } from "../state/lanes.js";
import { STAGING } from "../state/layout.js";
import type { Wave } from "../state/wave.js";

const CHANNELS = 4;

type Export = Control & { kind: "export" };

type Visit = (region: Region, host: number, lane: number, channel: number) => void;

/** Visits the words that an export fills, in the buffer that the launch gave for its target, if any. */
export function forEachExported(
  { dispatch, plan }: Machine,
  wave: Wave,
  { target, values }: Export,
  visit: Visit,
): void {
  const name = dispatch.shader?.exports?.get(target);
  if (name === undefined) return;
  const region = plan.regions[placeOf(plan, name).region];
  const [width, height, depth] = dispatch.groupSize;
  const firstItem = wave.group.number * width * height * depth + wave.index * wave.size;
  for (const lane of listLanes(wave.exec)) {
    for (const [channel, value] of values.entries()) {
      const offset = 4 * ((firstItem + lane) * CHANNELS + channel);
      if (value && offset + 4 <= region.size) visit(region, region.host + offset, lane, channel);
    }
  }
}

export function exportLanes(machine: Machine, wave: Wave, control: Export): void {
  forEachExported(machine, wave, control, (_region, host, lane, channel) => {
    machine.heap.words[host >>> 2] = wave.read("vector", STAGING.vector.data + channel, lane);
  });
}
