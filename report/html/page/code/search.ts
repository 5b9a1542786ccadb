import { baseName } from "../../../profile/figures.js";
import type { PageLine } from "../../data.js";
import { lineName, type Program } from "../program.js";

function searchedText({ address, instruction, labels = [] }: PageLine, program: Program): string {
  const origin = program.originAt(address);
  const places = origin ? [lineName(origin), origin.inlinedFrom, origin.inlinedInto] : [];
  return [instruction, ...labels, ...places].join("\n").toLowerCase();
}

/** The instructions that have an address, or some text in their own, in a label or in a line that they came from. */
export function search(program: Program, query: string): number[] {
  const wanted = baseName(query.toLowerCase()).replace(/\s+/g, " ") || query;
  const address = /^(0x)?[\da-f]+$/.test(wanted) ? Number.parseInt(wanted, 16) : undefined;
  // "kernel.py:2" is not the start of "kernel.py:24", nor "offset:16" of "offset:160".
  const endsInNumber = /:\d+$/.test(wanted);

  function isMatch(line: PageLine): boolean {
    const [, ...sequels] = searchedText(line, program).split(wanted);
    return line.address === address || sequels.some((sequel) => !endsInNumber || !/^\d/.test(sequel));
  }
  return program.instructions.filter(isMatch).map((line) => line.address);
}
