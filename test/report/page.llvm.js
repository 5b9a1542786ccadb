// The page of `--html`, as Chromium shows it.
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { nextFrame } from "../support/browser.js";
import { runPageTests, saved, view, writePage } from "./page/support.js";

const KERNELS = "programs/kernels";
const ADD = [`${KERNELS}/missing-wait.s`, "--launch", `${KERNELS}/add.json`];
const ADD_SOURCE = readFileSync(ADD[0], "utf8");
const FAULT = "v_add_f32_e32 v1, v1, v2";
const LOAD = "global_load_b32 v2, v0, s[6:7]";
const MARKUP = "</script><!--<i class='injected'>&amp;</i><script>document.title=1</script>$&";

async function pageOf(...args) {
  const written = writePage(...args);
  return { ...written, page: await view(written) };
}

async function cyclesInView(page) {
  await nextFrame(page);
  const text = await page.locator("output").textContent();
  const [start, end] = text.replaceAll(",", "").match(/\d+/g).map(Number);
  return { start, end, length: end - start };
}

/** The marked rows that lie wholly inside the listing's window. */
function markedRows(page) {
  return page.locator(".listing .scroller").evaluate((scroller) => {
    const { top, bottom } = scroller.getBoundingClientRect();
    return [...scroller.querySelectorAll(".line:has(.tag)")]
      .filter((row) => row.getBoundingClientRect().top >= top && row.getBoundingClientRect().bottom <= bottom)
      .map((row) => [row.querySelector(".tag").textContent, row.querySelector("code").textContent]);
  });
}

/** What the tooltip says along a grid of points of the chosen wave. */
function tooltipsOfWave(page) {
  return page.locator(".one-wave canvas").evaluate((canvas) => {
    const { left, right, top, bottom } = canvas.getBoundingClientRect();
    const texts = new Set();
    for (let clientY = top; clientY < bottom; clientY += 2) {
      for (let clientX = left; clientX < right; clientX += 40) {
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
        const parts = document.querySelectorAll(".tooltip b, .tooltip code");
        texts.add([...parts].map((part) => part.textContent).join(" | "));
      }
    }
    return [...texts];
  });
}

test("markup in the names of a kernel, a label and a file stays text", async () => {
  const source = ADD_SOURCE.replace(/(?<=\s|-)add\b/g, () => `"${MARKUP}"`).replace("\ts_endpgm", '"<b>done":\n$&');
  const file = saved("<img class=injected>.s", source);
  const { page, report } = await pageOf("profile", file, ...ADD.slice(1));
  assert.is(report.kernel, MARKUP);
  assert.is(await page.locator("h1").textContent(), MARKUP);
  assert.is(await page.title(), `${MARKUP} - wavesan`);
  assert.is(await page.locator(".listing .function").textContent(), `${MARKUP}:`);
  assert.is(await page.locator(".row.label").textContent(), "<b>done:");
  const card = await page.locator(".finding").textContent();
  for (const name of [file, MARKUP]) assert.match(card, name);
  assert.is(await page.locator(".injected").count(), 0);
  assert.is(await page.locator("script").count(), 2);
});

test("clicking a finding shows both of its instructions, however far apart they are", async () => {
  const file = saved("far.s", ADD_SOURCE.replace("\tv_add_f32", ".rept 3000\ns_nop 0\n.endr\n$&"));
  const { page } = await pageOf("profile", file, ...ADD.slice(1));
  await page.keyboard.press("Escape");
  assert.equal(await markedRows(page), []);
  await page.locator(".finding").click();
  assert.equal(await markedRows(page), [
    ["load", LOAD],
    ["fault", FAULT],
  ]);
  await page.locator(".fold").click();
  assert.equal(await markedRows(page), [["load", LOAD]]);
  await page.keyboard.press("Escape");
  assert.equal(await markedRows(page), []);
});

