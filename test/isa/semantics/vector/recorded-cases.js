import { readFileSync } from "node:fs";

const FIXTURE = new URL("fixtures/cases.generated.jsonl", import.meta.url);

/** What LLVM says that instructions give for the sources in `inputs.js`. The first line names the generator. */
export const RECORDED_CASES = readFileSync(FIXTURE, "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => JSON.parse(line));
