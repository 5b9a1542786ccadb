import { limitReached } from "../../../isa/errors.js";
import { groupCount } from "../../state/dispatch.js";
import type { Heap } from "../../state/heap.js";
import { DeviceWord } from "../../state/heap-map.js";
import type { LaunchView } from "../view.js";
import { EPOCH, EPOCHS } from "./tag-rules.js";

// Each attempt takes the next range of epochs, so the tags of earlier ones need no clearing. When none are left, a new
// generation starts, and a region's tags are cleared when it is next used.

/** Enough for all but the groups that pass global data through hundreds of barriers. */
const USUAL_EPOCHS_PER_GROUP = 256;
/** Epoch 0 is no access, and the first of a range is the launch's own. */
const EPOCHS_FOR_GROUPS = EPOCHS - 2;

const mostEpochsPerGroup = ({ dispatch }: LaunchView): number => Math.floor(EPOCHS_FOR_GROUPS / groupCount(dispatch));

export function epochsPerGroup(launch: LaunchView): number {
  const most = mostEpochsPerGroup(launch);
  if (most === 0) throw limitReached(`races can be checked in at most ${EPOCHS_FOR_GROUPS} work-groups`);
  return launch.hints.takesAllEpochs ? most : Math.min(most, USUAL_EPOCHS_PER_GROUP);
}

/** Once for each attempt, before any thread runs a group. */
export function takeEpochs({ words }: Heap, launch: LaunchView): void {
  const epochs = 1 + groupCount(launch.dispatch) * epochsPerGroup(launch);
  if (words[DeviceWord.epochsUsed] + epochs >= EPOCHS) {
    words[DeviceWord.epochsUsed] = 0;
    words[DeviceWord.tagGeneration]++;
  }
  words[DeviceWord.launchTag] = (1 + words[DeviceWord.epochsUsed]) * EPOCH;
  words[DeviceWord.epochsUsed] += epochs;
}

/** Whether a wave has used up its group's epochs, and could have had more. */
export function lacksEpochs(tagsUsed: number, launch: LaunchView): boolean {
  const used = 1 + tagsUsed / EPOCH;
  return used >= epochsPerGroup(launch) && epochsPerGroup(launch) < mostEpochsPerGroup(launch);
}
