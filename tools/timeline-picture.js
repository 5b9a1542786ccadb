// Takes docs/timeline.png, after `npm run build`.
import { join } from "node:path";
import { scratchDirectory, wavesan } from "../test/cli/support.js";
import { closeBrowser, openPage } from "../test/support/browser.js";

const file = join(scratchDirectory(), "page.html");
const args = ["profile", "block-sum-race-gfx942.hsaco", "--launch", "block-sum.json", "--html", file];
wavesan(args, { cwd: "programs/kernels" });

const { page } = await openPage(file, { viewport: { width: 1360, height: 880 } });
await page.getByText(/^cycles [\d,]+ to/).waitFor();
await page.locator(".finding").first().click();
await page.getByLabel("Zoom out").click({ clickCount: 2 });
await page.evaluate(() => new Promise(requestAnimationFrame));
await page.screenshot({ path: "docs/timeline.png" });
await closeBrowser();
