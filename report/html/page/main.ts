// The script of the page. It runs in a browser, so it may import only what needs nothing of Node.
import { DATA_ELEMENT_ID, type PageData, type PageFinding } from "../data.js";
import { box, element } from "./dom.js";
import { awaitedBy, type Mark, marksOfFinding, marksOfInstruction } from "./focus.js";
import { layOut } from "./layout.js";
import { Listing } from "./listing.js";
import { Sidebar } from "./sidebar.js";
import { summary } from "./summary.js";
import { TimelinePanel } from "./timeline/panel.js";

/** Keeps the findings, the listing and the timeline on the same launch and the same instructions. */
class Page {
  private readonly top = box("");
  private readonly picker: HTMLSelectElement;
  private readonly sidebar: Sidebar;
  private readonly listing: Listing;
  private readonly timeline: TimelinePanel | undefined;

  constructor(private readonly data: PageData) {
    const texts = new Map(data.listing.flatMap(({ lines }) => lines.map((line) => [line.address, line.instruction])));
    const instructionAt = (address: number): string => texts.get(address) ?? `0x${address.toString(16)}`;
    this.picker = element(
      "select",
      { ariaLabel: "Launch", onchange: () => this.showLaunch() },
      ...data.launches.map(({ kernel }, launch) => element("option", {}, `launch ${launch + 1}: ${kernel}`)),
    );
    this.listing = new Listing(data, (address) => this.markInstruction(address));
    this.sidebar = new Sidebar(data, {
      instructionAt,
      showFinding: (finding) => this.showFinding(finding),
      showInstruction: (address) => this.showInstruction(address),
    });
    if (data.launches.some(({ timeline }) => timeline)) {
      this.timeline = new TimelinePanel({
        instructionAt,
        chooseSpan: (address, blamed) => this.showInstruction(address, [blamed]),
        chooseNothing: () => this.mark([]),
      });
    }
    document.title = `${data.kernel} - wavesan`;
    document.body.append(
      layOut({ header: this.top, side: this.sidebar.root, listing: this.listing.root, timeline: this.timeline?.root }),
    );
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.mark([]);
    });
  }

  async showLaunch(): Promise<void> {
    const { launches } = this.data;
    const launch = launches.at(this.picker.selectedIndex);
    this.top.replaceChildren(summary(this.data, launch, launches.length > 1 ? this.picker : undefined));
    this.mark([]);
    if (!launch) return;
    this.sidebar.showLaunch(launch);
    this.listing.showLaunch(launch);
    if (launch.timeline) await this.timeline?.show(launch.timeline);
  }

  private async showFinding(finding: PageFinding): Promise<void> {
    const { sighting } = finding;
    if (sighting && sighting.launch !== this.picker.selectedIndex) {
      this.picker.selectedIndex = sighting.launch;
      await this.showLaunch();
    }
    this.mark(marksOfFinding(finding), finding);
    this.listing.reveal();
  }

  private showInstruction(address: number, awaited?: readonly number[]): void {
    this.markInstruction(address, awaited);
    this.listing.reveal();
  }

  private markInstruction(address: number, awaited: readonly number[] = awaitedBy(this.listing.costAt(address))): void {
    this.mark(marksOfInstruction(address, awaited));
  }

  private mark(marks: readonly Mark[], finding?: PageFinding): void {
    this.sidebar.choose(finding);
    this.listing.mark(marks);
    this.timeline?.mark(marks, finding?.sighting);
  }
}

await new Page(JSON.parse(document.getElementById(DATA_ELEMENT_ID)?.textContent ?? "")).showLaunch();
document.body.ariaBusy = "false";
