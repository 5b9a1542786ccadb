// Writes pages with the built command, and opens them as a reader would.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { scratchDirectory, wavesan } from "../../cli/support.js";
import { closeBrowser, nextFrame, openPage } from "../../support/browser.js";

/** In milliseconds. Only a test that fails waits that long. */
const PATIENCE = 15_000;

const directory = scratchDirectory();
const opened = [];
let pagesWritten = 0;

export function saved(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

/** Runs the command with `--html`. Gives the page's file beside the JSON report and what else the command said. */
export function writePage(...args) {
  const file = join(directory, `${pagesWritten++}.html`);
  return { file, ...wavesan([...args, "--html", file, "--format", "json"]) };
}

/** Resolves when the page has drawn all that it opens with. `look` is one of `LOOKS`. */
export async function view({ file }, look) {
  const { page, complaints } = await openPage(file, look);
  opened.push({ page, complaints });
  page.setDefaultTimeout(PATIENCE);
  await page.locator("body[aria-busy=false]").waitFor();
  await nextFrame(page);
  return page;
}

/** Closes each test's pages, and ends the file with a test that none of them complained. */
export function runPageTests(test) {
  test("no page had an error or asked for another file", () => {
    assert.equal(
      opened.flatMap(({ complaints }) => complaints),
      [],
    );
  });
  test.after.each(() => Promise.all(opened.map(({ page }) => page.close())));
  test.after(closeBrowser);
  test.run();
}
