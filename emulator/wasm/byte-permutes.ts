import { type BytePick, bytePickOf, ONES_SELECTOR } from "../../isa/semantics/byte-picks.js";
import type { Code } from "./code.js";
import { I8x16, I32x4, Type, V128 } from "./opcodes.js";
import type { Form } from "./primitive-code.js";

/** A swizzle gives zero for it, also after a lane's first byte is added. */
const NO_BYTE = 0x80;
const BYTES = Array.from({ length: 16 }, (_, byte) => byte);

/** All that depends on the selectors alone is pure, so V8 moves it out of a loop if they are uniform. */
export const permuteBytes: Form = (code, args) => {
  args.push(2);
  const selectors = code
    .v128(BYTES.map(() => ONES_SELECTOR))
    .op(I8x16.minU)
    .keep(Type.v128);
  const lookUp = (entryOf: (pick: BytePick) => number): Code =>
    code.v128(BYTES.map(bytePickOf).map(entryOf)).get(selectors).op(V128.relaxedSwizzle);
  const pushPicked = (argument: number, firstByte: number): void => {
    args.push(argument);
    lookUp(({ byte = -1 }) => (byte >= firstByte && byte < firstByte + 4 ? byte - firstByte : NO_BYTE));
    code
      .v128(BYTES.map((byte) => byte & ~3))
      .op(I8x16.add)
      .op(V128.relaxedSwizzle);
  };
  pushPicked(0, 4);
  pushPicked(1, 0);
  const picked = code.op(V128.or).keep(Type.v128);
  code.get(picked).i32(0).op(I32x4.splat).op(I8x16.ltS).get(picked);
  lookUp(({ spreadsSign }) => (spreadsSign ? 0xff : 0)).op(I8x16.relaxedLaneSelect);
  lookUp(({ fill = 0 }) => fill).op(V128.or);
  for (const local of [selectors, picked]) code.release(local);
};
