import { isUtf8 } from "node:buffer";
import { badInput } from "../isa/errors.js";
import type { Fixed } from "../passes/fix/index.js";
import { assemblerOptions, isAssembly, type LoadOptions } from "./program.js";

export interface FixOptions extends LoadOptions {
  /** Also weakens the waits that are stronger than any path needs, and that cannot be fences. */
  readonly relax?: boolean;
  /** Also adds the wait states that LLVM adds but the hardware is not known to need. */
  readonly strict?: boolean;
}

export interface FixResult extends Fixed {
  /** `text` in the encoding of the input. */
  readonly bytes: Uint8Array;
}

/** Adds the waits and wait states that assembly lacks, and keeps every other line. */
export async function fix(source: Uint8Array | string, options: FixOptions = {}): Promise<FixResult> {
  const settings = assemblerOptions(options);
  if (source.length > 0 && !isAssembly(source)) throw badInput(`${settings.fileName} is not assembly text`);
  // Latin-1 carries any bytes through unchanged, such as those of a comment in another encoding.
  const encoding = typeof source === "string" || isUtf8(source) ? "utf8" : "latin1";
  const text = typeof source === "string" ? source : Buffer.from(source).toString(encoding);
  const { fixAssembly } = await import("../passes/fix/index.js");
  const fixed = await fixAssembly(text, settings, { relax: options.relax ?? false, strict: options.strict ?? false });
  return { ...fixed, bytes: Buffer.from(fixed.text, encoding) };
}
