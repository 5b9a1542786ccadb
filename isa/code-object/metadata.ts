// The MessagePack notes. They come from a file, so every value is checked as it is taken.
import { Unpackr } from "msgpackr/unpack";
import { badInput } from "../errors.js";
import type { ElfFile } from "./elf.js";
import { METADATA_NOTE } from "./elf-constants.js";
import { readNotes } from "./elf-tables.js";
import type { RawMetadata } from "./types.js";

const isMap = (value: unknown): value is RawMetadata =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

/** All metadata notes as one document: the lists of kernels or pipelines are joined. */
export function readMetadata(elf: ElfFile): RawMetadata | undefined {
  const documents = readNotes(elf, METADATA_NOTE).map((note) => unpackNote(note, elf.name));
  if (documents.length === 0) return undefined;
  const merged = { ...documents[0] };
  for (const key of ["amdhsa.kernels", "amdhsa.printf", "amdpal.pipelines"]) {
    const lists = documents.map((document) => document[key]).filter((list) => list !== undefined);
    if (lists.length > 0) merged[key] = lists.flat();
  }
  return merged;
}

function unpackNote(note: Uint8Array, fileName: string): RawMetadata {
  let document: unknown;
  try {
    document = new Unpackr({ useRecords: false, mapsAsObjects: true, int64AsType: "number" }).unpack(note);
  } catch {
    throw badInput(`${fileName}: the metadata note is not valid MessagePack`);
  }
  if (!isMap(document)) throw badInput(`${fileName}: the metadata note does not hold a map`);
  return document;
}

/** A map in the metadata. A missing key gives undefined or nothing, and a value of the wrong type is an error. */
export class MetadataMap {
  constructor(
    private readonly values: RawMetadata,
    private readonly fileName: string,
  ) {}

  keys(): string[] {
    return Object.keys(this.values);
  }

  has(key: string): boolean {
    return this.values[key] !== undefined;
  }

  count(key: string): number | undefined {
    return this.checked(key, isCount, "a whole number");
  }

  text(key: string): string | undefined {
    return this.checked(key, (value) => typeof value === "string", "a string");
  }

  /** PAL writes some flags as numbers. */
  flag(key: string): boolean | undefined {
    const value = this.checked(key, (each) => typeof each === "boolean" || isCount(each), "true or false");
    return value === undefined ? undefined : Boolean(value);
  }

  counts(key: string): number[] | undefined {
    return this.list(key, isCount, "a list of whole numbers");
  }

  map(key: string): MetadataMap {
    return new MetadataMap(this.checked(key, isMap, "a map") ?? {}, this.fileName);
  }

  maps(key: string): MetadataMap[] {
    return (this.list(key, isMap, "a list of maps") ?? []).map((values) => new MetadataMap(values, this.fileName));
  }

  missing(key: string, owner: string): never {
    throw badInput(`${this.fileName}: the metadata of ${owner} has no ${key}`);
  }

  private list<Item>(key: string, isItem: (value: unknown) => value is Item, expected: string): Item[] | undefined {
    return this.checked(key, (value): value is Item[] => Array.isArray(value) && value.every(isItem), expected);
  }

  private checked<Value>(
    key: string,
    isValid: (value: unknown) => value is Value,
    expected: string,
  ): Value | undefined {
    const value = this.values[key];
    if (value === undefined || value === null) return undefined;
    if (isValid(value)) return value;
    throw badInput(`${this.fileName}: ${key} in the metadata must be ${expected}`);
  }
}
