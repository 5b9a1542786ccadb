import { readdirSync, readFileSync } from "node:fs";

const FENCED_BLOCK = /^```(\w*)\n(.*?)^```/gms;

const DOCS = readdirSync("docs", { recursive: true }).filter((name) => name.endsWith(".md"));
export const DOC_PAGES = DOCS.map((name) => `docs/${name}`);
export const PAGES = [
  "README.md",
  "programs/README.md",
  "bench/README.md",
  "tools/README.md",
  "CHANGELOG.md",
  ...DOC_PAGES,
];

export const TUNING_GUIDE = "docs/tuning.md";

export const proseOf = (page) => readFileSync(page, "utf8").replace(FENCED_BLOCK, "");

export const fencedBlocks = (page) =>
  [...readFileSync(page, "utf8").matchAll(FENCED_BLOCK)].map(([, language, text]) => ({ language, text }));

export function blocksIn(page, language) {
  const blocks = fencedBlocks(page).filter((block) => block.language === language);
  return blocks.map(({ text }) => text);
}

export const withoutTime = (report) => report.replace(/[\d.]+ s\)/g, "");
