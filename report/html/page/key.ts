// The key to the colours of causes, which the listing and the timeline share.
import { STALL_MEANINGS, type Stalls } from "../../../emulator/profile/causes.js";
import { element, swatch, text } from "./dom.js";
import { ISSUE_COLOUR, rankedStalls, STALL_COLOURS } from "./palette.js";

interface Spent {
  readonly issueCycles?: number;
  readonly stalls: Stalls;
}

interface Part {
  readonly name: string;
  readonly meaning: string;
  readonly colour: string;
  readonly cycles: number;
}

/** Issue, and then the costliest first. */
export function partsOf({ issueCycles = 0, stalls }: Spent): Part[] {
  const issue = { name: "issue", meaning: "issuing an instruction", colour: ISSUE_COLOUR, cycles: issueCycles };
  const causes = rankedStalls(stalls).map(([name, cycles]) => {
    return { name, meaning: STALL_MEANINGS[name], colour: STALL_COLOURS[name], cycles };
  });
  return [issue, ...causes].filter(({ cycles }) => cycles > 0);
}

export function causeKeys(spent: Spent, figureOf: (cycles: number) => string): HTMLElement {
  const keys = partsOf(spent).map(({ name, meaning, colour, cycles }) =>
    element("li", { title: meaning }, swatch(colour), name, text("faint", figureOf(cycles))),
  );
  return element("ul", { className: "key" }, ...keys);
}

const COLOURS_BY_NAME = new Map([["issue", ISSUE_COLOUR], ...Object.entries(STALL_COLOURS)]);

export const colourOfCause = (name: string): string | undefined => COLOURS_BY_NAME.get(name);
