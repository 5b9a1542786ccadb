import { bitsOfFloat } from "../../isa/semantics/float-bits.js";
import { Code, signature } from "./code.js";
import { ModuleBuilder } from "./module.js";
import { F32x4, I32x4, Type } from "./opcodes.js";

let isFused: boolean | undefined;

function probe(): Code {
  const code = new Code(signature([Type.i32, Type.i32]));
  for (const parameter of [0, 0, 1]) code.get(parameter).op(I32x4.splat);
  return code.op(F32x4.relaxedMadd).op(I32x4.extractLane).lane(0);
}

/** Whether `relaxed_madd` rounds once. On a CPU without FMA it silently rounds twice. */
export function hasFusedMultiplyAdd(): boolean {
  if (isFused !== undefined) return isFused;
  const squareLessOne = new ModuleBuilder().build(probe())(bitsOfFloat(1 + 2 ** -12), bitsOfFloat(-1));
  isFused = squareLessOne === bitsOfFloat(2 ** -11 + 2 ** -24);
  return isFused;
}
