// What each stage found in each object, kept in a file of JSON lines so that a run can be resumed.
import { appendFileSync, existsSync, readFileSync } from "node:fs";

export class Results {
  known = new Map();

  /** With no file, nothing is kept. */
  constructor(file) {
    this.file = file;
    const lines = file && existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
    for (const { key, result } of lines.map((line) => JSON.parse(line))) this.known.set(key, result);
  }

  async of(key, compute) {
    if (this.known.has(key)) return this.known.get(key);
    const result = await compute();
    this.known.set(key, result);
    if (this.file) appendFileSync(this.file, `${JSON.stringify({ key, result })}\n`);
    return result;
  }
}
