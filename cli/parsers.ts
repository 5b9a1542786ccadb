// Parsers for the values of flags.
import { InvalidArgumentError } from "commander";
import type { GroupChoice } from "../api/launch/grid.js";
import { MAX_GROUPS_RUN } from "../api/limits.js";
import type { Checks } from "../api/run-options.js";
import type { Rule } from "../isa/finding.js";
import type { WaveSize } from "../isa/targets.js";

/** Takes 1000000, 1_000_000, 1e6 and 0x10. */
export function wholeNumber(text: string): number {
  const value = Number(text.replaceAll("_", ""));
  if (!/\d/.test(text) || !Number.isSafeInteger(value) || value < 0) {
    throw new InvalidArgumentError("It must be a whole number.");
  }
  return value;
}

export function waveSize(text: string): WaveSize {
  const size = Number(text);
  if (size !== 32 && size !== 64) throw new InvalidArgumentError("It must be 32 or 64.");
  return size;
}

/** The library checks the names. */
export function checks(text: string): Checks {
  return text === "all" || text === "none" ? text : text.split(",").map((name) => name.trim() as Rule);
}

export const repeated = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

/** Takes numbers, ranges and coordinates, as in "0,5-7,2:1:0". */
export function groupList(text: string): GroupChoice[] {
  let total = 0;
  return text.split(",").flatMap((item): GroupChoice[] => {
    if (/^\s*\d+(:\d+){1,2}\s*$/.test(item)) return [item.split(":").map(Number)];
    const [, first, last = first] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(item) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (!(length > 0)) throw new InvalidArgumentError("It must list numbers, ranges or x:y:z, as in 0,5-7,2:1:0.");
    total += length;
    if (total > MAX_GROUPS_RUN) throw new InvalidArgumentError(`It may list at most ${MAX_GROUPS_RUN} groups.`);
    return Array.from({ length }, (_, index) => Number(first) + index);
  });
}
