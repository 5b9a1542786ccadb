import { pushEntryWord, pushIsStamped, pushStamp, RegionEntry } from "../../../memory/region-entry.js";
import { UNDO_BLOCK_SHIFT } from "../../../memory/undo-log.js";
import { HOSTS } from "../../../state/layout.js";
import { WAVE } from "../../../state/wave-code.js";
import type { Local } from "../../../wasm/code.js";
import { I32, I64, Op, Type } from "../../../wasm/opcodes.js";
import type { LastingMachine } from "../../machine.js";
import { type AccessContext, Parameter } from "./access-shape.js";
import type { RegionLocals } from "./region-code.js";

// Before a store to global memory: calls `UndoLog.beforeWrite`, unless stamps show that it would do nothing.

/** Gives the number of the callback. */
export const addSaveCallback = ({ callbacks, memory }: LastingMachine): number =>
  callbacks.add((entry, offset, bytes) => memory.undo.beforeWrite(memory.regions.ofEntry(entry), offset, bytes));

/** For bytes that follow one another from a heap address. */
export function emitSaveStretch(context: AccessContext, region: RegionLocals, host: Local, bytes: number): void {
  unlessAllSaved(context, region, () => emitSaveBlocks(context, region, host, bytes));
}

/** For the lanes whose addresses are in the `HOSTS` row. */
export function emitSaveLanes(context: AccessContext, region: RegionLocals, bytes: number): void {
  const { code } = context;
  unlessAllSaved(context, region, () => {
    const lanesLeft = code.get(Parameter.lanes).keep(Type.i64);
    code.loop((again) => {
      code.get(lanesLeft).op(I64.ctz).op(I32.wrap).i32(2).op(I32.shl).get(WAVE).op(I32.add);
      emitSaveBlocks(context, region, code.memory(I32.load, code.rowOffset(HOSTS)).keep(Type.i32), bytes);
      code.withoutLowestLane(lanesLeft).tee(lanesLeft).i64(0).op(I64.ne).brIf(again);
    });
  });
}

function unlessAllSaved({ code }: AccessContext, { entry }: RegionLocals, emit: () => void): void {
  pushIsStamped(code, entry, RegionEntry.savedIn).op(I32.eqz).if(emit);
}

function emitSaveBlocks(context: AccessContext, region: RegionLocals, host: Local, bytes: number): void {
  const { code, module, machine } = context;
  const offset = code.get(host).get(region.host).op(I32.sub).keep(Type.i32);
  const stamps = pushEntryWord(code, region.entry, RegionEntry.blockStamps).keep(Type.i32);
  code.block((done) => {
    code.block((save) => {
      code.get(stamps).op(I32.eqz).brIf(save);
      for (const byte of [0, bytes - 1]) {
        code.get(offset).i32(byte).op(I32.add).i32(UNDO_BLOCK_SHIFT).op(I32.shrU);
        code.i32(2).op(I32.shl).get(stamps).op(I32.add).memory(I32.load);
        pushStamp(code).op(I32.ne).brIf(save);
      }
      code.br(done);
    });
    const length = code.i32(bytes).keep(Type.i32);
    machine.callbacks.emitCallWith(code, module, context.functions.save, region.entry, offset, length).op(Op.drop);
  });
}
