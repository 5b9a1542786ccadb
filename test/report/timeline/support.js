// Reads the timeline as a reader does: by its text, its tooltips and its pixels.
import { linesOf } from "../../emulator/checks/twins.js";
import { launchOf } from "../../emulator/cycle/support.js";
import { nextFrame } from "../../support/browser.js";
import { saved, writePage } from "../page/support.js";

/** The pixels of a canvas that hold the names of rows. */
export const GUTTER = 168;

/** Profiles a row of `twins.js`. */
export function pageOfRow(row, flags = [], launch = launchOf(row)) {
  const source = saved("row.s", linesOf(row, true).join("\n"));
  return writePage("profile", source, "--launch", saved("row.json", JSON.stringify(launch)), ...flags);
}

export async function cyclesInView(page) {
  await nextFrame(page);
  const text = await page.locator(".timeline output").textContent();
  const [start, end] = text.replaceAll(",", "").match(/\d+/g).map(Number);
  return { start, end, length: end - start };
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** The listing holds only the rows in view. */
export async function clickInListing(page, text) {
  const [scroller, row] = [page.locator(".listing .scroller"), page.locator(".listing .line", { hasText: text })];
  for (let top = 0; (await row.count()) === 0 && top < 1000; top += 100) {
    await scroller.evaluate((element, scrollTop) => Object.assign(element, { scrollTop }), top);
    await nextFrame(page);
  }
  await row.click();
}

export const tooltipOf = (page) => page.locator(".timeline .tooltip:visible > div > *").allTextContents();
export const announced = (page) => page.locator(".timeline [role=status]").textContent();

/** Whether the reader can see all of an element, within one that may clip it. */
export async function isInside(inner, outer) {
  const [a, b] = [await inner.boundingBox(), await outer.boundingBox()];
  return a.x >= b.x && a.y >= b.y && a.x + a.width <= b.x + b.width && a.y + a.height <= b.y + b.height;
}

/** Where a pane's canvas has the colour that a property of some element has. */
export async function pixelsLike(page, pane, sample, property) {
  await nextFrame(page);
  const colour = await sample.evaluate((element, name) => getComputedStyle(element)[name], property);
  return page.locator(`${pane} canvas`).evaluate((canvas, wanted) => {
    // Chromium complains if a page's own canvas is read more than once.
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data, width, height } = copy.getImageData(0, 0, canvas.width, canvas.height);
    const found = [];
    for (let at = 0; at < width * height; at++) {
      const [red, green, blue, alpha] = data.subarray(4 * at, 4 * at + 4);
      if (alpha === 255 && wanted === `rgb(${red}, ${green}, ${blue})`)
        found.push({ x: at % width, y: Math.floor(at / width), fromRight: width - (at % width) });
    }
    return found;
  }, colour);
}

/** It runs in the page. Contrast is as WCAG 2 defines it, against the pixel that is under the text's start. */
function noteWriting() {
  const { fillText } = CanvasRenderingContext2D.prototype;
  const luminance = (rgb) => {
    const [r, g, b] = rgb.map((part) => (part <= 10 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const paper = getComputedStyle(document.body).backgroundColor.match(/\d+/g).map(Number);
  const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  window.written = [];
  CanvasRenderingContext2D.prototype.fillText = function (words, x, y) {
    probe.clearRect(0, 0, 1, 1);
    probe.drawImage(this.canvas, -Math.floor(this.getTransform().e + x + 1), -Math.floor(y));
    const [red, green, blue, alpha] = probe.getImageData(0, 0, 1, 1).data;
    const under = [red, green, blue].map((part, at) => (part * alpha + paper[at] * (255 - alpha)) / 255);
    const ink = this.fillStyle.match(/\w\w/g).map((part) => Number.parseInt(part, 16));
    const [darker, lighter] = [luminance(under), luminance(ink)].sort((a, b) => a - b);
    if (y >= 0 && y < this.canvas.height) window.written.push({ words, contrast: (lighter + 0.05) / (darker + 0.05) });
    fillText.call(this, words, x, y);
  };
  window.stopNoting = () => Object.assign(CanvasRenderingContext2D.prototype, { fillText });
}

/** The texts that an action writes on the canvases, each with its contrast. */
export async function writtenBy(page, action) {
  await nextFrame(page);
  await page.evaluate(noteWriting);
  await action();
  await nextFrame(page);
  return page.evaluate(() => window.stopNoting() && window.written);
}
