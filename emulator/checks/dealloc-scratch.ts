import { Stream } from "../../isa/counters/index.js";
import { scratchStoreAtRelease } from "../../isa/rules/release.js";
import type { Machine } from "../machine.js";
import { pendingOn, Space } from "../path/in-flight.js";
import type { Site } from "../program/site.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

/** The wave releases its VGPRs, and its scratch with them, while a scratch store may be pending. */
export class DeallocScratch implements Check {
  constructor(private readonly machine: Machine) {}

  releaseVgprs(wave: Wave, site: Site): void {
    const { target, findings } = this.machine;
    const store = pendingOn(wave, Stream.vectorStore, target).find(({ spaces }) => spaces & Space.scratch);
    if (!store) return;
    findings.report(wave, {
      ...scratchStoreAtRelease(store.younger, target),
      address: site.address,
      related: [{ role: "store", address: store.address }],
      lanes: store.lanes,
    });
  }
}
