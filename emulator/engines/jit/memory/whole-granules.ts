import { Field } from "../../../state/layout.js";
import { LdsSummary, pushGranuleShift, pushLesser, summaryOffset } from "../../../state/lds-summary.js";
import { CHUNK_BYTES, WAVE, type WaveCode } from "../../../state/wave-code.js";
import { type Local, signature } from "../../../wasm/code.js";
import { I32, Op, Type, V128 } from "../../../wasm/opcodes.js";
import type { AccessContext, AccessShape } from "./access-shape.js";

// Which granules of LDS (`state/lds-summary.ts`) have only written bytes. Accesses there need not look at single ones.

/** Takes the wave and some granules, and gives 0 if one of them has a hole. */
export const SCAN_SIGNATURE = signature([Type.i32, Type.i32]);
const GRANULES = 1;

type SummaryWord = typeof LdsSummary.whole | typeof LdsSummary.holed;

const pushWord = ({ code, machine }: AccessContext, word: SummaryWord): WaveCode =>
  code.scalar(Field.lds).memory(I32.load, summaryOffset(machine.target) + word);

function change(context: AccessContext, word: SummaryWord, granules: Local, how: "add" | "remove"): void {
  const { code, machine } = context;
  code.scalar(Field.lds);
  pushWord(context, word).get(granules).op(I32.or);
  if (how === "remove") code.get(granules).op(I32.xor);
  code.memory(I32.store, summaryOffset(machine.target) + word);
}

/** Runs `emitBytes`, which tests or marks the bytes of an access, unless they are all known to be written. */
export function unlessWhole(
  context: AccessContext,
  kind: AccessShape["kind"],
  granules: Local,
  emitBytes: () => void,
): void {
  const { code, late, functions } = context;
  code.block((done) => {
    pushWord(context, LdsSummary.whole).get(granules).op(I32.and).get(granules).op(I32.eq).brIf(done);
    if (kind === "store") change(context, LdsSummary.holed, granules, "remove");
    else {
      pushWord(context, LdsSummary.holed).get(granules).op(I32.and).op(I32.eqz);
      code.if(() => {
        code.get(WAVE).get(granules);
        late.emit(() => functions.scan(), SCAN_SIGNATURE);
        code.brIf(done);
      });
    }
    emitBytes();
  });
}

/** For a store that may leave unset bits. */
export function emitForget(context: AccessContext, granules: Local): void {
  for (const word of [LdsSummary.whole, LdsSummary.holed]) change(context, word, granules, "remove");
}

export function emitScan(context: AccessContext): void {
  const { code, machine } = context;
  const shift = pushGranuleShift(code).keep(Type.i32);
  const size = code.i32(1).get(shift).op(I32.shl).keep(Type.i32);
  const ldsBytes = code.scalar(Field.ldsBytes).keep(Type.i32);
  code.loop((nextGranule) => {
    pushWord(context, LdsSummary.whole).i32(-1).op(I32.xor).get(GRANULES).op(I32.and).tee(GRANULES);
    code.op(I32.eqz).if(() => code.i32(1).op(Op.return));
    const granule = code.i32(1).get(GRANULES).op(I32.ctz).op(I32.shl).keep(Type.i32);
    const at = code.get(GRANULES).op(I32.ctz).get(shift).op(I32.shl).keep(Type.i32);
    const end = code.get(at).get(size).op(I32.add).keep(Type.i32);
    pushLesser(code, end, ldsBytes).set(end);
    code.loop((again) => {
      code.scalar(Field.lds).get(at).op(I32.add).memory(V128.load, machine.slotPlan.ldsPlane);
      code
        .op(V128.not)
        .op(V128.anyTrue)
        .if(() => {
          change(context, LdsSummary.holed, granule, "add");
          code.i32(0).op(Op.return);
        });
      code.increase(at, CHUNK_BYTES).get(at).get(end).op(I32.ltU).brIf(again);
    });
    change(context, LdsSummary.whole, granule, "add");
    code.br(nextGranule);
  });
  code.i32(0);
}
