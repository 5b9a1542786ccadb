import { registerName } from "../../isa/registers.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";
import { namedRegisters } from "./named-registers.js";

/** A VGPR is touched after the wave has released them. */
export class UseAfterDealloc implements Check {
  constructor(private readonly machine: Machine) {}

  releaseVgprs(wave: Wave, site: Site): void {
    wave.releasedAt = site.address;
    wave.isWatched = true;
  }

  /** A function that returns after the message has a finding of its own, and its callers are not at fault. */
  return(wave: Wave): void {
    if (this.machine.rules.has("dealloc-in-callee")) wave.releasedAt = undefined;
  }

  instruction(wave: Wave, site: Site): void {
    const message = wave.releasedAt;
    if (message === undefined) return;
    const use = namedRegisters(site).find(({ file }) => file === "vector");
    if (!use) return;
    this.machine.findings.report(wave, {
      rule: "use-after-dealloc",
      address: site.address,
      message: `${registerName("vector", use.register)} is used after the wave has released its VGPRs`,
      related: [{ role: "release", address: message }],
      fix: "send the message directly before s_endpgm",
      lanes: wave.exec,
      cause: "release",
    });
  }
}
