import { Stream } from "../../../isa/counters/index.js";
import { scratchStoreAtRelease } from "../../../isa/rules/release.js";
import type { Site } from "../../code/site.js";
import { pendingOn, Space } from "../../state/in-flight.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { NOTHING_AT_START, type StandIns } from "../stand-ins.js";
import type { View } from "../view.js";

/** The wave releases its VGPRs, and its scratch with them, while a scratch store may be pending. */
export class DeallocScratch implements Check {
  readonly standIns: StandIns = { group: NOTHING_AT_START };

  constructor(private readonly view: View) {}

  releaseVgprs(wave: Wave, site: Site): void {
    const { target, findings } = this.view;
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
