import { useAfterRelease } from "../../isa/rules/release.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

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
    const found = useAfterRelease(site.named);
    if (!found) return;
    this.machine.findings.report(wave, {
      ...found,
      address: site.address,
      related: [{ role: "release", address: message }],
      lanes: wave.exec,
      cause: "release",
    });
  }
}
