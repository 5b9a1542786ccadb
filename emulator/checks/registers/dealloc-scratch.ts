import { Stream } from "../../../isa/counters/index.js";
import { scratchStoreAtRelease } from "../../../isa/rules/release.js";
import { constant, OPS, scalar } from "../../../isa/semantics/expr.js";
import type { ScalarWrite } from "../../../isa/semantics/operation.js";
import type { Site } from "../../code/site.js";
import { pendingOn, Space } from "../../state/in-flight.js";
import { Field } from "../../state/layout.js";
import { pendingRun } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { type StandIns, scalarWrite } from "../stand-ins.js";
import type { View } from "../view.js";

const RELEASES_AFTER_STORE = OPS.and(
  scalar(Field.releasesVgprs),
  OPS.or(scalar(Field.storeTop), scalar(Field.scratchUsed)),
);

/** The wave releases its VGPRs, and its scratch with them, while a scratch store may be pending. */
export class DeallocScratch implements Check {
  readonly standIns: StandIns = { group: { suspect: RELEASES_AFTER_STORE, atStart: [] } };

  constructor(private readonly view: View) {}

  notesOf({ control }: Site): ScalarWrite[] {
    return control?.kind === "release-vgprs" ? [scalarWrite(Field.releasesVgprs, constant(-1))] : [];
  }

  releaseVgprs(wave: Wave, site: Site): void {
    const { target, findings } = this.view;
    const store = pendingOn(wave, Stream.vectorStore, target).find(({ spaces }) => spaces & Space.scratch);
    if (!store) return;
    findings.report(wave, {
      ...scratchStoreAtRelease(store.younger, target),
      address: site.address,
      related: [{ role: "store", ...pendingRun(wave, store.address, store.track, store.younger) }],
      lanes: store.lanes,
    });
  }
}
