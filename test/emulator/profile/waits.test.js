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

const STEADY = { timing: { jitterPercent: 0 }, timelineEvents: 1000 };
const FIRST = "global_load_dword v2, v1, s[8:9]";
/** Later than the first, and to other lines. */
const SECOND = "s_sleep 4\nglobal_load_dword v3, v1, s[8:9] offset:2048";
/** Each instruction takes four cycles on gfx942. */
const work = (count) => `.rept ${count}\nv_add_u32 v10, v10, v0\n.endr`;

async function waitIn(code) {
  const { profile, timelines } = await profileRow({ target: "gfx942", code }, STEADY);
  const address = (text) => costOf(profile, text).at.address;
  const { at } = profile.instructions.find(({ at }) => at.instruction === "s_waitcnt vmcnt(0)");
  return { ...profile.waits.find((wait) => wait.address === at.address), address, timeline: timelines[0] };
}

test("a wait that a later one makes needless for its last load is too strong, by the gap between the loads", async () => {
  const uses = "v_mov_b32 v4, v2\ns_waitcnt vmcnt(0)\nv_mov_b32 v5, v3";
  const { tooStrong, timeline } = await waitIn(`${FIRST}\n${SECOND}\ns_waitcnt vmcnt(0)\n${uses}`);
  const [first, second] = timeline.operations.end.slice(-2);
  assert.equal(tooStrong, { enough: "s_waitcnt vmcnt(1)", cycles: second - first });
});

test("a wait is too early by the work that lies before the first use", async () => {
  const { tooEarly, address } = await waitIn(`${FIRST}\ns_waitcnt vmcnt(0)\n${work(50)}\nv_mov_b32 v4, v2`);
  assert.equal(tooEarly, { operation: address("global_load"), neededAt: address("v_mov_b32"), cycles: 4 * 50 });
});

test("more work than the stall hides only the stall", async () => {
  const { tooEarly, cycles } = await waitIn(`${FIRST}\ns_waitcnt vmcnt(0)\n${work(500)}\nv_mov_b32 v4, v2`);
  assert.is(tooEarly.cycles, cycles);
});

test("a load that is needed at once bounds what a later need could hide", async () => {
  const uses = `v_mov_b32 v4, v2\n${work(500)}\nv_mov_b32 v5, v3`;
  const { tooEarly, timeline } = await waitIn(`${FIRST}\n${SECOND}\ns_waitcnt vmcnt(0)\n${uses}`);
  const [first, second] = timeline.operations.end.slice(-2);
  assert.is(tooEarly.cycles, second - first);
});

const LATE_USE = `${work(50)}\nv_mov_b32 v4, v2`;
for (const [reason, before, after] of [
  ["the next instruction needs it", FIRST, `v_mov_b32 v4, v2\n${work(50)}`],
  [
    "a path that no wave took needs it",
    FIRST,
    `s_cmp_eq_u32 0, 0\ns_cbranch_scc1 1f\nv_mov_b32 v4, v2\n1: ${LATE_USE}`,
  ],
  ["it may be the fence of a barrier", FIRST, `s_barrier\n${LATE_USE}`],
  ["it may be the fence of a store", FIRST, `global_store_dword v1, v0, s[10:11]\n${LATE_USE}`],
  ["the load may be an acquire", `${FIRST} sc1`, LATE_USE],
  ["it waits for a store", "global_store_dword v1, v0, s[10:11]", LATE_USE],
]) {
  test(`a wait gets no advice if ${reason}`, async () => {
    const { cycles, tooStrong, tooEarly } = await waitIn(`${before}\ns_waitcnt vmcnt(0)\n${after}`);
    assert.ok(cycles > 0);
    assert.equal([tooStrong, tooEarly], [undefined, undefined]);
  });
}

test("no wait can let a scalar load pass while it needs another", async () => {
  const loads = "s_load_dword s20, s[8:9], 0\ns_sleep 4\ns_load_dword s21, s[8:9], 2048";
  const code = `${loads}\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, s20\n${work(50)}\nv_mov_b32 v3, s21`;
  const { profile } = await profileRow({ target: "gfx942", code });
  const wait = profile.waits.find(({ address }) => address === costOf(profile, "s_waitcnt").at.address);
  assert.equal([wait.tooStrong, wait.tooEarly], [undefined, undefined]);
});

test("a wait that did not stall still names its operations", async () => {
  const { profile } = await profileRow({ target: "gfx942", code: `${FIRST}\ns_sleep 100\ns_waitcnt vmcnt(0)` });
  const [load, wait] = [costOf(profile, "global_load"), costOf(profile, "s_waitcnt vmcnt")];
  assert.equal(wait.waitedFor, [{ address: load.at.address, cycles: 0 }]);
  assert.not.ok(profile.waits.some(({ address }) => address === wait.at.address));
});

test.run();
