import { type AccessTest, LANES_SIGNATURE, STRETCH_SIGNATURE } from "../../../checks/access-test.js";
import type { Site } from "../../../code/site.js";
import type { AccessStep } from "../../../code/steps.js";
import { pushIsStamped, RegionEntry } from "../../../memory/region-entry.js";
import { Space } from "../../../state/in-flight.js";
import { HOSTS } from "../../../state/layout.js";
import { WAVE, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import type { ModuleBuilder } from "../../../wasm/module.js";
import { I32 } from "../../../wasm/opcodes.js";
import type { LastingMachine } from "../../machine.js";

/** The calls that checks add to an access, for each memory that it may reach. */
export interface AccessTests {
  readonly global: readonly AccessTest[];
  readonly lds: readonly AccessTest[];
}

export const NO_TESTS: AccessTests = { global: [], lds: [] };

export function accessTestsOf({ standIns }: LastingMachine, site: Site, step: AccessStep): AccessTests {
  const testsIn = (space: "global" | "lds"): AccessTest[] => {
    const mayReach = step.space === "flat" || space === (step.space === "scalar" ? "global" : step.space);
    return mayReach ? standIns.accessTests.flatMap((testOf) => testOf(site, step, Space[space]) ?? []) : [];
  };
  return { global: testsIn("global"), lds: testsIn("lds") };
}

export const namesOfTests = ({ global, lds }: AccessTests): string =>
  [...global, ...lds].map(({ name }) => name).join();

/** Emits the calls of the tests for one memory. */
export class TestCalls {
  constructor(
    private readonly code: WaveCode,
    private readonly module: ModuleBuilder,
    private readonly tests: readonly AccessTest[],
    private readonly isLoad: boolean,
    /** That of the region, in global memory. */
    private readonly entry: Local | undefined,
  ) {}

  emitForStretch(host: Local, otherwise: Label): void {
    const { module } = this;
    for (const test of this.tests) {
      if (!test.ofStretch) continue;
      const callee = module.import(test.ofStretch(), STRETCH_SIGNATURE);
      this.unlessQuiet(test, () => this.pushFirstArguments().get(host).call(callee).op(I32.eqz).brIf(otherwise));
    }
  }

  /** For addresses that are in the `HOSTS` row. `pushRest` pushes the row of data and the lanes. */
  emitForLanes(when: "before" | "after", pushRest: () => void, fail: Label): void {
    const { code, module } = this;
    for (const test of this.tests) {
      if (when !== (test.comesAfter ? "after" : "before")) continue;
      this.unlessQuiet(test, () => {
        this.pushFirstArguments().rowAddress(HOSTS);
        pushRest();
        code.call(module.import(test.ofLanes(), LANES_SIGNATURE)).op(I32.eqz).brIf(fail);
      });
    }
  }

  private pushFirstArguments(): WaveCode {
    const { code, entry } = this;
    return entry === undefined ? code.get(WAVE).i32(0) : code.get(WAVE).get(entry);
  }

  private unlessQuiet({ seesQuietLoads }: AccessTest, emit: () => void): void {
    const { code, entry, isLoad } = this;
    if (entry === undefined || !isLoad || seesQuietLoads) emit();
    else pushIsStamped(code, entry, RegionEntry.quietIn).op(I32.eqz).if(emit);
  }
}
