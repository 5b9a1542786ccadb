import type { KernelCode } from "../code/kernel-code.js";
import type { LaunchParameters } from "../code/launch-parameters.js";
import type { Paths } from "../code/paths.js";
import type { Sites } from "../code/sites.js";
import type { Region } from "../memory/address-space.js";
import type { Allocator } from "../memory/allocator.js";
import type { RegionTable } from "../memory/region-table.js";
import type { Shadows } from "../memory/shadows.js";
import type { TouchMaps } from "../memory/touch-map.js";
import type { Services } from "../services/services.js";
import type { Dispatch } from "../state/dispatch.js";
import type { Heap } from "../state/heap.js";
import type { SlotPlan } from "../state/slot-plan.js";
import type { Origins } from "../unset/origins.js";
import type { Callbacks } from "../wasm/callbacks.js";
import { type Contests, hasContests, IN_LDS, isContestedArea } from "./contests.js";
import type { FindingLog } from "./finding-log.js";
import type { Hints } from "./hints.js";

// What checks can see. None of it reaches an engine, a thread or the device.

/** What sets apart the attempts at a kernel that need other checks, and so other sites and translations. */
export interface Scrutiny {
  /** See `Hints`. */
  readonly tracesValues: boolean;
  readonly logsLds: boolean;
  /** Whether an earlier attempt found memory contested. */
  readonly judgesRaces: boolean;
  /** Whether some of that is LDS. */
  readonly judgesLds: boolean;
  /** Whether only some work-groups run. */
  readonly isPartial: boolean;
  readonly keepsFootprints: boolean;
}

export const scrutinyOf = (
  { onlyGroups, keepsFootprints = false }: Dispatch,
  { tracesValues, logsLds, contested }: Hints,
): Scrutiny => ({
  tracesValues,
  logsLds,
  judgesRaces: hasContests(contested),
  judgesLds: isContestedArea(contested, IN_LDS),
  isPartial: onlyGroups !== undefined,
  keepsFootprints,
});

/** One attempt at a launch, on one thread. */
export interface LaunchView extends LaunchParameters {
  readonly hints: Hints;
  /** The main thread is 0, and starts before the others. */
  readonly thread: number;
  /** How many may take part. */
  readonly threads: number;
  /** What this thread finds contested, beyond what is in the hints. */
  readonly newlyContested: Contests;
  /** On the main thread: see `Controls`. */
  readonly fetch?: (region: Region) => void;
  /** On the main thread too. */
  readonly services?: Services;
}

/** A check serves every launch of one kernel. `launch` and `findings` are those of the present attempt. */
export interface View extends KernelCode, Scrutiny {
  readonly slotPlan: SlotPlan;
  readonly paths: Paths;
  /** Present if `tracesValues` is set and unset bits are followed. */
  readonly origins: Origins | undefined;
  readonly launch: LaunchView;
  readonly findings: FindingLog;
}

/** For the few checks that keep records beside memory, or generate code. */
export interface MemoryView extends View {
  readonly heap: Heap;
  readonly allocator: Allocator;
  readonly shadows: Shadows;
  readonly touchMaps: TouchMaps;
  readonly regions: RegionTable;
  readonly sites: Sites;
  readonly callbacks: Callbacks;
}
