import type { Control } from "../../isa/semantics/operation.js";
import type { Machine } from "../machine.js";
import type { Region } from "../state/address-space.js";
import { listLanes } from "../state/lanes.js";
import { STAGING } from "../state/layout.js";
import type { Wave } from "../state/wave.js";

const CHANNELS = 4;

type Export = Control & { kind: "export" };

interface ExportPlace {
  readonly lane: number;
  readonly channel: number;
  readonly region: Region;
  readonly host: number;
}

/** The words that an export fills, in the buffer that the launch gave for its target, if any. */
export function exportPlaces({ dispatch, plan }: Machine, wave: Wave, { target, values }: Export): ExportPlace[] {
  const name = dispatch.shader?.exports?.get(target);
  const region = plan.regions.find((one) => one.name === name);
  if (!region) return [];
  const [width, height, depth] = dispatch.groupSize;
  const firstItem = wave.group.number * width * height * depth + wave.index * wave.size;
  const channels = [...values.keys()].filter((channel) => values[channel]);
  return listLanes(wave.exec)
    .flatMap((lane) =>
      channels.map((channel) => {
        return { lane, channel, region, host: region.host + 4 * ((firstItem + lane) * CHANNELS + channel) };
      }),
    )
    .filter(({ host }) => host + 4 <= region.host + region.size);
}

export function exportLanes(machine: Machine, wave: Wave, control: Export): void {
  for (const { lane, channel, host } of exportPlaces(machine, wave, control)) {
    machine.heap.words[host >>> 2] = wave.read("vector", STAGING.vector.data + channel, lane);
  }
}
