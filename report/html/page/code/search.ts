import { baseName } from "../../../profile/figures.js";
import { shortLine } from "../../../profile/reader.js";
import type { PageLine } from "../../data.js";
import type { Program } from "../program.js";

function searchedText({ address, instruction, labels = [] }: PageLine, program: Program): string {
  const origin = program.originAt(address);
  const places = origin ? [shortLine(origin), origin.inlinedFrom, origin.inlinedInto] : [];
  return [instruction, ...labels, ...places].join("\n").toLowerCase();
}

/** Finds instructions by their address, or by some text in their own, in a label or in a line that they came from. */
export class Search {
  private texts: readonly string[] | undefined;

  constructor(private readonly program: Program) {}

  matchesOf(query: string): number[] {
    const { program } = this;
    const texts = this.texts ?? program.instructions.map((line) => searchedText(line, program));
    this.texts = texts;
    const wanted = baseName(query.toLowerCase()).replace(/\s+/g, " ") || query;
    const address = /^(0x)?[\da-f]+$/.test(wanted) ? Number.parseInt(wanted, 16) : undefined;
    // "kernel.py:2" is not the start of "kernel.py:24", nor "offset:16" of "offset:160".
    const endsInNumber = /:\d+$/.test(wanted);

    function isIn(text: string): boolean {
      if (!endsInNumber) return text.includes(wanted);
      const [, ...sequels] = text.split(wanted);
      return sequels.some((sequel) => !/^\d/.test(sequel));
    }
    const addresses = program.instructions.map((line) => line.address);
    return addresses.filter((own, place) => own === address || isIn(texts[place]));
  }
}
