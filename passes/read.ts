import type { AssembleOptions } from "../isa/assembler/index.js";
import type { MachineModule } from "./ir/module.js";

/** The metadata of assembly is YAML too, so `---` does not tell the two apart. */
const LOOKS_LIKE_MIR = /^(---\s+\||body:\s+\|)/m;

export const isMir = (text: string, fileName: string): boolean => /\.mir$/i.test(fileName) || LOOKS_LIKE_MIR.test(text);

/** Reads assembly, or MIR from after register allocation. */
export async function readModule(source: string, options: AssembleOptions): Promise<MachineModule> {
  const text = source.replace(/^\uFEFF/, "");
  if (!isMir(text, options.fileName)) return (await import("./assembly/read.js")).readAssembly(text, options);
  const [{ readMir }, { withLlcPasses }] = await Promise.all([import("./mir/read.js"), import("./mir/llc-passes.js")]);
  return withLlcPasses(await readMir(text, options), text);
}
