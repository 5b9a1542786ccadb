import type { Topic } from "../../../profile/ranking.js";
import type { PageData, PageLaunch } from "../../data.js";
import { element, text } from "../dom.js";
import type { Actions, Focus } from "../focus.js";
import { Findings } from "./findings.js";
import { RankingTable } from "./ranking-table.js";
import { type Tab, Tabs } from "./tabs.js";

/** In the order of their tabs. */
const TOPICS: Readonly<Record<Topic, string>> = {
  baseline: "Baseline",
  overview: "Overview",
  loops: "Loops",
  lines: "Lines",
  instructions: "Instructions",
  waits: "Waits",
  memory: "Memory",
};

const remark = (words: string): HTMLElement => element("p", { className: "faint" }, words);

/** The findings, and a tab for each topic of the profile. */
export class Side {
  readonly root: HTMLElement;
  private readonly tabs = new Tabs();
  private readonly findings: Findings;
  private readonly topics = new Map<string, Tab>();
  private readonly sourceTab: Tab;
  private tables: readonly RankingTable[] = [];

  constructor(
    data: PageData,
    private readonly actions: Actions,
  ) {
    const { findings, failures, notes, launches } = data;
    this.root = this.tabs.root;
    this.findings = new Findings(data, actions);
    const faults = findings.length + failures.length;
    const hasFindingsTab = faults > 0 || launches.length === 0;
    if (hasFindingsTab) this.addFindingsTab("Findings", faults > 0 && text("badge faulty", `${faults}`));
    const topics = new Set<string>(launches.flatMap(({ rankings }) => rankings.map(({ topic }) => topic)));
    for (const [topic, name] of Object.entries(TOPICS)) {
      if (topics.has(topic)) this.topics.set(topic, this.tabs.add(name));
    }
    this.sourceTab = this.tabs.add("Source");
    this.sourceTab.panel.classList.add("slot");
    this.sourceTab.panel.removeAttribute("tabindex");
    this.holdSource(undefined, false);
    if (!hasFindingsTab && notes.length > 0) this.addFindingsTab("Notes", text("badge", `${notes.length}`));
  }

  showLaunch({ rankings, outline }: PageLaunch): void {
    this.tables = [...this.topics].flatMap(([topic, { panel }]) => {
      const own = rankings.filter((ranking) => ranking.topic === topic);
      const tables = own.map((ranking) => new RankingTable(ranking, own.length > 1, this.actions));
      panel.replaceChildren(...tables.map(({ root }) => root));
      if (own.length === 0) panel.append(remark("This launch has nothing to list here."));
      if (topic === "overview") panel.append(...outline.map(remark));
      return tables;
    });
  }

  showFocus({ finding, subject }: Focus): void {
    this.findings.mark(finding);
    for (const table of this.tables) table.mark(subject);
  }

  /** Gives the source a tab, or with no source takes the tab away. */
  holdSource(source: HTMLElement | undefined, isOpen: boolean): void {
    this.tabs.setOffered(this.sourceTab, source !== undefined);
    if (!source) return;
    this.sourceTab.panel.append(source);
    if (isOpen) this.tabs.open(this.sourceTab);
  }

  private addFindingsTab(name: string, badge: HTMLElement | false): void {
    const { button, panel } = this.tabs.add(name);
    if (badge) button.append(" ", badge);
    panel.append(this.findings.root);
  }
}
