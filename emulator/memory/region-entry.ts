import { DeviceWord, FIRST_PAGE_BYTES } from "../state/heap-map.js";
import type { Code, Local } from "../wasm/code.js";
import { I32 } from "../wasm/opcodes.js";
import { MOST_REGIONS, type Region } from "./address-space.js";

// The table in the heap that tells every thread, and translated code, what regions there are.

/** The words of an entry. There is one for each rounded high word, so every second entry stays empty. */
export const RegionEntry = {
  lowWord: 0,
  /** Its size, or zero if it may hold an unset bit. */
  definedSize: 1,
  /** Zero if there is no such region. */
  host: 2,
  size: 3,
  /** The heap addresses of its shadows, or zero. See `shadows.ts`. */
  unset: 4,
  storer: 5,
  decided: 6,
  writers: 7,
  readers: 8,
  blockStamps: 9,
  judged: 10,
  /** See `undo-log.ts`: the stamp of the attempt that needs no more of it saved, and whether it is as it was made. */
  savedIn: 11,
  isPristine: 12,
  /** The stamp of the attempt in which no check needs to see its loads. */
  quietIn: 13,
  /** See `checks/races/region-tags.ts`. */
  loadsOpenIn: 14,
  storesOpenIn: 15,
  tagGeneration: 16,
  /** The stamp of the attempt that its `judged` shadow is for. */
  judgedIn: 17,
  /** The index of its kind. Its name follows its data. */
  kind: 18,
  nameBytes: 19,
  /** See `touch-map.ts`. `touched` is a shadow too. */
  touched: 20,
  touchedIn: 21,
  touchPlaneBytes: 22,
  nextTouched: 23,
  watchedOffset: 24,
  touchBitBytes: 25,
  /** See `checks/races/lines.ts`. `lines` is a shadow too. */
  lines: 26,
  linePlaneBytes: 27,
  words: 32,
} as const;

export const REGION_TABLE = FIRST_PAGE_BYTES;
export const ENTRY_BYTES = 4 * RegionEntry.words;
export const REGION_TABLE_END = REGION_TABLE + 2 * MOST_REGIONS * ENTRY_BYTES;

/** The index in the heap's words. */
export const entryOf = (index: number): number => (REGION_TABLE + 2 * index * ENTRY_BYTES) / 4;

/** How generated code names a region: by the distance of its entry from the start of the table. */
export const offsetOfEntry = ({ index }: Region): number => 2 * index * ENTRY_BYTES;

export const pushEntryWord = <Writer extends Code>(code: Writer, entry: Local, word: number): Writer =>
  code.get(entry).memory(I32.load, REGION_TABLE + 4 * word);

export const pushStamp = <Writer extends Code>(code: Writer): Writer =>
  code.i32(0).memory(I32.load, 4 * DeviceWord.stamp);

/** Pushes whether a word of an entry is the stamp of the present attempt. */
export const pushIsStamped = <Writer extends Code>(code: Writer, entry: Local, word: number): Writer =>
  pushStamp(pushEntryWord(code, entry, word)).op(I32.eq);
