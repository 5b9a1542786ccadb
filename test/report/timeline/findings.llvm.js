// What the timeline shows of a finding, in Chromium.

import { test } from "uvu";
import * as assert from "uvu/assert";
import { GROUPS, idle } from "../../emulator/cycle/large-grids.js";
import { RACE_IN_LOOP, SKIPPED_WAIT } from "../../emulator/cycle/late-faults.js";
import { launchOf } from "../../emulator/cycle/support.js";
import { accessibilityFaults, LOOKS, nextFrame } from "../../support/browser.js";
import { runPageTests, view, writePage } from "../page/support.js";
import { announced, GUTTER, isInside, pageOfRow, pixelsLike, press, tooltipOf, writtenBy } from "./support.js";

const READ = "fault, wave 31, trip 4: ds_load_b32 v4, v3";
const WRITE = "racing write, wave 0, trip 5: ds_store_b32 v1, v2";

const race = pageOfRow(RACE_IN_LOOP);
const sample = (rule) =>
  writePage("profile", `programs/rules/${rule}/faulty.s`, "--launch", `programs/rules/${rule}/launch.json`);
const deadlock = sample("deadlock");

async function flagsInView(page) {
  await nextFrame(page);
  const flags = await page.locator(".flag:not(.away)").all();
  for (const flag of flags)
    for (const outer of [".ends", ".timeline"]) assert.ok(await isInside(flag, page.locator(outer)));
  return Promise.all(flags.map((flag) => flag.textContent()));
}

async function chosenWave(page) {
  await page.locator(".one-wave canvas").hover({ position: { x: GUTTER + 50, y: 8 } });
  return Number(/wave (\d+), on/.exec((await tooltipOf(page)).at(-1))[1]);
}

for (const [name, look] of Object.entries(LOOKS)) {
  test(`${name}: by pointer, a race shows both accesses in their trips, and stays when its wave is chosen`, async () => {
    const page = await view(race, look);
    await press(page, "Escape", "f");
    assert.equal(await flagsInView(page), []);
    const written = await writtenBy(page, () => page.locator(".finding").click());
    assert.equal(await flagsInView(page), [READ, WRITE]);
    assert.equal(
      written.filter(({ contrast }) => contrast < 4.5),
      [],
    );
    assert.is(await chosenWave(page), 31);

    const outline = (await pixelsLike(page, ".ends", page.locator(".flag").last(), "backgroundColor")).filter(
      ({ x }) => x > GUTTER,
    );
    const middle = (axis) => outline.reduce((sum, pixel) => sum + pixel[axis], 0) / outline.length;
    const position = { x: middle("x") + 0.5, y: middle("y") };
    await page.locator(".ends canvas").hover({ position });
    const [role, , instruction, , trip] = await tooltipOf(page);
    assert.equal([role, instruction, trip], ["racing write", "ds_store_b32 v1, v2", "loop 1, trip 5"]);

    await page.locator(".all-waves canvas").click({ position: { x: GUTTER + 20, y: 3 } });
    assert.is(await chosenWave(page), 0);
    assert.equal(await flagsInView(page), [READ, WRITE]);
    assert.equal(await accessibilityFaults(page), []);
  });

  test(`${name}: by keyboard, the cursor goes from one end of a race to the other`, async () => {
    const page = await view(race, look);
    await press(page, "Escape");
    await page.locator(".finding").focus();
    await press(page, "Enter");
    assert.is(await announced(page), `${READ}. ${WRITE}`);
    await page.getByLabel("Help for the timeline").focus();
    await press(page, "Tab");
    assert.match(await announced(page), /^fault\. issue\. ds_load_b32 .* trip 4\. .* wave 31,/);
    await press(page, "ArrowDown", "Enter");
    assert.match(await announced(page), /^racing write\. issue\. ds_store_b32 .* trip 5\. .* wave 0,/);
    assert.equal(await flagsInView(page), [READ, WRITE]);
    assert.is(await chosenWave(page), 0);
  });

  test(`${name}: a deadlock marks where each wave stands, clear of the edge`, async () => {
    const page = await view(deadlock, look);
    assert.equal(await flagsInView(page), [
      "fault, wave 0: s_barrier_wait 0xffff",
      "also blocked, wave 1: s_barrier_wait 0xffff",
    ]);
    await press(page, "f");
    const mark = await pixelsLike(page, ".all-waves", page.locator(".flag.fault"), "backgroundColor");
    assert.ok(mark.length > 30 && mark.every(({ fromRight }) => fromRight > 5));
  });
}

test("a race between groups shows the two waves of its message", async () => {
  const written = sample("global-race");
  const parties = written.report.findings[0].message.matchAll(/wave (\d+) of work-group (\d+),0,0/g);
  const flags = await flagsInView(await view(written));
  assert.equal(
    flags.map((flag) => /, (.*):/.exec(flag.split(" v")[0])[1]),
    Array.from(parties, ([, wave, group]) => `(${group}, 0, 0) wave ${wave}`),
  );
});

test("a fault that takes no cycle to issue lends its role to no other instruction", async () => {
  const page = await view(sample("barrier-misuse"));
  await page.locator(".ends").focus();
  await press(page, "ArrowDown");
  const [first, instruction] = await tooltipOf(page);
  assert.ok(first !== "fault" && !instruction.startsWith("s_barrier_wait"), instruction);
  assert.ok((await pixelsLike(page, ".ends", page.locator(".flag"), "backgroundColor")).some(({ x }) => x > GUTTER));
});

test("ends that the recording lacks are said to be missing, though earlier trips are there", async () => {
  const page = await view(pageOfRow(RACE_IN_LOOP, ["--max-events", "2500"]));
  assert.equal(await flagsInView(page), []);
  assert.equal(await page.locator(".missing > div").allTextContents(), [
    "fault, (0, 0, 0) wave 31, is beyond --max-events: ds_load_b32 v4, v3",
    "racing write, (0, 0, 0) wave 0, is beyond --max-events: ds_store_b32 v1, v2",
  ]);
});

test("a fault outside the timed sample of a large grid is said to be so, and is not shown in another wave", async () => {
  const code = `${idle(400)}\ns_cmp_eq_u32 s12, 1500\ns_cselect_b32 s20, 0x10000, 0\nv_mov_b32 v2, s20\nglobal_load_b32 v3, v2, s[8:9]`;
  const page = await view(pageOfRow({ code, groups: GROUPS, groupSize: 1 }, ["--max-events", "5000"]));
  assert.equal(await flagsInView(page), []);
  assert.match(await page.locator(".missing").textContent(), "No wave of this timeline met the fault");
});

test("a finding is shown in the launch that met it, and not in one that only ran its instructions", async () => {
  const row = {
    ...SKIPPED_WAIT,
    code: SKIPPED_WAIT.code.replace("s_cmp_eq_u32 s20, 3", "s_mul_i32 s22, s20, s12\ns_cmp_eq_u32 s22, 3"),
  };
  const page = await view(pageOfRow(row, [], { launches: [1, 2].map((groups) => launchOf({ groups })) }));
  const ends = [
    "fault, wave 0, trip 3: v_add_nc_u32_e32 v3, 1, v2",
    "load, wave 0, trip 3: global_load_b32 v2, v1, s[8:9]",
  ];
  const menu = page.getByLabel("Launch", { exact: true });
  assert.match(await menu.inputValue(), "2");
  assert.equal(await flagsInView(page), ends);
  await menu.selectOption({ index: 0 });
  await page.locator(".ends").waitFor({ state: "hidden" });
});

runPageTests(test);
