import { type Occupancy, occupancyOf, resourcesOf } from "../../../isa/occupancy.js";
import type { Target } from "../../../isa/targets.js";
import { groupsAtOnce } from "../../state/clusters.js";
import { type Dispatch, groupCount, ldsBytesOf, volumeOf, wavesPerGroup } from "../../state/dispatch.js";
import type { Parameters } from "./parameters.js";

/** How a dispatch spreads over the device. A *unit* is a compute unit, or a pair of them that shares work-groups. */
export interface DevicePlan {
  readonly units: number;
  /** Those that get a work-group. The groups of a cluster go to one each. */
  readonly busyUnits: number;
  /** Those that are simulated: fewer, for a sample. */
  readonly timedUnits: number;
  /** The compute units in a unit. */
  readonly width: number;
  readonly simdsPerUnit: number;
  readonly groupsPerUnit: number;
  readonly occupancy: Occupancy;
}

export function planDevice(target: Target, dispatch: Dispatch, parameters: Parameters): DevicePlan {
  const { waveSize } = dispatch.kernel;
  const [ldsBytes, waves] = [ldsBytesOf(dispatch), wavesPerGroup(dispatch)];
  const use = { ...resourcesOf(dispatch.kernel, target), ldsBytes, groupSize: waves * waveSize };
  const occupancy = occupancyOf(use, target, waveSize);
  const width = use.cuMode ? 1 : 2;
  const units = Math.ceil(parameters.computeUnits / width);
  const simdsPerUnit = parameters.simds * width;
  const groups = Math.min((occupancy.wavesPerSimd * simdsPerUnit) / waves, (width * target.ldsBytes) / ldsBytes);
  const team = groupsAtOnce(dispatch);
  const sample = dispatch.largeGrid?.sample;
  const inGrid = sample ? volumeOf(dispatch.groups) : groupCount(dispatch);
  const busyUnits = Math.min(Math.max(team, units - (units % team)), inGrid);
  return {
    units,
    busyUnits,
    timedUnits: sample?.units ?? busyUnits,
    width,
    simdsPerUnit,
    groupsPerUnit: Math.max(1, Math.floor(groups)),
    occupancy,
  };
}
