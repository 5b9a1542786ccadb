// What the page says, against the text and JSON reports and counts by hand.
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { wavesan } from "../../cli/support.js";
import { profileCommand, TRITON_KERNELS } from "../../cli/triton-kernels.js";
import { accessibilityFaults, LOOKS } from "../../support/browser.js";
import { detailsOf, markedRows, rowsInView, tab, tagsInView } from "./hands.js";
import { ADD_LAUNCH, ADD_SOURCE, ATTENTION, FAULT, farLoads, GEMM, nestedLoops, SECOND_LOAD } from "./kernels.js";
import { runPageTests, saved, view, writePage } from "./support.js";

const MARKUP = "</script><!--<i class='injected'>&amp;</i><script>document.title=1</script>$&";
const TALL = { viewport: { width: 1900, height: 1300 } };

const attention = writePage(...ATTENTION);
const [profile] = attention.report.profiles;

const shareOf = (cycles) => `${((100 * cycles) / profile.waveCycles).toFixed(1)}%`;
const grouped = (value) => value.toLocaleString("en");
const plain = (text) =>
  text
    .replace(/(?<=\d),(?=\d{3})/g, "")
    .trim()
    .toLowerCase()
    .replace(/\s+/g, " ");
const find = (page, query) => page.getByPlaceholder("Find").fill(query);

/** The lines of a command's profile, as it prints them, that its page lacks. */
async function linesMissingFrom(page, command) {
  for (const more of await page.locator(".ranking > button").elementHandles()) await more.dispatchEvent("click");
  const shown = await page
    .locator(".summary > p, .panel > p, .findings > p, .ranking h2, .ranking [role=row]")
    .evaluateAll((parts) => parts.map((part) => [...part.childNodes].map((cell) => cell.title || cell.textContent)));
  const onPage = new Set(shown.map((cells) => plain(cells.join(" "))));
  // The last line is the verdict.
  const lines = wavesan(command).stdout.split("\n").map(plain).filter(Boolean).slice(0, -1);
  assert.ok(lines.length > 40);
  return lines.filter((line) => !onPage.has(line));
}

test("every row of the text report is on the page, which has more", async () => {
  const page = await view(attention);
  assert.equal(await linesMissingFrom(page, ATTENTION), []);
  assert.is(await page.locator("[aria-label^='costliest instructions'] [role=rowgroup]").count(), 100);
});

for (const kernel of TRITON_KERNELS) {
  test(`the page of ${kernel.name} has the trips and the matrix cycles that its source gives`, async () => {
    const page = await view(kernel.name === "flash_attention" ? attention : writePage(...profileCommand(kernel)));
    const cellsOf = (table, row) =>
      page.locator(`[aria-label^='${table}'] [role=row]`, { hasText: row }).first().locator("> *").allTextContents();
    assert.is((await cellsOf("pipes", "matrix"))[1], grouped(kernel.matrixCycles));
    assert.is((await cellsOf("loops", `kernel.py:${kernel.loop.line}`))[2], grouped(kernel.loop.trips));
  });
}

test("a sample is owned up to in the header, and a baseline's tables come first", async () => {
  const count = 2 ** 23;
  const vector = { buffer: { dtype: "f32", count, fill: 1 } };
  const launch = { groups: count / 256, groupSize: 256, args: [{ f32: 2 }, vector, vector, { u32: count }] };
  const saxpy = ["programs/kernels/saxpy-gfx1100.hsaco", "--launch", saved("large.json", JSON.stringify(launch))];
  const small = wavesan(["profile", saxpy[0], "--launch", "programs/kernels/saxpy.json", "--format", "json"]);
  const command = ["profile", ...saxpy, "--baseline", saved("before.json", small.stdout)];
  const page = await view(writePage(...command, "--max-events", "1000"));
  assert.match(await page.locator("header").innerText(), /From a sample of \d+ of \d+ work-groups/);
  assert.is(await page.getByRole("tab", { selected: true }).textContent(), "Baseline");
  assert.equal(await linesMissingFrom(page, command), []);
});

