import { sumOf } from "../../../emulator/profile/sums.js";
import type { PageData, PageLaunch } from "../data.js";
import { box, element, figure, segment, text } from "./dom.js";
import { causeKeys, partsOf } from "./key.js";
import { shareOf } from "./wording.js";

const fact = (value: string, label: string, title = ""): HTMLElement =>
  element("span", { className: "fact", title }, element("b", {}, value), ` ${label}`);

const wavesFact = (waves: number): HTMLElement => fact(figure(waves), waves === 1 ? "wave" : "waves");

function factsOf(data: PageData, launch: PageLaunch | undefined): HTMLElement[] {
  if (!launch) return [fact(figure(data.instructions), "instructions"), wavesFact(data.waves)];
  const { achieved, wavesPerSimd } = launch.occupancy;
  return [
    fact(figure(launch.cycles), "cycles, estimated", "From the dispatch to the end of the last wave"),
    launch.sampling ? fact(figure(launch.waves), "waves sampled") : wavesFact(launch.waves),
    fact(`${achieved} of ${wavesPerSimd}`, "waves per SIMD", "Achieved, of those that fit"),
  ];
}

/** Where the waves' cycles went. It is also the key to the colours of the page. */
function breakdown(launch: PageLaunch): HTMLElement {
  const { stalls, waveCycles, costs } = launch;
  const spent = { stalls, issueCycles: sumOf(costs, ({ issueCycles }) => issueCycles) };
  return box(
    "breakdown",
    box("bar", ...partsOf(spent).map(({ colour, cycles }) => segment(colour, cycles / waveCycles))),
    causeKeys(spent, (cycles) => shareOf(cycles, waveCycles)),
  );
}

/** What ran, the verdict, and the launch in a few figures and sentences. */
export class Header {
  readonly root: HTMLElement;
  private readonly name = element("h1", {});
  private readonly facts = box("facts");
  private readonly summary = box("summary");
  private readonly picker: HTMLSelectElement;

  constructor(
    private readonly data: PageData,
    switches: HTMLElement,
    showLaunch: (launch: number) => void,
  ) {
    const { launches, target, file = "", verdict, isClean } = data;
    this.picker = element(
      "select",
      { ariaLabel: "Launch", onchange: () => showLaunch(this.picker.selectedIndex) },
      ...launches.map(({ kernel }, launch) => element("option", {}, `launch ${launch + 1}: ${kernel}`)),
    );
    const headline = box(
      "headline",
      box("title", this.name, text("target", target), element("span", { className: "faint", title: file }, file)),
      text(`verdict ${isClean ? "clean" : "faulty"}`, verdict),
      launches.length > 1 && this.picker,
      box("tail", this.facts, switches),
    );
    this.root = element("header", {}, headline, this.summary);
  }

  showLaunch(index: number): void {
    const { data, name } = this;
    const launch = data.launches.at(index);
    this.picker.selectedIndex = index;
    name.textContent = launch?.kernel ?? data.kernel;
    name.title = name.textContent;
    this.facts.replaceChildren(...factsOf(data, launch));
    if (!launch) return;
    this.summary.replaceChildren(
      element("p", { className: "limit" }, launch.limit),
      element("p", { className: "sampling" }, launch.sampling),
      breakdown(launch),
    );
  }
}
