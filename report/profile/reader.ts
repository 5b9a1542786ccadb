import { ownLineOf } from "../../emulator/profile/own-line.js";
import type { InstructionCost, Profile } from "../../emulator/profile/profile.js";
import { ratio } from "../../emulator/profile/sums.js";
import { hex } from "../../isa/code-object/byte-reader.js";
import type { SourceFrame } from "../../isa/finding.js";
import { baseName, percent } from "./figures.js";
import type { Column, Row } from "./ranking.js";

export const numbers = (...names: string[]): Column[] => names.map((name) => ({ name, kind: "number" }));
export const words = (...names: string[]): Column[] => names.map((name) => ({ name, kind: "words" }));
export const code = (...names: string[]): Column[] => names.map((name) => ({ name, kind: "code" }));

/** Without its directories. Empty if there is no line. */
export const shortLine = ({ file, line }: SourceFrame): string => (file && line ? `${baseName(file)}:${line}` : "");

/** `chain` starts with the innermost frame, and the text with the outermost. */
export const chainText = (chain: readonly SourceFrame[]): string =>
  chain.map(shortLine).filter(Boolean).reverse().join(" > ") || "code with no line";

/** Looks things up in a profile, and words them alike for every table. */
export class ProfileReader {
  private readonly byAddress: ReadonlyMap<number, InstructionCost>;

  constructor(
    readonly profile: Profile,
    /** The most rows that a table may have. */
    readonly top: number,
  ) {
    this.byAddress = new Map(profile.instructions.map((cost) => [cost.at.address, cost]));
  }

  costAt(address: number): InstructionCost | undefined {
    return this.byAddress.get(address);
  }

  placeOf(address: number): string {
    const at = this.costAt(address)?.at;
    return `${hex(address)} ${at ? shortLine(ownLineOf(at)) : ""}`.trimEnd();
  }

  textOf(address: number): string {
    return this.costAt(address)?.at.instruction ?? "";
  }

  describe(address: number): string {
    return `${this.placeOf(address)} ${this.textOf(address)}`.trimEnd();
  }

  /** A row that starts with cycles of waves, and their share of all. */
  timeRow(cycles: number, ...cells: string[]): Row {
    const share = ratio(cycles, this.profile.waveCycles);
    return { cells: [percent(share), String(cycles), ...cells], share };
  }
}
