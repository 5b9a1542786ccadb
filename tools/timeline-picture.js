// Takes docs/timeline.png, after `npm run build`.
import { join } from "node:path";
import { scratchDirectory, wavesan } from "../test/cli/support.js";
import { closeBrowser, nextFrame, openPage } from "../test/support/browser.js";

const file = join(scratchDirectory(), "page.html");
const args = ["profile", "block-sum-race-gfx942.hsaco", "--launch", "block-sum.json", "--html", file];
wavesan(args, { cwd: "programs/kernels" });

const { page } = await openPage(file, { viewport: { width: 1360, height: 880 } });
await page.locator("body[aria-busy=false]").waitFor();
await page.locator(".finding", { hasText: "lds-race" }).click();
await page.mouse.move(0, 0);
await nextFrame(page);
await page.screenshot({ path: "docs/timeline.png" });
await closeBrowser();
