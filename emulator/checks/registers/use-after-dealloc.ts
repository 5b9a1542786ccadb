import { useAfterRelease } from "../../../isa/rules/release.js";
import type { Site } from "../../code/site.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { NOTHING_AT_START, type StandIns } from "../stand-ins.js";
import type { View } from "../view.js";

/** A VGPR is touched after the wave has released them. */
export class UseAfterDealloc implements Check {
  /** A wave that has released its VGPRs is watched, so its calls are seen. */
  readonly standIns: StandIns = { call: {}, group: NOTHING_AT_START };

  constructor(private readonly view: View) {}

  releaseVgprs(wave: Wave, site: Site): void {
    wave.releasedAt = site.address;
    wave.watchers++;
  }

  /** A function that returns after the message has a finding of its own, and its callers are not at fault. */
  return(wave: Wave): void {
    if (this.view.rules.has("dealloc-in-callee")) wave.releasedAt = undefined;
  }

  instruction(wave: Wave, site: Site): void {
    const message = wave.releasedAt;
    if (message === undefined) return;
    const found = useAfterRelease(site.named);
    if (!found) return;
    this.view.findings.report(wave, {
      ...found,
      address: site.address,
      related: [{ role: "release", address: message }],
      lanes: wave.exec,
      cause: "release",
    });
  }
}