test("the listing gives the profile's stalls, and a wait leads to its load", async () => {
  const { page, report } = await pageOf("profile", ...ADD);
  const { stallCycles } = report.profiles[0].instructions.find(({ at }) => at.instruction === "s_waitcnt vmcnt(1)");
  const row = page.locator(".listing .line", { hasText: "s_waitcnt vmcnt(1)" });
  assert.is(await row.locator(".stalled").textContent(), stallCycles.toLocaleString("en"));
  await row.click();
  assert.equal(await markedRows(page), [["waited for, 100.0%", "global_load_b32 v1, v0, s[4:5]"]]);
  await page.getByPlaceholder("Find").fill("GLOBAL_STORE");
  await page.keyboard.press("Enter");
  assert.match(await page.locator(".listing .cursor").textContent(), "global_store_b32");
});

test("the timeline draws stalls, operations in flight and counter levels", async () => {
  const { page } = await pageOf("profile", ...ADD);
  await page.keyboard.press("Escape");
  await page.getByLabel("Show all cycles").click();
  await nextFrame(page);
  const tooltips = await tooltipsOfWave(page);
  const wait = "waiting for global memory or scratch | s_waitcnt vmcnt(1) | for global_load_b32 v1, v0, s[4:5]";
  for (const expected of [wait, `in flight on vmcnt | ${LOAD}`, "vmcnt is 2", "vscnt is 1"]) {
    assert.ok(tooltips.includes(expected), expected);
  }
  const showsKeyColour = await page.locator("header li", { hasText: "vector-memory" }).evaluate((key) => {
    const canvas = document.querySelector(".all-waves canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 2, canvas.width, 1);
    const colour = key.querySelector(".segment").style.background;
    return data.some((red, at) => at % 4 === 0 && colour === `rgb(${red}, ${data[at + 1]}, ${data[at + 2]})`);
  });
  assert.ok(showsKeyColour);
});

test("the wheel zooms, dragging pans, and All shows the whole launch again", async () => {
  const { page } = await pageOf("profile", ...ADD);
  await page.getByLabel("Show all cycles").click();
  const whole = await cyclesInView(page);
  await page.locator(".all-waves canvas").hover({ position: { x: 700, y: 10 } });
  await page.mouse.wheel(0, -400);
  await page.getByText(`cycles ${whole.start} to`).waitFor({ state: "detached" });
  const zoomed = await cyclesInView(page);
  assert.ok(Math.abs(zoomed.length - whole.length / 4) < 2);
  await page.mouse.down();
  await page.mouse.move(700, 650);
  await page.mouse.up();
  assert.ok((await cyclesInView(page)).start > zoomed.start);
  await page.getByLabel("Show all cycles").click();
  assert.equal(await cyclesInView(page), whole);
});

test("each launch has its own figures", async () => {
  const { args } = JSON.parse(readFileSync(ADD[2], "utf8"));
  const launch = saved("two.json", JSON.stringify({ launches: [64, 32].map((size) => ({ groupSize: [size], args })) }));
  const { page } = await pageOf("profile", ADD[0], "--launch", launch);
  const waves = () =>
    page
      .locator(".fact", { hasText: /\d waves$/ })
      .locator("b")
      .textContent();
  assert.is(await waves(), "2");
  await page.getByLabel("Launch").selectOption({ index: 1 });
  assert.is(await waves(), "1");
});

test("a timeline that is cut short says so", async () => {
  const { page, stderr } = await pageOf("run", ...ADD, "--engine", "cycle", "--max-events", "1");
  assert.match(await page.locator(".warning").textContent(), "--max-events");
  assert.match(stderr, "--max-events");
});

test("without the cycle engine, the page has the findings and the listing", async () => {
  const { page } = await pageOf("run", ...ADD);
  await page.locator(".finding").click();
  assert.is((await markedRows(page)).length, 2);
  assert.is(await page.locator(".timeline").count(), 0);
});

runPageTests(test);
