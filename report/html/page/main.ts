// The script of the page. It runs in a browser, so it may import only what needs nothing of Node.
import type { Subject } from "../../profile/ranking.js";
import { DATA_ELEMENT_ID, type PageData, type PageFinding } from "../data.js";
import { Listing } from "./code/listing.js";
import { hasSource, Source } from "./code/source.js";
import { Costs } from "./costs.js";
import { Describer } from "./details/describe.js";
import { Details } from "./details/details.js";
import { box } from "./dom.js";
import { type Actions, type Focus, focusOf, focusOfFinding, focusOfSpan, NOTHING } from "./focus.js";
import { Header } from "./header.js";
import { layOut } from "./layout.js";
import { Program } from "./program.js";
import { Side } from "./side/side.js";
import { TimelinePanel } from "./timeline/panel.js";

/** Keeps all panes on the same launch and the same instructions. */
class Page {
  private readonly program: Program;
  private readonly header: Header;
  private readonly side: Side;
  private readonly listing: Listing;
  private readonly details = new Details();
  private readonly source: Source | undefined;
  private readonly timeline: TimelinePanel | undefined;
  private costs: Costs;
  private launch: number | undefined;

  private readonly actions: Actions = {
    choose: (subject) => this.choose(subject),
    chooseFinding: (finding) => this.chooseFinding(finding),
    preview: (subject) => this.details.preview(subject),
    describe: (subject) => this.details.hold(subject),
  };

  constructor(private readonly data: PageData) {
    this.program = new Program(data);
    this.costs = new Costs(this.program);
    this.side = new Side(data, this.actions);
    this.listing = new Listing(this.program, {
      ...this.actions,
      visit: (address) => this.visit(address),
      startSearch: () => this.show(NOTHING),
    });
    if (hasSource(data)) this.source = new Source(this.program, this.actions);
    if (data.launches.some(({ timeline }) => timeline)) {
      this.timeline = new TimelinePanel({
        instructionAt: (address) => this.program.instructionAt(address),
        chooseSpan: (address, blamed) => this.show(focusOfSpan(address, blamed)),
        chooseLoop: (loop) => this.choose({ loop }),
        chooseNothing: () => this.show(NOTHING),
      });
    }
    const { main, switches } = layOut({
      side: this.side,
      listing: this.listing.root,
      details: this.details.root,
      source: this.source?.root,
      timeline: this.timeline?.root,
      isSourceShown: !data.isPlainAssembly,
    });
    this.header = new Header(data, switches, (launch) => this.openLaunch(launch));
    document.title = `${data.kernel} - wavesan`;
    document.body.append(box("page", this.header.root, main));
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.clear();
    });
  }

  async open(): Promise<void> {
    const [finding] = this.data.findings;
    await (finding ? this.chooseFinding(finding) : this.openLaunch(0));
    document.body.ariaBusy = "false";
  }

  /** Starts at what costs most. The timeline is left whole and unmarked, as the launch's overview. */
  private async openLaunch(index: number): Promise<void> {
    const drawn = this.showLaunch(index);
    const costliest = this.costs.costliest();
    this.showInCode(costliest ? focusOf(costliest, this.program, this.costs) : NOTHING);
    await drawn;
  }

  /** All but the timeline is shown before this first waits. */
  private async showLaunch(index: number): Promise<void> {
    const launch = this.data.launches.at(index);
    this.launch = index;
    this.costs = new Costs(this.program, launch);
    this.header.showLaunch(index);
    if (launch) this.side.showLaunch(launch);
    this.listing.showCosts(this.costs);
    this.source?.showCosts(this.costs);
    this.details.use(new Describer(this.program, this.costs, this.actions));
    if (launch?.timeline) await this.timeline?.show(launch.timeline);
  }

  private async chooseFinding(finding: PageFinding): Promise<void> {
    const launch = finding.sighting?.launch ?? this.launch ?? 0;
    if (launch !== this.launch) await this.showLaunch(launch);
    this.show(focusOfFinding(finding));
  }

  private choose(subject: Subject): void {
    this.show(focusOf(subject, this.program, this.costs));
  }

  /** Moves the cursors, and leaves the marks. */
  private visit(address: number): void {
    this.listing.goTo(address);
    this.source?.goTo(this.program.originAt(address));
    this.details.hold({ address });
  }

  private clear(): void {
    this.listing.finder.clear();
    this.show(NOTHING);
  }

  private show(focus: Focus): void {
    this.showInCode(focus);
    this.timeline?.mark(focus);
  }

  private showInCode(focus: Focus): void {
    this.side.showFocus(focus);
    this.listing.showFocus(focus);
    this.source?.showFocus(focus);
    this.details.hold(focus.subject);
  }
}

await new Page(JSON.parse(document.getElementById(DATA_ELEMENT_ID)?.textContent ?? "")).open();
