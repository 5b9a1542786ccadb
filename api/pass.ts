import { badInput } from "../isa/errors.js";
import type { Explanation } from "../passes/ir/pass.js";
import type { OutputFormat } from "../passes/write.js";
import { assemblerOptions, isAssembly, type LoadOptions, textOf } from "./program.js";

export type { Explanation, OutputFormat };

export interface PassOptions<Format extends OutputFormat = OutputFormat> extends LoadOptions {
  /** The default is assembly. */
  readonly format?: Format;
}

export interface PassResult<Format extends OutputFormat = OutputFormat> {
  readonly output: Format extends "code-object" ? Uint8Array : string;
  /** What each pass changed, and why. */
  readonly explanations: readonly Explanation[];
}

/** Runs compiler passes, in the order given, on assembly or on MIR from after register allocation. */
export async function runPasses<Format extends OutputFormat = "assembly">(
  names: readonly string[],
  source: Uint8Array | string,
  options: PassOptions<Format> = {},
): Promise<PassResult<Format>> {
  const settings = assemblerOptions(options);
  if (source.length === 0) throw badInput(`${settings.fileName} is empty`);
  if (!isAssembly(source)) throw badInput(`${settings.fileName} is neither assembly nor MIR; try wavesan disasm first`);
  const [reader, pipeline, writer] = await Promise.all([
    import("../passes/read.js"),
    import("../passes/pipeline.js"),
    import("../passes/write.js"),
  ]);
  const format = options.format ?? "assembly";
  const input = await reader.readModule(textOf(source), settings);
  const { module, explanations } = await pipeline.runPasses(input, names, format);
  const output = await writer.writeModule(module, format);
  return { output, explanations } as PassResult<Format>;
}
