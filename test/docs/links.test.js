import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { DOC_PAGES, PAGES, proseOf } from "./pages.js";

function relativeLinks(page) {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link).filter((link) => !/^\w+:/.test(link));
}

/** As GitHub makes them from headings. */
function anchorsOf(page) {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

function isBroken(link, page) {
  const [path, anchor] = link.split("#");
  const file = path ? join(dirname(page), path) : page;
  return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
}

for (const page of PAGES) {
  test(`each link of ${page} leads to a file and a heading that exist`, () => {
    const broken = relativeLinks(page).filter((link) => isBroken(link, page));
    assert.equal(broken, []);
  });
}

test("the README links to every page of docs/", () => {
  const linked = relativeLinks("README.md");
  const unlisted = DOC_PAGES.filter((page) => !linked.includes(page));
  assert.equal(unlisted, []);
});

test.run();
