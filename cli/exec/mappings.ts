import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { basename } from "node:path";
import { hostLocator } from "../../isa/code-object/host-file.js";
import { rangeAt } from "../../isa/code-object/image.js";
import { type Location, UNKNOWN_FUNCTION } from "../../isa/finding.js";

type Place = Omit<Location, "instruction">;

interface Mapping {
  readonly address: number;
  readonly size: number;
  /** In the file. */
  readonly offset: number;
  readonly path: string;
}

const MAPPED_FILE = /^([0-9a-f]+)-([0-9a-f]+) \S+ ([0-9a-f]+) \S+ \S+ +(\/.*)$/gm;

/** By path, for all processes. */
const locators = new Map<string, (offset: number) => Place>();

/** Names only add to a finding, so a file that cannot be read gives none. */
function locatorOf(path: string): (offset: number) => Place {
  let descriptor: number | undefined;
  try {
    const file = openSync(path, "r");
    descriptor = file;
    return hostLocator(fstatSync(file).size, (offset, into) => readSync(file, into, 0, into.length, offset), path);
  } catch {
    return (address) => ({ function: UNKNOWN_FUNCTION, address });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The files that a process has mapped. What was last seen of them stays when it has gone. */
export class Mappings {
  private known: Mapping[] = [];

  constructor(private readonly pid: number) {
    this.refresh();
  }

  fileAt(address: number): string | undefined {
    return this.at(address)?.path;
  }

  locate(address: number): Place {
    const mapping = this.at(address);
    if (!mapping) return { function: UNKNOWN_FUNCTION, address };
    const { path, offset } = mapping;
    const locator = locators.get(path) ?? locatorOf(path);
    locators.set(path, locator);
    const place = locator(address - mapping.address + offset);
    return place.function === UNKNOWN_FUNCTION ? { ...place, function: basename(path) } : place;
  }

  private at(address: number): Mapping | undefined {
    if (!rangeAt(this.known, address)) this.refresh();
    return rangeAt(this.known, address);
  }

  private refresh(): void {
    let text = "";
    try {
      text = readFileSync(`/proc/${this.pid}/maps`, "utf8");
    } catch {
      // The process has gone.
    }
    if (text === "") return;
    this.known = [...text.matchAll(MAPPED_FILE)].map(([, ...fields]) => {
      const [address, end, offset] = fields.slice(0, 3).map((digits) => Number.parseInt(digits, 16));
      return { address, size: end - address, offset, path: fields[3] };
    });
  }
}
