import { alignUp } from "../../../isa/code-object/byte-reader.js";
import { HOLD_SIGNATURE, pushPageKey } from "../../memory/page-locks.js";
import { pushEntryWord, pushStamp, RegionEntry } from "../../memory/region-entry.js";
import { Field } from "../../state/layout.js";
import { CHUNK_BYTES, WaveCode } from "../../state/wave-code.js";
import { type Local, signature } from "../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, I32x4, Type, V128 } from "../../wasm/opcodes.js";
import type { MemoryView } from "../view.js";

// Most waves touch whole lines of a buffer, whose words then all have the same tags. So a large buffer also has a pair of
// tags for each line, and the tags of its words stay untouched. The first access to a page that does not fit, or that may
// clash, splits the page for the rest of the attempt: its words take the tags of their lines.
//
// The shadow is a plane of writers, a plane of readers, and for each page the stamp of the attempt that split it.

export const LINE_SHIFT = 6;
export const LINE_BYTES = 1 << LINE_SHIFT;
export const PAGE_SHIFT = 12;
const PAGE_BYTES = 1 << PAGE_SHIFT;
/** A smaller buffer gains nothing. */
export const FEWEST_BYTES_WITH_LINES = 4 * PAGE_BYTES;

export function sizesOfLines(regionBytes: number): { plane: number; shadow: number } {
  const bytes = alignUp(regionBytes, PAGE_BYTES);
  const plane = (4 * bytes) / LINE_BYTES;
  return { plane, shadow: 2 * plane + (4 * bytes) / PAGE_BYTES };
}

/** Takes the wave, a region's entry and the number of a page. The caller holds no lock. */
export const SPLIT_SIGNATURE = signature([Type.i32, Type.i32, Type.i32]);
const [ENTRY, PAGE] = [1, 2];

export function buildSplit({ heap, waveSize }: MemoryView, hold: Callable): Callable {
  const module = new ModuleBuilder(heap.memory);
  const code = new WaveCode(SPLIT_SIGNATURE, waveSize);
  const field = (word: number): WaveCode => pushEntryWord(code, ENTRY, word);
  const start = code.get(PAGE).i32(PAGE_SHIFT).op(I32.shl).keep(Type.i32);
  const host = field(RegionEntry.host).get(start).op(I32.add).keep(Type.i32);
  const held = pushPageKey(code.i32(0), host, 0, PAGE_BYTES).call(module.import(hold, HOLD_SIGNATURE)).keep(Type.i32);
  const pushPlane = (number: number): WaveCode =>
    field(RegionEntry.linePlaneBytes).i32(number).op(I32.mul).get(lines).op(I32.add);
  const lines = field(RegionEntry.lines).keep(Type.i32);
  const stamp = pushPlane(2).get(PAGE).i32(2).op(I32.shl).op(I32.add).keep(Type.i32);

  function emitLine(offset: Local, plane: number, words: number): void {
    const tag = pushPlane(plane)
      .get(offset)
      .i32(LINE_SHIFT - 2)
      .op(I32.shrU)
      .op(I32.add)
      .memory(I32.load)
      .keep(Type.i32);
    // An older tag means no access, and so do those that the words have.
    code.get(tag).scalar(Field.launchTag).op(I32.geU);
    code.if(() => {
      const first = field(words).get(offset).op(I32.add).keep(Type.i32);
      for (let at = 0; at < LINE_BYTES; at += CHUNK_BYTES)
        code.get(first).get(tag).op(I32x4.splat).memory(V128.store, at);
    });
  }

  pushStamp(code.get(stamp).memory(I32.load)).op(I32.ne);
  code.if(() => {
    const offset = code.get(start).keep(Type.i32);
    code.loop((again) => {
      emitLine(offset, 0, RegionEntry.writers);
      emitLine(offset, 1, RegionEntry.readers);
      code
        .increase(offset, LINE_BYTES)
        .get(offset)
        .i32(PAGE_BYTES - 1)
        .op(I32.and)
        .brIf(again);
    });
    pushStamp(code.get(stamp)).memory(I32.atomicStore, 0, 2);
  });
  return module.build(code.get(held).i32(0).call(module.import(hold, HOLD_SIGNATURE)), "split page");
}
