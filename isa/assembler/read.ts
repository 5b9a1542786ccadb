// The text of an instruction depends on the wave size, which the descriptor gives only after the code. So the first
// reading takes either size, and the file is read again if that does not agree with what it then turns out to declare.
import { loadInstructionSet } from "../encoding/index.js";
import type { WaveSize } from "../targets.js";
import { Assembly } from "./assembly.js";
import { waveSizeOf } from "./directives/kernel.js";
import { Includes } from "./includes.js";
import { Reader, type WavePlan } from "./reader.js";
import { splitLines } from "./source-lines.js";
import type { AssembleOptions } from "./statement.js";
import { findTarget } from "./target-id.js";
import { unbundled } from "./text-bundle.js";

const HINTS_AT_WAVE64 = /\.amdhsa_wavefront_size32\s+0|\.wavefront_size:\s*(?:64|0x40)|\bwavefront_size = 6/;

export interface Reading {
  readonly assembly: Assembly;
  /** The wave size of functions that are not kernels. */
  readonly waveSize: WaveSize;
}

export async function readAssembly(text: string, options: AssembleOptions): Promise<Reading> {
  const source = unbundled(text, options);
  const lines = splitLines(source, options.fileName);
  const includes = new Includes(options.resolveInclude);
  const targetId = await findTarget(lines, options, includes);
  const instructions = await loadInstructionSet(targetId.target);
  const read = async (plan: WavePlan): Promise<Reading> => {
    const assembly = new Assembly(lines, targetId, options, includes);
    await new Reader(assembly, instructions, plan).readAll();
    return { assembly, waveSize: plan.elsewhere[0] };
  };
  if (targetId.target.defaultWaveSize === 64) return read({ kernels: new Map(), elsewhere: [64] });

  const likely = options.waveSize ?? (HINTS_AT_WAVE64.test(source) ? 64 : 32);
  const first = await read({ kernels: new Map(), elsewhere: [likely, likely === 32 ? 64 : 32] });
  const { assembly } = first;
  const kernels = new Map(assembly.kernels.map((kernel) => [kernel.name, waveSizeOf(kernel, assembly)]));
  const declared = [...new Set(kernels.values())];
  const otherSize = assembly.statements.find((each) => each.kind === "instruction" && each.waveSize !== likely);
  if (!otherSize && declared.every((size) => size === likely)) return first;
  // With no descriptor, the operands themselves show the size.
  const undeclared = options.waveSize ?? (likely === 32 ? 64 : 32);
  return read({ kernels, elsewhere: declared.length > 0 ? declared : [undeclared] });
}
