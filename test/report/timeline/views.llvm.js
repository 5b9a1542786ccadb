// The timeline of the page, as Chromium shows it.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { nextFrame } from "../../support/browser.js";
import { runPageTests, view, writePage } from "../page/support.js";

const KERNELS = "programs/kernels";
const ADD = [`${KERNELS}/missing-wait.s`, "--launch", `${KERNELS}/add.json`];
const LOAD = "global_load_b32 v2, v0, s[6:7]";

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

test("a timeline that is cut short says so", async () => {
  const { page, stderr } = await pageOf("run", ...ADD, "--engine", "cycle", "--max-events", "1");
  assert.match(await page.locator(".warning").textContent(), "--max-events");
  assert.match(stderr, "--max-events");
});

runPageTests(test);
