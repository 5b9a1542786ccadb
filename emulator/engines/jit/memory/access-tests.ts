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
import type { AccessContext } from "./access-shape.js";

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

/** What the tests are called for. */
export interface Tested {
  readonly isLoad: boolean;
  /** That of the region, in global memory. */
  readonly entry?: Local;
  /** In LDS. */
  readonly granules?: Local;
}

/** Emits the calls of the tests for one memory. */
export class TestCalls {
  private readonly code: WaveCode;
  private readonly module: ModuleBuilder;

  constructor(
    private readonly context: AccessContext,
    private readonly tests: readonly AccessTest[],
    private readonly tested: Tested,
  ) {
    this.code = context.code;
    this.module = context.module;
  }

  emitForStretch(host: Local, otherwise: Label): void {
    for (const test of this.tests) {
      const { ofStretch } = test;
      if (!ofStretch) continue;
      this.unlessSettled(test, () => {
        this.pushFirstArguments().get(host);
        this.context.late.emit(ofStretch, STRETCH_SIGNATURE);
        this.code.op(I32.eqz).brIf(otherwise);
      });
    }
  }

  /** For addresses that are in the `HOSTS` row. `pushRest` pushes the row of data and the lanes. */
  emitForLanes(when: "before" | "after", pushRest: () => void, fail: Label): void {
    for (const test of this.tests) {
      if (when !== (test.comesAfter ? "after" : "before")) continue;
      this.unlessSettled(test, () => {
        this.pushFirstArguments().rowAddress(HOSTS);
        pushRest();
        this.context.late.emit(test.ofLanes, LANES_SIGNATURE);
        this.code.op(I32.eqz).brIf(fail);
      });
    }
  }

  private pushFirstArguments(): WaveCode {
    const { entry } = this.tested;
    return entry === undefined ? this.code.get(WAVE).i32(0) : this.code.get(WAVE).get(entry);
  }

  private unlessSettled({ seesQuietLoads, settles }: AccessTest, emit: () => void): void {
    const { code, module } = this;
    const { entry, granules, isLoad } = this.tested;
    if (settles && granules !== undefined) settles(code, module, granules);
    else if (entry !== undefined && isLoad && !seesQuietLoads) pushIsStamped(code, entry, RegionEntry.quietIn);
    else code.i32(0);
    code.op(I32.eqz).if(emit);
  }
}
