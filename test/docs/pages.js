import { readdirSync, readFileSync } from "node:fs";

const FENCED_BLOCK = /^```(\w*)\n(.*?)^```/gms;

const DOCS = readdirSync("docs").filter((name) => name.endsWith(".md"));
export const DOC_PAGES = DOCS.map((name) => `docs/${name}`);
export const PAGES = ["README.md", "programs/README.md", "bench/README.md", ...DOC_PAGES];

export const proseOf = (page) => readFileSync(page, "utf8").replace(FENCED_BLOCK, "");

export function blocksIn(page, language) {
  const blocks = [...readFileSync(page, "utf8").matchAll(FENCED_BLOCK)];
  return blocks.filter(([, marked]) => marked === language).map(([, , text]) => text);
}
