import type { Machine } from "../machine.js";
import type { PathStep } from "../path/paths.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

/** An instruction follows another too closely, where the hardware does not interlock. The rules are in `isa/wait-states`. */
export class WaitStates implements Check {
  constructor(private readonly machine: Machine) {}

  suspectStep(wave: Wave, site: Site, { hazards }: PathStep): undefined {
    if (hazards.length === 0) return;
    this.machine.findings.report(wave, {
      rule: "wait-states",
      address: site.address,
      message: hazards[0].message,
      related: hazards.map(({ producer }) => ({ role: "producer", address: producer })),
      fix: hazards.map(({ cure }) => cure).join("\n"),
      cause: `${hazards[0].producer}`,
    });
  }
}
