import type { BufferEntry } from "../../api/launch/schema.js";
import type { RegionContents } from "../../emulator/memory/earlier.js";
import { isAllZeros } from "../../emulator/memory/sparse.js";

const LONGEST_STEM = 48;

/** The names of kernels and variables are the user's text. What is left of one is safe in any path. */
export const stemOf = (name: string): string =>
  name.replace(/\W+/g, "-").slice(0, LONGEST_STEM).replace(/^-|-$/g, "") || "unnamed";

/** The files that hold the buffers of one record. */
export class BufferFiles {
  readonly all = new Map<string, Uint8Array>();

  /** `expected` is what the buffer should start with afterwards. */
  entryOf(name: string, { bytes, unset }: RegionContents, expected: Uint8Array | undefined): BufferEntry {
    const zeros = { dtype: "u8", count: bytes.length } as const;
    const expect = expected?.length ? this.add(name, ".expected.bin", expected) : undefined;
    if (unset === "all") return { buffer: { ...zeros, fill: "unset" }, expect };
    return {
      buffer: isAllZeros(bytes) ? zeros : this.add(name, ".bin", bytes),
      unsetBits: unset && !isAllZeros(unset) ? this.add(name, ".unset.bin", unset) : undefined,
      expect,
    };
  }

  /** Names are in lower case, so that a record can be copied to any file system. */
  private add(name: string, ending: string, bytes: Uint8Array): string {
    const stem = stemOf(name).toLowerCase();
    let file = `${stem}${ending}`;
    for (let count = 2; this.all.has(file); count++) file = `${stem}.${count}${ending}`;
    this.all.set(file, bytes);
    return file;
  }
}
