import { InvalidArgumentError } from "commander";
import { isPackedInRegisters, type ReturnType } from "../../api/compare/options.js";
import type { Dtype } from "../../api/elements/types.js";
import { readFile } from "../files.js";
import { languageOf } from "../source/languages.js";

const DTYPE_OF_IR: ReadonlyMap<string, Dtype> = new Map([
  ["i8", "i8"],
  ["i16", "i16"],
  ["i32", "i32"],
  ["i64", "i64"],
  ["half", "f16"],
  ["bfloat", "bf16"],
  ["float", "f32"],
  ["double", "f64"],
  ["ptr", "u64"],
  ["ptr addrspace(1)", "u64"],
]);

/** What precedes the type, the type as a vector or as a scalar, and the name. */
const DEFINITION =
  /^\s*define\s([^@\n]*?)(?:<(\d+) x ([^<>]+)>|(\w+(?: addrspace\(\d+\))?))\s+@(?:"([^"]+)"|([\w$.-]+))\(/gm;
/** These may put the value in other registers than v0 and on. */
const OTHER_CONVENTION = /\b(?:inreg|amdgpu_(?!gfx\s)\w+|cc ?\d+)\b/;

/** What the functions in files of LLVM's IR return, where that is a scalar or a vector in VGPRs. */
export function declaredReturns(files: readonly string[]): Map<string, ReturnType> {
  const types = new Map<string, ReturnType>();
  for (const file of new Set(files.filter((one) => languageOf(one) === "ir"))) {
    const text = new TextDecoder().decode(readFile(file));
    for (const [, before, count = "1", element, scalar, quoted, plain] of text.matchAll(DEFINITION)) {
      const dtype = DTYPE_OF_IR.get(element ?? scalar);
      const type = dtype && { dtype, count: Number(count) };
      if (type && isPackedInRegisters(type) && !OTHER_CONVENTION.test(before)) types.set(quoted ?? plain, type);
    }
  }
  return types;
}

/** Takes "f32" and "4xf32". The library checks the name. */
export function returnType(text: string): ReturnType {
  const [, count = "1", dtype] = /^(?:(\d+)x)?([a-z]\w*)$/.exec(text) ?? [];
  if (!dtype) throw new InvalidArgumentError("It must be a type such as i32, or a vector such as 4xf32.");
  return { dtype: dtype as Dtype, count: Number(count) };
}
