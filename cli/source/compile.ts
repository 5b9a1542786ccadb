import { compileWithClang } from "./clang.js";
import { compileWithLlc } from "./llc/index.js";
import type { Compiled, Source } from "./source.js";

/** Compiles source with the user's LLVM. */
export function compile(source: Source): Compiled {
  const isForLlc = source.language === "ir" || source.language === "mir";
  return isForLlc ? compileWithLlc(source) : { bytes: compileWithClang(source) };
}
