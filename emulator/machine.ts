import type { CodeObject } from "../isa/code-object/types.js";
import type { InstructionSet } from "../isa/encoding/instruction-set.js";
import type { Rule } from "../isa/finding.js";
import type { Target, WaveSize } from "../isa/targets.js";
import { type Check, type Hooks, hooksOf } from "./checks/check.js";
import { createChecks } from "./checks/index.js";
import { FindingLog } from "./finding-log.js";
import type { ContestedBlocks, Hints } from "./hints.js";
import type { Dispatch } from "./job.js";
import { followsUnsetBits, type MemoryPlan, planSlot, type SlotPlan } from "./launch/memory-plan.js";
import { RegionShadows } from "./launch/region-shadows.js";
import { Paths } from "./path/paths.js";
import { Locator } from "./program/locator.js";
import { Program } from "./program/program.js";
import type { Heap } from "./state/heap.js";
import { Origins } from "./unset/origins.js";

/** What running needs of a code object once it is in the heap. */
export type RunnableCode = Pick<
  CodeObject,
  "name" | "target" | "targetId" | "abi" | "segments" | "functionAt" | "sourceAt"
>;

export interface MachineSetup {
  readonly code: RunnableCode;
  readonly instructionSet: InstructionSet;
  readonly heap: Heap;
  readonly plan: MemoryPlan;
  readonly dispatch: Dispatch;
  readonly dispatchIndex: number;
  readonly rules: ReadonlySet<Rule>;
  readonly strict: boolean;
  readonly hints: Hints;
  readonly thread: number;
}

/** All that one thread needs to run one dispatch, whatever the engine. */
export class Machine {
  readonly code: RunnableCode;
  readonly target: Target;
  readonly waveSize: WaveSize;
  readonly heap: Heap;
  readonly plan: MemoryPlan;
  readonly slotPlan: SlotPlan;
  /** The heap address of this thread's room for temporary values. */
  readonly workArea: number;
  readonly dispatch: Dispatch;
  readonly dispatchIndex: number;
  readonly rules: ReadonlySet<Rule>;
  readonly strict: boolean;
  readonly hints: Hints;
  /** Whether unset bits are followed. */
  readonly tracksUnset: boolean;
  /** Whether operations in flight are recorded. */
  readonly tracksCounters: boolean;
  /** Present while `hints.tracesValues` is set. */
  readonly origins: Origins | undefined;
  /** The blocks that this attempt found contested, beyond those in its hints. */
  readonly newlyContested: ContestedBlocks = { lds: new Set(), global: new Set() };
  readonly locator: Locator;
  readonly findings: FindingLog;
  readonly shadows: RegionShadows;
  readonly program: Program;
  readonly paths: Paths;
  checks: Hooks;
  private readonly observers: Check[];

  constructor(setup: MachineSetup) {
    const { code, instructionSet, heap, plan, dispatch, dispatchIndex, rules, strict, hints, thread } = setup;
    this.code = code;
    this.target = code.target;
    this.waveSize = dispatch.kernel.waveSize;
    this.heap = heap;
    this.plan = plan;
    this.slotPlan = planSlot(dispatch);
    this.workArea = plan.firstThread + thread * plan.threadBytes;
    this.dispatch = dispatch;
    this.dispatchIndex = dispatchIndex;
    this.rules = rules;
    this.strict = strict;
    this.hints = hints;
    this.tracksUnset = followsUnsetBits(rules);
    this.tracksCounters = rules.size > 0 || dispatch.onlyGroups !== undefined;
    this.origins = this.tracksUnset && hints.tracesValues ? new Origins() : undefined;

    const [{ host, size }] = plan.regions;
    this.locator = new Locator(code, instructionSet, heap.bytes.subarray(host, host + size), this.waveSize);
    this.findings = new FindingLog(rules, strict, this.locator, dispatchIndex);
    this.shadows = new RegionShadows(heap, plan);
    this.program = new Program(this);
    this.paths = new Paths(this);
    this.observers = createChecks(this);
    this.checks = hooksOf(this.observers);
  }

  /** Adds an observer that sees each event after the checks. It must come before the first instruction runs. */
  observe(observer: Check): void {
    this.observers.push(observer);
    this.checks = hooksOf(this.observers);
  }

  checksAny(...rules: Rule[]): boolean {
    return rules.some((rule) => this.rules.has(rule));
  }
}
