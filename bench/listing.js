// Times the listing and the source of the page in Chromium, after `npm run build`.
//   node bench/listing.js
// The same kernel is padded to two lengths, so that the ratio shows what its instructions cost.
import { farLoads } from "../test/report/page/kernels.js";
import { view, writePage } from "../test/report/page/support.js";
import { closeBrowser, nextFrame, processorClockOf } from "../test/support/browser.js";

const LENGTHS = [500, 50_000];
const REPEATS = 10;

const ACTIONS = {
  "page down": (page) => page.locator(".listing .scroller").press("PageDown"),
  "choose a finding": (page) => page.locator(".finding").dispatchEvent("click"),
  "find, every row a match": (page, repeat) => page.getByPlaceholder("Find").fill(["s_no", "s_nop"][repeat % 2]),
};

const rows = [];
for (const length of LENGTHS) {
  const page = await view(writePage(...farLoads(length)));
  const millisecondsUsed = await processorClockOf(page);
  const row = {
    instructions: length,
    "opening by the clock, ms": Math.round(await page.evaluate(() => performance.now())),
  };
  for (const [name, act] of Object.entries(ACTIONS)) {
    await page.keyboard.press("Escape");
    const before = await millisecondsUsed();
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      await act(page, repeat);
      await nextFrame(page);
    }
    row[`${name}, ms`] = Math.round(((await millisecondsUsed()) - before) / REPEATS);
  }
  rows.push(row);
  await page.close();
}
await closeBrowser();
console.table(rows);
