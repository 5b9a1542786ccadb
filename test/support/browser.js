// Drives the Chromium on PATH, or the one that the variable CHROMIUM names.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** The windows in which the page must work, as options of `openPage`, by name. */
export const LOOKS = {
  "narrow and light": { viewport: { width: 700, height: 720 }, colorScheme: "light" },
  "narrow and dark": { viewport: { width: 700, height: 720 }, colorScheme: "dark" },
  "wide and light": { viewport: { width: 1400, height: 900 }, colorScheme: "light" },
  "wide and dark": { viewport: { width: 1400, height: 900 }, colorScheme: "dark" },
};

let browser;

function executablePath() {
  const onPath = process.env.PATH.split(delimiter).map((directory) => join(directory, "chromium"));
  const found = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error("there is no chromium on PATH; install it, or set CHROMIUM");
  return found;
}

/** `complaints` collects the page's errors, what it logs, and every request beyond the file itself. */
export async function openPage(file, options = {}) {
  browser ??= await chromium.launch({ executablePath: executablePath(), args: FLAGS });
  const page = await browser.newPage({ viewport: { width: 1400, height: 860 }, ...options });
  const url = pathToFileURL(file).href;
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("request", (request) => request.url() === url || complaints.push(`a request for ${request.url()}`));
  await page.goto(url);
  return { page, complaints };
}

export const nextFrame = (page) => page.evaluate(() => new Promise(requestAnimationFrame));

/** What axe-core finds serious or critical. It comes in through the debugger, so the page's policy stays in force. */
export async function accessibilityFaults(page, selector = "html") {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(
    (part) => window.axe.run(part, { preload: false, resultTypes: ["violations"] }),
    selector,
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

/** Reads the milliseconds that the page's thread has used, which other work disturbs less than it does a clock. */
export async function processorClockOf(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
  };
}

export async function closeBrowser() {
  await browser?.close();
  browser = undefined;
}
