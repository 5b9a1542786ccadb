import { STALL_MEANINGS } from "../../../emulator/profile/causes.js";
import type { PageData, PageLaunch } from "../data.js";
import { box, element, figure, percent, segment, text } from "./dom.js";
import { ISSUE_COLOUR, rankedStalls, STALL_COLOURS } from "./palette.js";

const fact = (value: string, label: string): HTMLElement => box("fact", element("b", {}, value), text("faint", label));

function factsOf(data: PageData, launch: PageLaunch | undefined): HTMLElement[] {
  if (!launch) return [fact(figure(data.instructions), "instructions"), fact(figure(data.waves), "waves")];
  const { achieved, wavesPerSimd, limitedBy } = launch.occupancy;
  return [
    fact(figure(launch.cycles), "cycles, estimated"),
    fact(figure(launch.costs.reduce((total, { runs }) => total + runs, 0)), "instructions"),
    fact(figure(launch.waves), "waves"),
    fact(`${achieved.toFixed(1)} of ${wavesPerSimd}`, `waves per SIMD (limit: ${limitedBy})`),
  ];
}

/** Where the waves' cycles went. It is also the key to every colour of the page. */
function breakdown({ stalls, waveCycles }: PageLaunch): HTMLElement {
  const ranked = rankedStalls(stalls);
  const issued = ranked.reduce((left, [, cycles]) => left - cycles, waveCycles);
  const parts = [
    { name: "issue", meaning: "issuing an instruction", colour: ISSUE_COLOUR, cycles: issued },
    ...ranked.map(([name, cycles]) => ({ name, meaning: STALL_MEANINGS[name], colour: STALL_COLOURS[name], cycles })),
  ];
  const shareOf = (cycles: number): number => cycles / Math.max(waveCycles, 1);
  const keys = parts.map(({ name, meaning, colour, cycles }) =>
    element(
      "li",
      { title: meaning },
      text("swatch", segment(colour, 1)),
      name,
      text("faint", percent(shareOf(cycles))),
    ),
  );
  return box(
    "breakdown",
    box("bar", ...parts.map(({ colour, cycles }) => segment(colour, shareOf(cycles)))),
    element("ul", {}, ...keys),
  );
}

export function summary(data: PageData, launch: PageLaunch | undefined, picker: HTMLElement | undefined): HTMLElement {
  const kernel = launch?.kernel ?? data.kernel;
  const title = box("title", element("h1", { title: kernel }, kernel), text("faint", data.subject));
  const verdict = text(`verdict ${data.isClean ? "clean" : "faulty"}`, data.verdict);
  return element(
    "header",
    {},
    box("headline", title, verdict, picker, box("facts", ...factsOf(data, launch))),
    launch && breakdown(launch),
  );
}
