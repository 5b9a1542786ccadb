import { FLAT_SCRATCH, registerName } from "../../../isa/registers.js";
import { usedClobberedRegister } from "../../../isa/rules/call-abi.js";
import { verdict } from "../../../isa/rules/kinds.js";
import { isStackRegister, unsetStack } from "../../../isa/rules/stack.js";
import type { Control } from "../../../isa/semantics/operation.js";
import type { LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { Space } from "../../state/in-flight.js";
import { ALL_LANES, NO_LANES, oneLane } from "../../state/lanes.js";
import { presentRun } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { Restart } from "../hints.js";
import { seedsCompareAndSwap } from "../races/guessing.js";
import type { StandIns } from "../stand-ins.js";
import type { MemoryView } from "../view.js";
import { type Decision, unsetAddress, unsetControl, unsetDescriptor, unsetLaneMask } from "./unset-decisions.js";
import { firstSpoiltWord, settleData, unsetComparedValue, unsetResult } from "./unset-stores.js";
import { descriptorTests, UNSET_JUMP_TARGET, UNSET_TESTS } from "./unset-tests.js";

const MEMORY_NAMES = { [Space.global]: "global memory", [Space.lds]: "LDS", [Space.scratch]: "scratch" };

const WHY_UNSET = {
  memory: " that nothing has written",
  register: ", which nothing has written",
  unrepeated: ", a matrix factor that is not repeated in every 16 lanes",
  "left-out": " of a helper lane, which was computed outside whole-quad mode",
};

/**
 * A never-written value decides an address, a branch or a stored result. Merely copying one is normal. The value's
 * origin picks the rule: an unset stack pointer and a register that a callee spoilt have rules of their own.
 */
export class Uninitialized implements Check {
  readonly standIns: StandIns = { unset: UNSET_TESTS, call: { suspect: UNSET_JUMP_TARGET } };
  readonly quickTestsOf = descriptorTests;
  /** The lanes in which all that the current instruction has stored so far is unset. */
  private unsetSoFar = NO_LANES;

  constructor(private readonly view: MemoryView) {}

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    const address = unsetLaneMask(wave, step) ?? unsetAddress(wave, step, accesses) ?? unsetDescriptor(wave, site);
    if (address) {
      this.report(wave, site, address);
      accesses.isExplained = true;
      return;
    }
    if (this.view.origins && step.kind === "load") this.settleNeighbours(site, step, accesses);
    const steps = site.steps.accesses;
    const [isFirst, isLast] = [-1, 1].map((side) => steps[steps.indexOf(step) + side]?.kind !== step.kind);
    const result = unsetResult(this.view, wave, step, accesses, isFirst ? ALL_LANES : this.unsetSoFar);
    this.unsetSoFar = result ? (result.lanes ?? oneLane(0)) : NO_LANES;
    const spoilt = result && isLast && firstSpoiltWord(this.view, wave, step, this.unsetSoFar);
    if (spoilt) {
      this.report(wave, site, { ...result, place: spoilt });
      settleData(wave, step, this.unsetSoFar);
    }
    const compared =
      !spoilt &&
      this.view.launch.hints.comparedStores.has(site.address) &&
      unsetComparedValue(this.view, wave, step, accesses);
    if (compared) this.report(wave, site, compared);
  }

  shapingRead(wave: Wave, site: Site, register: number, mask: number): void {
    if (wave.unsetBits("scalar", register, 0) & mask)
      this.report(wave, site, { place: { file: "scalar", register, lane: 0 }, what: "the copy" });
  }

  control(wave: Wave, site: Site, control: Control): void {
    const decision = unsetControl(wave, control);
    if (decision) this.report(wave, site, decision);
  }

  /**
   * An atomic on a byte or a short is a compare-and-swap of the whole word, whose other bytes may be unset. Its loop works
   * whatever they hold, so they count as written from its first load on.
   */
  private settleNeighbours(site: Site, { bytes }: AccessStep, accesses: LaneAccesses): void {
    if (bytes !== 4) return;
    const { heap, slotPlan } = this.view;
    const partlyWritten = accesses.lanes
      .filter(({ space, bytesInside }) => space === Space.lds && bytesInside > 0)
      .map(({ host }) => (host + slotPlan.ldsPlane) >>> 2)
      .filter((marks) => heap.words[marks] !== 0 && heap.words[marks] !== -1);
    if (partlyWritten.length === 0 || !seedsCompareAndSwap(this.view, site)) return;
    for (const marks of partlyWritten) heap.words[marks] = -1;
  }

  private report(wave: Wave, site: Site, { place, what, lanes, addressesScratch }: Decision): void {
    const { origins, findings } = this.view;
    if (!origins) throw new Restart({ tracesValues: true });
    const origin = origins.ofUnset(wave, site, place);
    const name = origin.kind === "memory" ? MEMORY_NAMES[origin.space] : registerName(origin.file, origin.register);
    if (origin.kind === "clobbered") {
      const related = [{ role: "use", ...presentRun(wave, site.address) }];
      findings.report(wave, { ...usedClobberedRegister(name, what), address: origin.address, run: origin, related });
      return;
    }
    const isStack =
      addressesScratch && origin.kind === "register" && origin.file === "scalar" && setsUpStack(origin.register);
    const kind = origin.kind === "memory" ? "unset-memory" : "unset-register";
    const unset = verdict(kind, `${what} depends on ${name}${WHY_UNSET[origin.kind]}`);
    findings.report(wave, {
      ...(isStack && this.view.rules.has("stack-pointer") ? unsetStack(name, what) : unset),
      address: site.address,
      related: [{ role: "origin", ...origin }],
      lanes,
      cause: origin.kind === "memory" ? `${origin.address}` : name,
    });
  }
}

const setsUpStack = (register: number): boolean => isStackRegister(register) || register === FLAT_SCRATCH;
