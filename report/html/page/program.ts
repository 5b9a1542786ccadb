import type { AddressRange, SourceLine } from "../../../emulator/profile/profile.js";
import { groupedBy } from "../../../emulator/profile/sums.js";
import { hex } from "../../../isa/code-object/byte-reader.js";
import type { Origin, PageData, PageFinding, PageLine } from "../data.js";

export const lineKey = ({ file, line }: SourceLine): string => `${file}:${line}`;

/** The code and its source, indexed. It is the same for all launches. */
export class Program {
  /** In the order of the listing. */
  readonly instructions: readonly PageLine[];
  private readonly places: ReadonlyMap<number, number>;
  private readonly addressesByLine: ReadonlyMap<string | undefined, readonly number[]>;

  constructor(readonly data: PageData) {
    this.instructions = data.listing.flatMap(({ lines }) => lines);
    this.places = new Map(this.instructions.map(({ address }, place) => [address, place]));
    this.addressesByLine = groupedBy(this.places.keys(), (address) => {
      const origin = this.originAt(address);
      return origin && lineKey(origin);
    });
  }

  at(address: number): PageLine | undefined {
    return this.instructions[this.places.get(address) ?? -1];
  }

  instructionAt(address: number): string {
    return this.at(address)?.instruction ?? hex(address);
  }

  originAt(address: number): Origin | undefined {
    return this.data.origins[this.at(address)?.origin ?? -1];
  }

  findingsAt(address: number): PageFinding[] {
    return this.data.findings.filter(({ ends }) => ends[0].address === address);
  }

  addressesOf(line: SourceLine): readonly number[] {
    return this.addressesByLine.get(lineKey(line)) ?? [];
  }

  addressesIn({ start, end }: AddressRange): number[] {
    const addresses: number[] = [];
    for (let place = this.places.get(start) ?? Infinity; this.instructions[place]?.address < end; place++) {
      addresses.push(this.instructions[place].address);
    }
    return addresses;
  }

  textOf({ file, line }: SourceLine): string | undefined {
    const source = this.data.sources.find((one) => one.file === file);
    return source?.lines[line - source.firstLine];
  }
}
