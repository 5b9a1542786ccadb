import { type Region, wholeOf } from "./address-space.js";
import type { Memory } from "./memory.js";
import { copyOf } from "./sparse.js";
import type { EarlierBlock } from "./undo-log.js";

export interface RegionContents {
  readonly bytes: Uint8Array;
  /** A one for each bit that nothing has written, if there may be any. */
  readonly unset: Uint8Array | "all" | undefined;
}

/** What memory held before an attempt that is neither committed nor taken back. It changes nothing. */
export class EarlierMemory {
  private readonly changed: ReadonlyMap<number, readonly EarlierBlock[]>;

  constructor(private readonly memory: Memory) {
    this.changed = memory.undo.earlierBlocks();
  }

  /** It may give views of the heap. */
  contentsOf(region: Region): RegionContents {
    const { memory } = this;
    const first = memory.undo.firstStateOf(region);
    if (first) {
      const bytes = new Uint8Array(region.size);
      first.write?.(bytes);
      return { bytes, unset: first.isUnset ? "all" : undefined };
    }
    const present = { bytes: memory.bytesOf(wholeOf(region)), unset: memory.shadowOf(wholeOf(region), "unset") };
    const blocks = this.changed.get(region.index);
    if (!blocks) return present;
    const [bytes, unset] = [copyOf(present.bytes), present.unset && copyOf(present.unset)];
    for (const block of blocks) {
      bytes.set(block.bytes, block.offset);
      if (block.unset) unset?.set(block.unset, block.offset);
      else unset?.fill(0, block.offset, block.offset + block.bytes.length);
    }
    return { bytes, unset };
  }
}
