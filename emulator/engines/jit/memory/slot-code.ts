import { Field } from "../../../state/layout.js";
import type { Place } from "../../../state/spans.js";
import { CHUNK_BYTES, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I32x4, Type, V128 } from "../../../wasm/opcodes.js";
import { type AccessContext, type AccessShape, dwordsOf, Parameter, writtenPlaneOf } from "./access-shape.js";
import { transfersOf } from "./copies.js";
import { raiseStoreTop, type Window } from "./windows.js";

/**
 * A scratch access at one offset in all lanes, as spills and unoptimized code make. Such a slot is laid out like a
 * register, so rows are copied whole. It branches to `otherwise` if the offset is not a whole number of dwords.
 */
export function emitSlotAccess(
  { code, machine }: AccessContext,
  shape: AccessShape,
  { start, lastOffset }: Window,
  otherwise: Label,
  fail: Label,
): void {
  const { kind, bytes, hasAllLanes } = shape;
  code.get(start).get(lastOffset).op(I32.gtU).get(start).i32(3).op(I32.and).op(I32.or).brIf(otherwise);
  const slot = code.get(start).i32(code.waveSize).op(I32.mul).scalar(Field.scratch).op(I32.add).keep(Type.i32);
  if (kind === "store") raiseStoreTop(code, start, bytes);

  const transfers = transfersOf(code, machine, shape);
  const writtenPlane = shape.movesWrittenBits ? 0 : writtenPlaneOf(machine, shape);
  const [active, unwritten] = [-1, 0].map((word) => code.i32(word).op(I32x4.splat).keep(Type.v128));
  const lanesLeft = code.get(Parameter.lanes).keep(Type.i64);
  const load = ({ host, offset }: Place): WaveCode => code.get(host).memory(V128.load, offset);
  const storeActiveLanes = (to: Place, pushValue: () => void): void => {
    code.get(to.host);
    pushValue();
    if (!hasAllLanes) load(to).get(active).op(I32x4.relaxedLaneSelect);
    code.memory(V128.store, to.offset);
  };

  code.loop((again) => {
    if (!hasAllLanes) code.get(lanesLeft).flagsOfLowBits().set(active);
    for (const dword of dwordsOf(bytes)) {
      const offset = dword * code.rowBytes;
      const written = { host: slot, offset: offset + writtenPlane };
      if (writtenPlane !== 0 && kind === "store") storeActiveLanes(written, () => code.get(active));
      else if (writtenPlane !== 0) {
        code.get(active);
        load(written).op(V128.andNot).get(unwritten).op(V128.or).set(unwritten);
      }
      for (const { rows, plane } of transfers) {
        const [register, memory] = [
          { host: rows, offset },
          { host: slot, offset: offset + plane },
        ];
        if (kind === "load") storeActiveLanes(register, () => load(memory));
        else storeActiveLanes(memory, () => load(register));
      }
    }
    const pointers: Local[] = [slot, ...transfers.map(({ rows }) => rows)];
    for (const pointer of pointers) code.increase(pointer, CHUNK_BYTES);
    code.dropChunk(lanesLeft).brIf(again);
  });
  if (writtenPlane !== 0 && kind === "load") code.get(unwritten).op(V128.anyTrue).brIf(fail);
}
