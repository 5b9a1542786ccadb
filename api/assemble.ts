import { badInput } from "../isa/errors.js";
import { assemblerOptions, isAssembly, type LoadOptions, textOf } from "./program.js";

/** Assembles and links a code object, as `llvm-mc` and `ld.lld -shared` would. */
export async function assemble(source: Uint8Array | string, options: LoadOptions = {}): Promise<Uint8Array> {
  const settings = assemblerOptions(options);
  if (source.length > 0 && !isAssembly(source)) throw badInput(`${settings.fileName} is not assembly text`);
  const assembler = await import("../isa/assembler/index.js");
  const { bytes, warnings } = await assembler.assemble(textOf(source), settings);
  for (const warning of warnings) options.onWarning?.(warning);
  return bytes;
}
