import type { Rule } from "../../isa/finding.js";
import type { Machine } from "../machine.js";
import { AddressParts } from "./address-parts.js";
import { CalleeSaved } from "./callee-saved.js";
import type { Check } from "./check.js";
import { Deadlock } from "./deadlock.js";
import { DeallocInCallee } from "./dealloc-in-callee.js";
import { DeallocScratch } from "./dealloc-scratch.js";
import { DecidedBytes } from "./decided-bytes.js";
import { DirectLoads } from "./direct-loads.js";
import { InFlight } from "./in-flight.js";
import { OutOfBounds } from "./out-of-bounds.js";
import { RaceTags } from "./race-tags.js";
import { needsRaceDetector, RaceDetector } from "./races/race-detector.js";
import { RegisterBudget } from "./register-budget.js";
import { ReturnAddress } from "./return-address.js";
import { ReturnInFlight } from "./return-in-flight.js";
import { StackOverflow } from "./stack-overflow.js";
import { StackOverlap } from "./stack-overlap.js";
import { StackPointer } from "./stack-pointer.js";
import { Uninitialized } from "./uninitialized.js";
import { UseAfterDealloc } from "./use-after-dealloc.js";
import { WaitStates } from "./wait-states.js";

/** Each check, with the rules that need it. Where two see one event, the one nearer the cause comes first. */
const CHECKS: readonly [new (machine: Machine) => Check, ...Rule[]][] = [
  [InFlight, "missing-wait", "overwrite-in-flight"],
  [WaitStates, "wait-states"],
  [UseAfterDealloc, "use-after-dealloc"],
  [DeallocInCallee, "dealloc-in-callee"],
  [DeallocScratch, "dealloc-scratch"],
  [RegisterBudget, "register-budget"],
  [ReturnAddress, "callee-saved"],
  [ReturnInFlight, "return-in-flight"],
  [Uninitialized, "uninitialized", "stack-pointer", "callee-saved"],
  [StackPointer, "stack-pointer"],
  [CalleeSaved, "callee-saved"],
  [AddressParts, "stack-overflow", "out-of-bounds"],
  [StackOverflow, "stack-overflow"],
  [StackOverlap, "stack-overlap"],
  [OutOfBounds, "out-of-bounds"],
  [DirectLoads, "missing-wait", "lds-race"],
  [RaceTags, "lds-race", "global-race"],
  [Deadlock, "deadlock"],
];

export function createChecks(machine: Machine): Check[] {
  const checks = CHECKS.filter(([, ...rules]) => machine.checksAny(...rules)).map(([Kind]) => new Kind(machine));
  if (needsRaceDetector(machine)) checks.push(new RaceDetector(machine));
  if (machine.dispatch.onlyGroups) checks.push(new DecidedBytes(machine));
  return checks;
}
