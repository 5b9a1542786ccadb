import { test } from "uvu";
import * as assert from "uvu/assert";
import { costOf, profileRow } from "../cycle/support.js";

test("each cycle of a stall is split evenly between the operations that are in flight in it", async () => {
  const code = "global_load_b32 v2, v1, s[8:9]\nds_store_b32 v1, v0\ns_waitcnt vmcnt(0) lgkmcnt(0)";
  const { profile, timelines } = await profileRow({ code }, { timelineEvents: 1000 });
  const [load, store, wait] = ["global_load", "ds_store", "s_waitcnt vmcnt"].map((text) => costOf(profile, text));
  const { operations, stalls } = timelines[0];
  const endOf = ({ at }) => operations.end[operations.address.indexOf(at.address)];
  const start = stalls.start[stalls.address.lastIndexOf(wait.at.address)];
  const half = Math.floor((endOf(store) - start) / 2);
  assert.ok(half > 0);
  assert.ok([half, half + 1].includes(store.chargedCycles));
  assert.is(load.chargedCycles + store.chargedCycles, endOf(load) - start);
  assert.equal(wait.waitedFor, [
    { address: load.at.address, cycles: load.chargedCycles },
    { address: store.at.address, cycles: store.chargedCycles },
  ]);
  assert.equal(load.awaitedBy, [{ address: wait.at.address, cycles: load.chargedCycles }]);
  assert.is(profile.lines.find(({ line }) => line === load.at.line).cost, load.cost);
});

test.run();
