import type { Kernel } from "../../isa/code-object/types.js";
import type { Rule } from "../../isa/finding.js";
import type { Target, WaveSize } from "../../isa/targets.js";
import type { Check } from "../checks/check.js";
import { FindingLog } from "../checks/finding-log.js";
import { type AllStandIns, type Hooks, hooksOf, standInsOf } from "../checks/hooks.js";
import { createChecks } from "../checks/index.js";
import { type LaunchView, type MemoryView, scrutinyOf } from "../checks/view.js";
import { Computation } from "../code/computation.js";
import { followsUnsetBits, type KernelCode } from "../code/kernel-code.js";
import type { Locator, RunnableCode } from "../code/locator.js";
import { Paths } from "../code/paths.js";
import type { Site } from "../code/site.js";
import { Sites } from "../code/sites.js";
import type { Allocator } from "../memory/allocator.js";
import type { Memory } from "../memory/memory.js";
import type { RegionTable } from "../memory/region-table.js";
import type { Shadows } from "../memory/shadows.js";
import type { TouchMaps } from "../memory/touch-map.js";
import { scratchBytesOf } from "../state/dispatch.js";
import type { Heap } from "../state/heap.js";
import { planSlot, type SlotPlan } from "../state/slot-plan.js";
import { Origins } from "../unset/origins.js";
import { Callbacks } from "../wasm/callbacks.js";
import { MatrixUnit } from "./matrix/index.js";
import { WaveSync } from "./wave-sync.js";

/** What generated code may depend on, since it serves every launch. */
export type LastingMachine = Omit<Machine, "launch" | "findings">;

/** All that an engine needs to run one kernel on one thread. It lasts from launch to launch. */
export class Machine implements MemoryView {
  readonly code: RunnableCode;
  readonly kernel: Kernel;
  readonly target: Target;
  readonly waveSize: WaveSize;
  readonly locator: Locator;
  readonly rules: ReadonlySet<Rule>;
  readonly strict: boolean;
  readonly tracesValues: boolean;
  readonly logsLds: boolean;
  readonly judgesRaces: boolean;
  readonly judgesLds: boolean;
  readonly isPartial: boolean;
  readonly keepsFootprints: boolean;
  readonly heap: Heap;
  readonly allocator: Allocator;
  readonly shadows: Shadows;
  readonly touchMaps: TouchMaps;
  readonly regions: RegionTable;
  readonly callbacks = new Callbacks();
  readonly matrixUnit: MatrixUnit = new MatrixUnit(this);
  readonly slotPlan: SlotPlan;
  /** Whether unset bits are followed. */
  readonly tracksUnset: boolean;
  /** Whether operations in flight are recorded. */
  readonly tracksCounters: boolean;
  readonly origins: Origins | undefined;
  readonly sites: Sites;
  readonly paths: Paths;
  findings: FindingLog;
  waveSync: WaveSync;
  checks: Hooks;
  standIns: AllStandIns;
  private observers: readonly Check[];

  /** Later launches must have the same `Scrutiny` and the same bytes of scratch as the first. */
  constructor(
    code: KernelCode,
    readonly memory: Memory,
    public launch: LaunchView,
  ) {
    const scrutiny = scrutinyOf(launch.dispatch, launch.hints);
    this.code = code.code;
    this.kernel = code.kernel;
    this.target = code.target;
    this.waveSize = code.waveSize;
    this.locator = code.locator;
    this.rules = code.rules;
    this.strict = code.strict;
    this.tracesValues = scrutiny.tracesValues;
    this.logsLds = scrutiny.logsLds;
    this.judgesRaces = scrutiny.judgesRaces;
    this.judgesLds = scrutiny.judgesLds;
    this.isPartial = scrutiny.isPartial;
    this.keepsFootprints = scrutiny.keepsFootprints;
    this.heap = memory.heap;
    this.allocator = memory.allocator;
    this.touchMaps = memory.touchMaps;
    this.shadows = memory.shadows;
    this.regions = memory.regions;
    this.slotPlan = planSlot(code.target, code.waveSize, scratchBytesOf(launch.dispatch), this.logsLds);
    this.tracksUnset = followsUnsetBits(code);
    this.tracksCounters = code.rules.size > 0 || scrutiny.isPartial;
    this.origins = this.tracksUnset && scrutiny.tracesValues ? new Origins() : undefined;
    this.sites = new Sites(code, (site) => this.showSite(site));
    this.paths = new Paths(code);
    this.findings = new FindingLog(code);
    this.waveSync = new WaveSync(this);
    this.observers = createChecks(this);
    this.checks = hooksOf(this.observers);
    this.standIns = standInsOf(this.observers);
  }

  startLaunch(launch: LaunchView): void {
    this.launch = launch;
    this.findings = new FindingLog(this);
    this.waveSync = new WaveSync(this);
    for (const check of this.checks.startLaunch) check.startLaunch();
  }

  /** Adds an observer that sees each event after the checks, and gives the way to remove it. It must come between launches. */
  observe(observer: Check): () => void {
    this.setObservers([...this.observers, observer]);
    return () => this.setObservers(this.observers.filter((other) => other !== observer));
  }

  showSite(site: Site): void {
    site.watchers = this.checks.watches.filter((check) => check.watches(site));
    site.quickTests = this.checks.quickTestsOf.flatMap((check) => check.quickTestsOf(site));
    const notes = this.checks.notesOf.flatMap((check) => check.notesOf(site));
    site.notes = notes.length > 0 ? new Computation(notes, this.waveSize) : undefined;
  }

  private setObservers(observers: readonly Check[]): void {
    this.observers = observers;
    this.checks = hooksOf(observers);
    this.standIns = standInsOf(observers);
  }
}
