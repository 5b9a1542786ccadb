// ELF64's records and tables as bytes.
import { alignUp } from "../../code-object/byte-reader.js";
import type { Note } from "../assembly.js";
import { writeInteger } from "../sections.js";

type Field = readonly [bytes: number, value: number | bigint];

export const u8 = (value: number): Field => [1, value];
export const u16 = (value: number): Field => [2, value];
export const u32 = (value: number): Field => [4, value];
export const u64 = (value: number | bigint): Field => [8, value];

export function record(fields: readonly Field[]): Uint8Array {
  const bytes = new Uint8Array(fields.reduce((sum, [size]) => sum + size, 0));
  let offset = 0;
  for (const [size, value] of fields) {
    if (value) writeInteger(bytes, offset, size, BigInt(value));
    offset += size;
  }
  return bytes;
}

export function stringTable(names: readonly string[]): { bytes: Uint8Array; offsetOf: (name: string) => number } {
  const offsets = new Map<string, number>();
  let size = 0;
  for (const name of new Set(["", ...names])) {
    offsets.set(name, size);
    size += Buffer.byteLength(name) + 1;
  }
  return { bytes: Buffer.from(`${[...offsets.keys()].join("\0")}\0`), offsetOf: (name) => offsets.get(name) ?? 0 };
}

export const NOTE_ALIGNMENT = 4;

export function noteRecord({ owner, type, bytes }: Note): Uint8Array {
  const padded = (part: Uint8Array): Uint8Array => Buffer.concat([part], alignUp(part.length, NOTE_ALIGNMENT));
  const name = Buffer.from(`${owner}\0`);
  return Buffer.concat([record([u32(name.length), u32(bytes.length), u32(type)]), padded(name), padded(bytes)]);
}

function systemVHash(name: string): number {
  return Buffer.from(name).reduce((hash, byte) => {
    const shifted = (hash << 4) + byte;
    return (shifted ^ ((shifted >>> 24) & 0xf0)) & 0x0fffffff;
  }, 0);
}

/** `.hash`, for the names of the dynamic symbols after the null one. */
export function hashTable(names: readonly string[]): Uint8Array {
  const count = names.length + 1;
  const buckets = new Array<number>(count).fill(0);
  const chains = [0];
  for (const name of names) {
    const bucket = systemVHash(name) % count;
    buckets[bucket] = chains.push(buckets[bucket]) - 1;
  }
  return record([count, count, ...buckets, ...chains].map(u32));
}

const gnuHash = (name: string): number => Buffer.from(name).reduce((hash, byte) => (hash * 33 + byte) >>> 0, 5381);

const SYMBOLS_PER_BUCKET = 4;
const FILTER_BITS_PER_SYMBOL = 12;
const FILTER_SHIFT = 26;
const gnuBucketCount = (symbolCount: number): number => Math.max(1, Math.floor(symbolCount / SYMBOLS_PER_BUCKET));

/** The order that `.gnu.hash` needs of the symbols that it lists. */
export function inGnuHashOrder<Named extends { readonly name: string }>(symbols: readonly Named[]): Named[] {
  const buckets = new Map(symbols.map((symbol) => [symbol, gnuHash(symbol.name) % gnuBucketCount(symbols.length)]));
  return [...buckets].sort(([, a], [, b]) => a - b).map(([symbol]) => symbol);
}

/** `.gnu.hash`, for the dynamic symbols from index `first` on. */
export function gnuHashTable(names: readonly string[], first: number): Uint8Array {
  const hashes = names.map(gnuHash);
  const buckets = new Array<number>(gnuBucketCount(names.length)).fill(0);
  const leastWords = Math.floor((names.length * FILTER_BITS_PER_SYMBOL) / 64);
  const filter = new Array<bigint>(2 ** (32 - Math.clz32(leastWords))).fill(0n);
  const chains = hashes.map((hash, index) => {
    const bucket = hash % buckets.length;
    buckets[bucket] ||= first + index;
    filter[(hash >>> 6) % filter.length] |= (1n << BigInt(hash % 64)) | (1n << BigInt((hash >>> FILTER_SHIFT) % 64));
    const continues = hashes[index + 1] % buckets.length === bucket;
    return continues ? hash & ~1 : hash | 1;
  });
  const header = [buckets.length, first, filter.length, FILTER_SHIFT];
  return record([...header.map(u32), ...filter.map(u64), ...buckets.map(u32), ...chains.map(u32)]);
}
