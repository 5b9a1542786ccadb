// All that is known of an instruction, a line or a loop.
import type { Charge, Cost, Loop, SourceLine } from "../../../../emulator/profile/profile.js";
import { hex } from "../../../../isa/code-object/byte-reader.js";
import type { Detail, Subject } from "../../../profile/ranking.js";
import { chainText, shortLine } from "../../../profile/reader.js";
import type { Costs } from "../costs.js";
import { box, type Child, element, figure, text } from "../dom.js";
import type { Actions } from "../focus.js";
import { causeKeys } from "../key.js";
import type { Program } from "../program.js";
import { amount, cyclesPerTripOf, meanOf, shareOf, tripsOf, withShares } from "../wording.js";

const MOST_CHARGES = 64;

const code = (words: string): HTMLElement => element("code", {}, words);
const phrases = (...parts: readonly (string | false | undefined)[]): string => parts.filter(Boolean).join(", ");

/** Nothing, if it has no content. */
function entry(label: string, ...content: readonly Child[]): Child {
  return content.some(Boolean) && box("entry", text("label", label), box("content", ...content));
}

function stallsEntry(cost: Cost | undefined): Child {
  return cost && cost.stallCycles > 0 && entry("stalled", causeKeys({ stalls: cost.stalls }, figure));
}

export class Describer {
  constructor(
    private readonly program: Program,
    private readonly costs: Costs,
    private readonly actions: Actions,
  ) {}

  describe(subject: Subject): Child[] {
    if ("address" in subject) return this.instruction(subject.address);
    if ("file" in subject) return this.line(subject);
    const loop = this.costs.loop(subject.loop);
    return loop ? this.loop(loop) : [];
  }

  private instruction(address: number): Child[] {
    const { program, costs, actions } = this;
    const [cost, origin, loop] = [costs.at(address), program.originAt(address), costs.loopsAt(address).at(-1)];
    const hasRun = costs.launch ? cost !== undefined : program.at(address)?.ran;
    const findings = program.findingsAt(address).map((finding) => {
      const link = element(
        "button",
        { className: "link", onclick: () => actions.chooseFinding(finding) },
        finding.rule,
      );
      return box("", link, ` ${finding.message}`);
    });
    return [
      box(
        "subject",
        text("faint", hex(address)),
        code(program.instructionAt(address)),
        origin && this.link(origin, shortLine(origin)),
        loop && this.link({ loop: loop.number }, `loop ${loop.number}`),
        !hasRun && text("faint", "did not run"),
      ),
      entry("finding", ...findings),
      entry("advice", ...(cost?.advice ?? []).map((advice) => this.advice(advice))),
      entry("waits for", ...this.charges(withShares(cost?.waitedFor ?? []))),
      cost && entry("cost", this.costPhrase(cost)),
      entry("inlined from", origin?.inlinedFrom),
      entry("inlined into", origin?.inlinedInto),
      entry("awaited by", ...this.charges(cost?.awaitedBy ?? [])),
      stallsEntry(cost),
      cost && entry("runs", phrases(figure(cost.runs), cost.pipe && `on the ${cost.pipe} pipe`, cost.memory)),
    ];
  }

  private line(line: SourceLine): Child[] {
    const { program, costs } = this;
    const cost = costs.ofLine(line);
    const addresses = program.addressesOf(line);
    const chains = (cost?.inlined ?? []).map((part) =>
      box("charge", text("share", shareOf(part.cost, cost?.cost ?? 0)), chainText(part.chain)),
    );
    return [
      box(
        "subject",
        element("b", { title: line.file }, shortLine(line)),
        text("faint", amount(addresses.length, "instruction")),
        code(program.textOf(line)?.trim() ?? ""),
      ),
      cost && entry("cost", this.costPhrase(cost)),
      stallsEntry(cost),
      entry("inlined from", ...chains),
    ];
  }

  private loop(loop: Loop): Child[] {
    const { number, parent, file, line, trips, cycles, issueCycles, stalls, busyCycles } = loop;
    const each = (total: number): string => meanOf(total, trips);
    const pipes = Object.entries(busyCycles).map(([pipe, busy]) => `${pipe} ${each(busy)}`);
    const bounds = loop.ranges.map(
      (range) => `${hex(range.start)}-${hex(this.program.addressesIn(range).at(-1) ?? range.end)}`,
    );
    const origin = file !== undefined && line !== undefined && { file, line };
    return [
      box(
        "subject",
        element("b", {}, `loop ${number}`),
        text("faint", bounds.join(", ")),
        origin && this.link(origin, shortLine(origin)),
        parent !== undefined && this.link({ loop: parent }, `in loop ${parent}`),
      ),
      entry("cost", phrases(this.costs.share(cycles), amount(cycles, "cycle"), amount(trips, "trip"), tripsOf(loop))),
      entry("each trip", box("", cyclesPerTripOf(loop)), causeKeys({ issueCycles, stalls }, each)),
      entry("starts at", loop.head !== loop.ranges[0].start && this.link({ address: loop.head }, hex(loop.head))),
      entry("pipes", pipes.length > 0 && `busy for each trip: ${pipes.join(", ")}`),
    ];
  }

  private costPhrase({ cost, issueCycles, stallCycles, chargedCycles }: Cost): string {
    const ownStall = cost - issueCycles - chargedCycles;
    const parts = phrases(
      `${figure(issueCycles)} to issue`,
      ownStall > 0 && `${figure(ownStall)} stalled`,
      chargedCycles > 0 && `${figure(chargedCycles)} waited for`,
    );
    const passedOn =
      stallCycles > ownStall ? `. A stall of ${figure(stallCycles - ownStall)} is charged to what it waits for` : "";
    return `${this.costs.share(cost)}, ${amount(cost, "cycle")}: ${parts}${passedOn}`;
  }

  private advice({ text: words, subject }: Detail): HTMLElement {
    return box("", text("advice", words), subject && " ", subject && this.link(subject, "go there"));
  }

  private charges(charges: readonly (Charge & { readonly share?: string })[]): Child[] {
    const listed = charges.slice(0, MOST_CHARGES).map(({ address, cycles, share = figure(cycles) }) => {
      const origin = this.program.originAt(address);
      const place = [hex(address), origin && shortLine(origin)].filter(Boolean).join(" ");
      const instruction = code(this.program.instructionAt(address));
      return box("charge", text("share", share), this.link({ address }, place), instruction);
    });
    return [...listed, charges.length > MOST_CHARGES && `and ${figure(charges.length - MOST_CHARGES)} more`];
  }

  private link(subject: Subject, words: string): HTMLElement {
    return element("button", { className: "link", onclick: () => this.actions.choose(subject) }, words);
  }
}
