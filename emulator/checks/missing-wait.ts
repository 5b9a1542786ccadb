import type { Wait } from "../../isa/counters/index.js";
import { registerName } from "../../isa/registers.js";
import type { Machine } from "../machine.js";
import type { PathStep } from "../path/paths.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";
import { fixFor, realConflicts } from "./in-flight-conflicts.js";

/** A register is read before a wait guarantees its load. `direct-loads.ts` does the same for LDS. */
export class MissingWait implements Check {
  constructor(private readonly machine: Machine) {}

  suspectStep(wave: Wave, site: Site, { conflicts }: PathStep): Wait | undefined {
    const { target, findings } = this.machine;
    const found = realConflicts(wave, conflicts, "read", target);
    if (!found) return undefined;
    const { file, register } = found.named.use;
    findings.report(wave, {
      rule: "missing-wait",
      address: site.address,
      message: `${registerName(file, register)} is read while its load may be pending`,
      related: found.addresses.map((address) => ({ role: "load", address })),
      fix: fixFor(found.wait, target),
      lanes: found.lanes,
    });
    return found.wait;
  }
}