test("the header, the listing and the sums by line have the figures of the JSON report", async () => {
  const page = await view(attention, TALL);
  assert.match(await page.locator(".facts").textContent(), `${grouped(profile.cycles)} cycles`);
  const rows = (await rowsInView(page, "listing")).filter(({ address }) => address);
  assert.ok(rows.length > 20);
  for (const { address, code, runs, cost, stalled } of rows) {
    const own = profile.instructions.find(({ at }) => at.address === Number.parseInt(address, 16));
    const stall = own.stallCycles > 0 ? grouped(own.stallCycles) : "";
    assert.equal([code, runs, cost, stalled], [own.at.instruction, grouped(own.runs), shareOf(own.cost), stall]);
  }
  const sums = (await rowsInView(page, "source")).filter(({ cost }) => cost);
  assert.equal(
    sums.map(({ number, cost }) => [Number(number), cost]),
    profile.lines.toSorted((a, b) => a.line - b.line).map(({ line, cost }) => [line, shareOf(cost)]),
  );
});

for (const width of [700, 1024]) {
  test(`at ${width} by 720, the page opens on the costliest line, with room to read it`, async () => {
    const page = await view(attention, { viewport: { width, height: 720 } });
    const [{ line, cost }] = profile.lines;
    assert.match(await detailsOf(page), new RegExp(`^kernel.py:${line}[^]*${shareOf(cost)}`));
    assert.is((await markedRows(page, "listing"))[0].origin, `kernel.py:${line}`);
    assert.ok((await rowsInView(page, "listing")).length > 12);
    const [list, code] = await Promise.all(
      [".listing .scroller", ".listing .cursor code"].map((part) => page.locator(part).boundingBox()),
    );
    assert.ok(list.x + list.width - code.x > width / 3);
    assert.is(await page.evaluate(() => document.documentElement.scrollWidth), width);
  });
}

test("the source keeps its cursor and the focus when a narrower window makes it a tab", async () => {
  const page = await view(attention);
  await page.locator(".source .scroller").press("ArrowUp");
  await page.setViewportSize(LOOKS["narrow and light"].viewport);
  await tab(page, "Source").waitFor();
  await page.keyboard.press("ArrowUp");
  const { number } = (await rowsInView(page, "source")).find(({ hasCursor }) => hasCursor);
  const above = profile.lines.map(({ line }) => line).filter((line) => line < profile.lines[0].line);
  assert.is(Number(number), above.sort((a, b) => b - a)[1]);
});

test("inlined code bears the user's line, and its chain is one step away", async () => {
  const page = await view(attention);
  await find(page, "standard.py:293");
  const row = (await rowsInView(page, "listing")).find(({ hasCursor }) => hasCursor);
  assert.is(row.origin, "kernel.py:26");
  assert.match(await detailsOf(page), /inlined from\s+standard.py:293/);
});

test("loops are bracketed, one inside another, in all their ranges", async () => {
  const written = writePage(...nestedLoops());
  const page = await view(written, TALL);
  const [outer, inner] = written.report.profiles[0].loops.map(({ cyclesPerTrip }) => cyclesPerTrip.toFixed(1));
  const rows = await rowsInView(page, "listing");
  assert.equal(
    rows.filter(({ words }) => words?.startsWith("loop")).map(({ words }) => words),
    [
      `loop 1: 3 trips per entry, ${outer} cycles each`,
      `loop 2: 4 trips per entry, ${inner} cycles each`,
      "loop 1, continued",
    ],
  );
  assert.equal(
    rows.filter(({ code }) => code).map(({ brackets }) => brackets),
    [0, 1, 2, 2, 2, 1, 1, 0, 1, 1, 1],
  );
  await tab(page, "Loops").click();
  await page.getByRole("row", { name: "loop 2 in loop 1" }).click();
  assert.is((await markedRows(page, "listing")).length, 3);
});

