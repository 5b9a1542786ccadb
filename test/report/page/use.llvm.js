// What a reader does with the page, in each window and theme, by pointer and by keyboard.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { accessibilityFaults, LOOKS } from "../../support/browser.js";
import { detailsOf, HANDS, hasFocus, markedRows, rowsInView, tab, tagsInView } from "./hands.js";
import { ATTENTION, FAULT, FIRST_LOAD, farLoads, SECOND_LOAD } from "./kernels.js";
import { runPageTests, view, writePage } from "./support.js";

const attention = writePage(...ATTENTION);
const far = writePage(...farLoads(33));

const rowWith = (page, pane, text) => page.locator(`.${pane} .scroller .row`, { hasText: text });
const isFold = ({ words }) => /^show \d+ rows$/.test(words);

async function showSource(page, hand) {
  if (await tab(page, "Source").isVisible()) await hand.choose(tab(page, "Source"));
}

async function linesMarkEachOther(page, hand) {
  const [, second, third] = attention.report.profiles[0].lines;
  await hand.choose(tab(page, "Lines"));
  await hand.choose(page.getByRole("row", { name: `kernel.py:${second.line}` }));
  const origins = (await markedRows(page, "listing")).map(({ origin }) => origin);
  assert.equal([...new Set(origins)], [`kernel.py:${second.line}`]);
  await showSource(page, hand);
  const markedLines = async () => (await markedRows(page, "source")).map(({ number }) => Number(number));
  assert.equal(await markedLines(), [second.line]);

  const row = page.locator(".source .row", { has: page.getByText(`${third.line}`, { exact: true }) });
  await hand.pointAt(row);
  assert.match(await detailsOf(page), `kernel.py:${third.line}`);
  assert.match(await detailsOf(page), third.cost.toLocaleString("en"));
  await hand.choose(row);
  assert.equal(await markedLines(), [third.line]);
  assert.is((await markedRows(page, "listing"))[0].origin, `kernel.py:${third.line}`);
}

async function findCountsAndSteps(page, hand) {
  const status = () => page.locator(".finder [role=status]").textContent();
  const current = async () => (await rowsInView(page, "listing")).find(({ hasCursor }) => hasCursor);
  await hand.choose(page.getByPlaceholder("Find"));
  await page.keyboard.insertText("kernel.py:2");
  assert.is(await status(), "no match");
  assert.not.ok((await rowsInView(page, "listing")).some(({ isMarked, isMatch }) => isMarked || isMatch));

  await page.getByPlaceholder("Find").fill("S_BARRIER");
  const barriers = attention.report.profiles[0].instructions.filter(({ at }) => at.instruction === "s_barrier");
  for (const [button, place] of [
    ["Next", 1],
    ["Previous", 0],
    ["Previous", barriers.length - 1],
  ]) {
    await hand.choose(page.locator(".finder").getByLabel(button));
    assert.is(await status(), `${place + 1} of ${barriers.length}`);
    assert.is((await current()).address, barriers[place].at.address.toString(16));
  }
}

async function splitsMove(page, hand) {
  const sizeOfListing = () => page.locator(".listing").boundingBox();
  const before = await sizeOfListing();
  await hand.moveDivider(page.getByLabel("Size of the side pane"), { x: -1, y: 0 });
  await hand.moveDivider(page.getByLabel("Size of the timeline pane"), { x: 0, y: 1 });
  const after = await sizeOfListing();
  for (const size of ["width", "height"]) assert.ok(Math.abs(after[size] - before[size] - 72) < 2, size);
  await hand.choose(page.getByRole("button", { name: "Tables" }));
  assert.ok((await sizeOfListing()).width > after.width + 150);
}

async function findingShowsBothEnds(page, hand) {
  await page.keyboard.press("Escape");
  assert.equal(await markedRows(page, "listing"), []);
  assert.not.ok((await rowsInView(page, "listing")).some(isFold));
  await hand.choose(page.locator(".finding"));
  assert.equal(await tagsInView(page), [
    ["load", SECOND_LOAD],
    ["fault", FAULT],
  ]);
}

async function waitLeadsToItsLoad(page, hand) {
  const wait = rowWith(page, "listing", "s_waitcnt vmcnt(1)");
  await hand.pointAt(wait);
  assert.match(await detailsOf(page), /waits for\s+100.0%\s+0x\w+ far-33.s:12\s+global_load_b32 v1/);
  await hand.choose(wait);
  assert.equal(await tagsInView(page), [["waited for, 100.0%", FIRST_LOAD]]);
  await hand.choose(page.locator(".details .charge button"));
  assert.equal(await tagsInView(page), [["waits for it", "s_waitcnt vmcnt(1)"]]);
  assert.ok(await hasFocus(page));
}

async function focusOutlivesFoldAndLaunch(page, hand) {
  // Of the 34 rows between the first load and the wait, two stay on each side.
  await hand.choose(rowWith(page, "listing", "show 30 rows"));
  assert.not.ok((await rowsInView(page, "listing")).some(isFold));
  assert.is(await page.locator(":focus").getAttribute("aria-label"), "Instructions");

  const picker = page.getByLabel("Launch");
  await hand.pointAt(picker);
  await picker.press("ArrowDown");
  assert.is(await page.locator(".fact", { hasText: /^\d+ waves?$/ }).textContent(), "1 wave");
  assert.is(await page.locator(":focus").getAttribute("aria-label"), "Launch");
}

const WALKS = [
  ["a profile's lines, search and splits", attention, [linesMarkEachOther, findCountsAndSteps, splitsMove]],
  ["a finding, a far load and launches", far, [findingShowsBothEnds, waitLeadsToItsLoad, focusOutlivesFoldAndLaunch]],
];

for (const [lookName, look] of Object.entries(LOOKS)) {
  for (const [handName, hand] of Object.entries(HANDS)) {
    for (const [name, written, steps] of WALKS) {
      test(`${lookName}, by ${handName}: ${name}`, async () => {
        const page = await view(written, look);
        for (const step of steps) {
          await step(page, hand);
          // The keyboard's states are the pointer's, with a cursor too.
          if (handName === "keyboard") assert.equal(await accessibilityFaults(page), [], step.name);
        }
      });
    }
  }
}

runPageTests(test);
