import type { Control } from "../../isa/semantics/operation.js";
import type { Region } from "../memory/address-space.js";
import { listLanes } from "../state/lanes.js";
import type { Wave } from "../state/wave.js";
import type { LaunchParameters } from "./launch-parameters.js";

const CHANNELS = 4;

export type Export = Control & { kind: "export" };

type Visit = (region: Region, offset: number, lane: number, channel: number) => void;

/** Visits the words that an export fills, in the buffer that the launch gave for its target, if any. */
export function forEachExported(
  { dispatch, extentOf }: LaunchParameters,
  wave: Wave,
  { target, values }: Export,
  visit: Visit,
): void {
  const name = dispatch.shader?.exports?.get(target);
  if (name === undefined) return;
  const { region } = extentOf(name);
  const [width, height, depth] = dispatch.groupSize;
  const firstItem = wave.group.number * width * height * depth + wave.index * wave.size;
  for (const lane of listLanes(wave.exec)) {
    for (const [channel, value] of values.entries()) {
      const offset = 4 * ((firstItem + lane) * CHANNELS + channel);
      if (value && offset + 4 <= region.size) visit(region, offset, lane, channel);
    }
  }
}
