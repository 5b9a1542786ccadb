// The race checks judge a sample of the clashes first, and share their tags between threads. Neither may lose a race.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { attemptsOn, programOf, rulesOf, withDevice, wordsOf } from "./support.js";

const GROUPS = 600;
const ITEM_OFFSET = "v_lshl_add_u32 v2, s12, 8, v1";
const inGroups = (test, code) => `${test}\ns_cbranch_scc0 9f\n${code}\n9:`;

async function launchOf(device, code, groups, groupSize = 64) {
  const kernel = await device.load(await programOf(code));
  const args = [groups * groupSize, groups * groupSize].map((words) => device.allocate(new Uint32Array(words)));
  return { args, launch: () => device.launch(kernel, { groups, groupSize, args }) };
}

const findingsOf = (code, options = {}) =>
  withDevice({ threads: 1, ...options }, async (device) => {
    const { findings } = await (await launchOf(device, code, GROUPS)).launch();
    return { found: findings.map(({ rule, at }) => `${rule} ${at.instruction}`), attempts: attemptsOn(device) };
  });

/** Each word is stored by two groups, with one value unless `change` alters v3. */
const storesTwice = (change) => `${ITEM_OFFSET}
  v_mov_b32 v3, 1
  global_store_b32 v2, v3, s[10:11]
  ${change}
  v_xor_b32 v2, 256, v2
  global_store_b32 v2, v3, s[10:11]`;

test("stores that agree in every group are no race", async () => {
  assert.equal((await findingsOf(storesTwice(""))).found, []);
});

test("the same stores race if they differ in the last group alone", async () => {
  const { found } = await findingsOf(storesTwice(inGroups(`s_cmp_eq_u32 s12, ${GROUPS - 1}`, "v_mov_b32 v3, 2")));
  assert.equal(found, ["global-race global_store_b32 v2, v3, s[10:11]"]);
});

test("a race in every word takes two attempts, and hides no late race of other instructions", async () => {
  const late = inGroups(`s_cmp_ge_u32 s12, ${GROUPS - 2}`, "v_mov_b32 v4, s12\nglobal_store_b32 v1, v4, s[8:9]");
  const { found, attempts } = await findingsOf(`${storesTwice("v_mov_b32 v3, s12")}\n${late}`);
  assert.equal(found, ["global-race global_store_b32 v2, v3, s[10:11]", "global-race global_store_b32 v1, v4, s[8:9]"]);
  assert.is(attempts, 2);
});

test("two waves that agree on a word of LDS race where they differ, in the last group", async () => {
  const change = inGroups(`s_cmp_eq_u32 s12, ${GROUPS - 1}`, "v_lshrrev_b32 v3, 5, v0");
  const code = (differs) => `v_mov_b32 v2, 0\nv_mov_b32 v3, 1\n${differs}\nds_store_b32 v2, v3`;
  assert.equal((await findingsOf(code(""))).found, []);
  assert.equal((await findingsOf(code(change))).found, ["lds-race ds_store_b32 v2, v3"]);
});

test("a race that repeats has the same count on one thread and on two", async () => {
  const countsOn = (threads) =>
    withDevice({ threads }, async (device) => {
      const { findings } = await (await launchOf(device, storesTwice("v_mov_b32 v3, s12"), GROUPS)).launch();
      return findings.map(({ kind, count, where }) => [kind, count, where.group]);
    });
  assert.equal(await countsOn(2), await countsOn(1));
});

/** Two groups meet through atomics, which leave no clash in the tags, and so store at the same moment. */
const STORES_TOGETHER = `v_mov_b32 v2, 1
  v_mov_b32 v3, 0
  v_mov_b32 v5, s12
  global_atomic_add_u32 v3, v2, s[8:9]
  1: global_atomic_or_b32 v4, v3, v3, s[8:9] glc
  s_waitcnt vmcnt(0)
  v_and_b32 v4, 1, v4
  v_cmp_ne_u32 vcc_lo, 0, v4
  s_cbranch_vccnz 1b
  global_store_b32 v3, v5, s[10:11]`;
const LAUNCHES = Number(process.env.LAUNCHES ?? 30);

test("a race of two stores that coincide on two threads is found in every launch", () =>
  withDevice({ threads: 2 }, async (device) => {
    const { launch, args } = await launchOf(device, STORES_TOGETHER, 2, 1);
    for (let count = 0; count < LAUNCHES; count++) assert.equal(rulesOf(await launch()), ["global-race"]);
    assert.is(wordsOf(device, args[0])[0], 2 * LAUNCHES);
  }));

test.run();
