import { registerName } from "../../isa/registers.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

/** A VGPR is touched after the wave has released them. */
export class UseAfterDealloc implements Check {
  private readonly releasedAt = new WeakMap<Wave, number>();

  constructor(private readonly machine: Machine) {}

  releaseVgprs(wave: Wave, site: Site): void {
    this.releasedAt.set(wave, site.address);
    wave.isWatched = true;
  }

  /** A function that returns after the message has a finding of its own, and its callers are not at fault. */
  return(wave: Wave): void {
    if (this.machine.rules.has("dealloc-in-callee")) this.releasedAt.delete(wave);
  }

  instruction(wave: Wave, site: Site): void {
    const message = this.releasedAt.get(wave);
    const use =
      message === undefined ? undefined : [...site.reads, ...site.writes].find(({ file }) => file === "vector");
    if (message === undefined || !use) return;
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
