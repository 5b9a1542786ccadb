import type { Wait } from "../../isa/counters/index.js";
import type { Control } from "../../isa/semantics/operation.js";
import type { LaneAccesses } from "../interpreter/lane-accesses.js";
import type { PathStep } from "../path/paths.js";
import type { Site } from "../program/site.js";
import type { AccessStep } from "../program/steps.js";
import type { Group } from "../state/group.js";
import type { Wave } from "../state/wave.js";

/**
 * A check observes the events that it has methods for, and reports to `machine.findings`.
 *
 * Translated code calls no check. It makes quick tests, and leaves the instruction to the interpreter if one fails.
 * So `access` and `control` are sure to see only what looks wrong, and whatever a check asks for through `watches`,
 * `Wave.isWatched`, or the limits in `Field`. Unless the race detector is on, barriers that translated code takes a whole
 * group through raise no event. Nor, in a first attempt, does a later group that it runs from start to end, which makes
 * no call and no store to scratch. The other events always arrive.
 */
export interface Check {
  startGroup?(group: Group): void;
  /** Asked once for each site: whether the interpreter must run it. */
  watches?(site: Site): boolean;
  /** Before a watched site, and before every instruction of a watched wave. */
  instruction?(wave: Wave, site: Site): void;
  /** The path suggests a fault. Returns the wait that the wave should be taken to have made, if any. */
  suspectStep?(wave: Wave, site: Site, step: PathStep): Wait | undefined;
  /** Before memory is touched. */
  access?(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void;
  /** After the operands of a branch, jump or export are staged, and before it takes effect. */
  control?(wave: Wave, site: Site, control: Control): void;
  /** Before a jump that is no return: a tail call, a long branch or a jump through a table. */
  jump?(wave: Wave, site: Site): void;
  /** The call is the last of `wave.calls` during both. `jit/quiet-calls.ts` says which frequent calls are not seen. */
  call?(wave: Wave, site: Site): void;
  return?(wave: Wave, site: Site): void;
  releaseVgprs?(wave: Wave, site: Site): void;
  signalBarrier?(wave: Wave, site: Site): void;
  /** All live waves have signalled. Each then passes, at once or when it reaches its wait. */
  releaseBarrier?(group: Group): void;
  passBarrier?(wave: Wave): void;
  endWave?(wave: Wave): void;
  endGroup?(group: Group): void;
  /** No wave can go on. */
  standstill?(groups: readonly Group[]): void;
}

/** For each event, the checks that observe it. */
export type Hooks = { readonly [Event in keyof Check]-?: readonly (Check & Required<Pick<Check, Event>>)[] };

export function hooksOf(checks: readonly Check[]): Hooks {
  const having = <Event extends keyof Check>(event: Event) =>
    checks.filter((check): check is Check & Required<Pick<Check, Event>> => check[event] !== undefined);
  return {
    startGroup: having("startGroup"),
    watches: having("watches"),
    instruction: having("instruction"),
    suspectStep: having("suspectStep"),
    access: having("access"),
    control: having("control"),
    jump: having("jump"),
    call: having("call"),
    return: having("return"),
    releaseVgprs: having("releaseVgprs"),
    signalBarrier: having("signalBarrier"),
    releaseBarrier: having("releaseBarrier"),
    passBarrier: having("passBarrier"),
    endWave: having("endWave"),
    endGroup: having("endGroup"),
    standstill: having("standstill"),
  };
}
