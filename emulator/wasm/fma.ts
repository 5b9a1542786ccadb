import { setFlagsFromString } from "node:v8";
import { bitsOfFloat } from "../../isa/semantics/float-bits.js";
import { Code, signature } from "./code.js";
import { ModuleBuilder } from "./module.js";
import { F32x4, I32x4, Type } from "./opcodes.js";

let isEnabled = false;
let isFused: boolean | undefined;

function probe(): Code {
  const code = new Code(signature([Type.i32, Type.i32]));
  for (const parameter of [0, 0, 1]) code.get(parameter).op(I32x4.splat);
  return code.op(F32x4.relaxedMadd).op(I32x4.extractLane).lane(0);
}

/** Must come before any relaxed SIMD is compiled. Node 20 needs the flag, and later versions print an error for it. */
export function enableRelaxedSimd(): void {
  if (isEnabled) return;
  isEnabled = true;
  if (!WebAssembly.validate(new ModuleBuilder().encode(probe())))
    setFlagsFromString("--experimental-wasm-relaxed-simd");
}

/** Whether `relaxed_madd` rounds once. On a CPU without FMA it silently rounds twice. */
export function hasFusedMultiplyAdd(): boolean {
  if (isFused !== undefined) return isFused;
  enableRelaxedSimd();
  const squareLessOne = new ModuleBuilder().build(probe())(bitsOfFloat(1 + 2 ** -12), bitsOfFloat(-1));
  isFused = squareLessOne === bitsOfFloat(2 ** -11 + 2 ** -24);
  return isFused;
}
