import { signature } from "../../wasm/code.js";
import { I32, I32x4, Op, Type, V128 } from "../../wasm/opcodes.js";
import { CHUNK_BYTES, type WaveCode } from "../wave-code.js";
import { LANE_IDS } from "../work-area.js";

// A tiled kernel makes many LDS accesses through one address register, with different offsets. A summary of that
// register is made once, and lets each of them skip the work on single addresses.

/** What holds for every chunk of four lanes. The summary is its pattern, plus the highest address shifted left. */
export const Pattern = { none: 0, oneAddress: 1, neighbours: 2 } as const;
export const PATTERN_BITS = 2;
/** Takes the address of a row. */
export const SUMMARY_SIGNATURE = signature([Type.i32]);
const ROW = 0;
/** Addresses with one of these bits are negative, huge or not whole words. */
const ODD_BITS = ~0xffffc;

export function emitSummary(code: WaveCode, bytes: number): void {
  const splat = (value: number): WaveCode => code.i32(value).op(I32x4.splat);
  const steps = splat(bytes).i32(0).memory(V128.load, LANE_IDS).op(I32x4.mul).keep(Type.v128);
  const [highest, allBits, notOneAddress, notNeighbours] = [0, 0, 0, 0].map((zero) => splat(zero).keep(Type.v128));
  const [addresses, distances] = [code.local(Type.v128), code.local(Type.v128)];
  for (let at = 0; at < code.rowBytes; at += CHUNK_BYTES) {
    code
      .get(ROW)
      .memory(V128.load, at)
      .tee(addresses)
      .get(ROW)
      .memory(V128.load32Splat, at)
      .op(I32x4.sub)
      .set(distances);
    code.get(addresses).get(highest).op(I32x4.maxU).set(highest);
    code.get(addresses).get(allBits).op(V128.or).set(allBits);
    code.get(distances).get(notOneAddress).op(V128.or).set(notOneAddress);
    code.get(distances).get(steps).op(V128.xor).get(notNeighbours).op(V128.or).set(notNeighbours);
  }
  splat(ODD_BITS)
    .get(allBits)
    .op(V128.and)
    .op(V128.anyTrue)
    .if(() => code.i32(Pattern.none).op(Op.return));
  code.highestOf(highest).i32(PATTERN_BITS).op(I32.shl);
  code.i32(Pattern.none).i32(Pattern.neighbours).get(notNeighbours).op(V128.anyTrue).op(Op.select);
  code.i32(Pattern.oneAddress).get(notOneAddress).op(V128.anyTrue).op(Op.select).op(I32.or);
}
