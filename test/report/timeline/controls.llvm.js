// How a reader moves through the timeline, in Chromium.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { accessibilityFaults, LOOKS, nextFrame } from "../../support/browser.js";
import { runPageTests, view } from "../page/support.js";
import {
  announced,
  clickInListing,
  cyclesInView,
  GUTTER,
  isInside,
  pageOfRow,
  pixelsLike,
  press,
  tooltipOf,
  writtenBy,
} from "./support.js";

/** Each of 3 trips multiplies matrices in 40 inner ones, and then waits for a load. */
const NEST = {
  target: "gfx942",
  groupSize: 256,
  code: `v_mov_b32 v2, 0
    s_mov_b32 s20, 3
    1: s_mov_b32 s21, 40
    2: v_mfma_f32_4x4x1_16b_f32 a[0:3], v2, v2, 0
    s_sub_u32 s21, s21, 1
    s_cmp_lg_u32 s21, 0
    s_cbranch_scc1 2b
    global_load_dword v3, v1, s[8:9]
    s_waitcnt vmcnt(0)
    s_sub_u32 s20, s20, 1
    s_cmp_lg_u32 s20, 0
    s_cbranch_scc1 1b`,
};
const LOAD = "global_load_dword v3, v1, s[8:9]";
const nest = pageOfRow(NEST);

async function place(page) {
  await nextFrame(page);
  return page.locator(".occurrences .place").textContent();
}

const wordsOf = (written) => written.map(({ words }) => words);

for (const [name, look] of Object.entries(LOOKS)) {
  test(`${name}: trips are named at any zoom, matrix work has its key's colour, and all is legible`, async () => {
    const page = await view(nest, look);
    const whole = await writtenBy(page, () => press(page, "f"));
    assert.is(wordsOf(whole).filter((words) => /^(loop 1, )?(trip )?[123]: [\d,]+/.test(words)).length, 3);
    assert.is(wordsOf(whole).filter((words) => /trips 1 to 40|^40 trips|^×40/.test(words)).length, 3);
    const key = page.locator(".ruler li", { hasText: "matrix" }).locator(".segment");
    assert.ok((await pixelsLike(page, ".all-waves", key, "backgroundColor")).length > 0);

    await clickInListing(page, "v_mfma");
    await press(page, ..."w".repeat(9));
    const close = await writtenBy(page, () => press(page, "w"));
    assert.ok(wordsOf(close).some((words) => /^(loop 2, )?trip \d+: \d+ cycles$/.test(words)));
    assert.equal(
      [...whole, ...close].filter(({ contrast }) => contrast < 4.5),
      [],
    );
    assert.equal(await accessibilityFaults(page), []);
  });

  test(`${name}: zoomed in, the timeline follows a choice, and steps through its occurrences`, async () => {
    const page = await view(nest, look);
    await press(page, ..."w".repeat(10), ..."a".repeat(30));
    const before = await cyclesInView(page);
    await clickInListing(page, "s_endpgm");
    const after = await cyclesInView(page);
    assert.ok(after.start > before.end && Math.abs(after.length - before.length) <= 1);

    await clickInListing(page, LOAD);
    assert.is(await place(page), "3 of 3");
    await page.getByLabel("Previous occurrence").click();
    assert.is(await place(page), "2 of 3");
    await press(page, "P");
    assert.match(await announced(page), "1 of 3");
    await page.locator(".one-wave").focus();
    const [, instruction, , trip] = await tooltipOf(page);
    assert.equal([instruction, trip], [LOAD, "loop 1, trip 1"]);
  });

  test(`${name}: the keyboard's cursor shows and says what hovering does, and chooses`, async () => {
    const page = await view(nest, look);
    await page.getByLabel("Help for the timeline").focus();
    await press(page, "Tab", "ArrowDown", "ArrowDown", "Space", "Tab", "End");
    assert.match(await announced(page), /s_endpgm.* wave 2,/);
    for (let steps = 0; !(await announced(page)).startsWith("waiting for global"); steps++) {
      assert.ok(steps < 20);
      await press(page, "ArrowLeft");
    }
    const lines = await tooltipOf(page);
    assert.equal([lines[1], lines[3], lines[5]], ["s_waitcnt vmcnt(0)", `for ${LOAD}`, "loop 1, trip 3"]);
    assert.is(await announced(page), lines.join(". "));
    const cursor = page.locator(".timeline .cursor:visible");
    assert.ok(await isInside(cursor, page.locator(".one-wave")));

    await press(page, "Enter");
    assert.match(await page.locator(".listing .line.chosen").textContent(), "s_waitcnt vmcnt(0)");
    assert.is(await place(page), "3 of 3");
    const { x, y, width, height } = await cursor.boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2);
    assert.equal(await tooltipOf(page), lines);

    await press(
      page,
      "ArrowLeft",
      "ArrowLeft",
      "ArrowLeft",
      "ArrowLeft",
      "ArrowLeft",
      "ArrowDown",
      "ArrowDown",
      "Enter",
    );
    assert.is(await place(page), "120 of 120");
  });
}

test("the keys work as capitals too, and not while the reader types", async () => {
  const page = await view(nest);
  const whole = await cyclesInView(page);
  await press(page, "Shift+W");
  const zoomed = await cyclesInView(page);
  assert.ok(zoomed.length < whole.length);
  await press(page, "Shift+D");
  assert.ok((await cyclesInView(page)).start > zoomed.start);
  await press(page, "Shift+A");
  assert.equal(await cyclesInView(page), zoomed);
  await page.getByRole("searchbox").pressSequentially("sdfwanp");
  assert.equal(await cyclesInView(page), zoomed);
  await page.getByLabel("by SIMD").focus();
  await press(page, "Shift+F");
  assert.equal(await cyclesInView(page), whole);
});

test("a click on a wave's name leaves what is chosen, and a stall is named for its operation", async () => {
  const page = await view(nest);
  await clickInListing(page, "s_waitcnt vmcnt(0)");
  await page.locator(".all-waves canvas").click({ position: { x: GUTTER / 2, y: 60 } });
  await press(page, "w", "w", "w");
  const written = wordsOf(await writtenBy(page, () => press(page, "w")));
  assert.ok(written.some((words) => words.startsWith("waits for global_l")));
  assert.match(await place(page), "of 3");
  assert.is(written.filter((words) => words === "(0, 0, 0) wave 3").length, 2);
});

test("in the least height, the cursor is still in view", async () => {
  const page = await view(nest, LOOKS["narrow and light"]);
  await page.getByRole("separator", { name: /timeline/i }).focus();
  await press(page, ...Array(12).fill("ArrowDown"));
  await page.locator(".one-wave").focus();
  await press(page, "PageDown");
  assert.match(await announced(page), "wave 0");
  assert.ok(await isInside(page.locator(".timeline .cursor:visible"), page.locator(".timeline")));
});

runPageTests(test);
