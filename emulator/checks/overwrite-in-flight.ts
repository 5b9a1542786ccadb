import type { Wait } from "../../isa/counters/index.js";
import { registerName } from "../../isa/registers.js";
import type { Machine } from "../machine.js";
import type { PathStep } from "../path/paths.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";
import { fixFor, realConflicts } from "./in-flight-conflicts.js";

/** A register is written while a load can still land on it, or while an export has yet to read it. */
export class OverwriteInFlight implements Check {
  constructor(private readonly machine: Machine) {}

  suspectStep(wave: Wave, site: Site, { conflicts }: PathStep): Wait | undefined {
    const { target, findings } = this.machine;
    const found = realConflicts(wave, conflicts, "write", target);
    if (!found) return undefined;
    const { use, pending } = found.named;
    const readsLate = pending.event.guards === "sources";
    const danger = readsLate ? "an earlier instruction may have yet to read it" : "a load into it may be pending";
    findings.report(wave, {
      rule: "overwrite-in-flight",
      address: site.address,
      message: `${registerName(use.file, use.register)} is written while ${danger}`,
      related: found.addresses.map((address) => ({ role: readsLate ? "reader" : "load", address })),
      fix: fixFor(found.wait, target),
      lanes: found.lanes,
    });
    return found.wait;
  }
}