test("advice and matrix instructions stand out, and every tab is accessible, in light and dark", async () => {
  const written = writePage(...GEMM);
  for (const look of [LOOKS["narrow and light"], LOOKS["wide and dark"]]) {
    const page = await view(written, look);
    await find(page, "0-first.s:17");
    const rows = await rowsInView(page, "listing");
    const adviceOn = (start) => rows.findLast(({ code }) => code?.startsWith(start)).advice;
    assert.equal(["ds_read_b128", "s_waitcnt lgkmcnt(0)"].map(adviceOn), ["bank conflicts", "too early"]);
    const colourOf = (text) =>
      page.locator(".listing code", { hasText: text }).evaluateAll(([code]) => getComputedStyle(code).color);
    assert.is.not(await colourOf("v_mfma"), await colourOf("ds_read"));
    for (const button of await page.getByRole("tab").all()) {
      await button.click();
      assert.equal(await accessibilityFaults(page, ".side"), []);
    }
    assert.equal(await accessibilityFaults(page), []);
  }
});

test("in the dark, rows that did not run can still be read", async () => {
  const page = await view(attention, LOOKS["narrow and dark"]);
  await page.locator(".listing .scroller").press("Home");
  assert.ok((await page.locator(".listing .idle").count()) > 0);
  assert.equal(await accessibilityFaults(page, ".listing"), []);
});

test("the source stands beside the listing, and a search for line 1 does not find line 12", async () => {
  const page = await view(writePage(...farLoads(3)));
  assert.not.ok(await page.locator(".source").isVisible());
  await page.getByRole("button", { name: "Source" }).click();
  await find(page, "far-3.s:1");
  assert.is(await page.locator(".finder [role=status]").textContent(), "no match");
  await find(page, "far-3.s:12");
  await page.locator(".listing .cursor").click();
  const [{ number, code }] = await markedRows(page, "source");
  assert.equal([number, code.trim()], ["12", ADD_SOURCE.split("\n")[11].trim()]);
});

test("with 50,000 instructions, the page opens on both ends of its finding and holds few rows", async () => {
  const page = await view(writePage(...farLoads(50_000).with(0, "run")));
  assert.equal(await tagsInView(page), [
    ["load", SECOND_LOAD],
    ["fault", FAULT],
  ]);
  await page.keyboard.press("Escape");
  await find(page, "s_nop");
  assert.is(await page.locator(".finder [role=status]").textContent(), "1 of 50,000");
  assert.ok((await page.locator(".row").count()) < 100);
  assert.is(await page.locator(".timeline, .cost").count(), 0);
});

test("a race's card names one wave first, in its message and below it", async () => {
  const race = ["programs/rules/lds-race/faulty.s", "--launch", "programs/rules/lds-race/launch.json"];
  const page = await view(writePage("profile", ...race));
  const card = await page.locator(".finding").first().textContent();
  assert.is(card.match(/in group \(0, 0, 0\), wave (\d+)/)[1], card.match(/wave (\d+)/)[1]);
});

test("markup in the names of a kernel, a label and a file, and in the source, stays text", async () => {
  const source = ADD_SOURCE.replace(/(?<=\s|-)add\b/g, () => `"${MARKUP}"`).replace("\ts_endpgm", '"<b>done":\n$&');
  const file = saved("<img class=injected>.s", source);
  const written = writePage("profile", file, ...ADD_LAUNCH);
  const page = await view(written);
  await page.getByRole("button", { name: "Source" }).click();
  assert.is(written.report.kernel, MARKUP);
  assert.is(await page.locator("h1").textContent(), MARKUP);
  assert.is(await page.title(), `${MARKUP} - wavesan`);
  assert.is(await page.locator(".listing .function").textContent(), `${MARKUP}:`);
  assert.is(await page.locator(".row.label").textContent(), "<b>done:");
  assert.ok((await rowsInView(page, "source")).some(({ code }) => code === '"<b>done":'));
  const card = await page.locator(".finding").textContent();
  for (const name of [file, MARKUP]) assert.match(card, name);
  assert.is(await page.locator(".injected").count(), 0);
  assert.is(await page.locator("script").count(), 2);
  assert.match(
    readFileSync(written.file, "utf8"),
    /"default-src 'none'; script-src 'sha256-[^']+'; style-src 'sha256-[^']+'"/,
  );
});

runPageTests(test);
