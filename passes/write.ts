import { assemble } from "../isa/assembler/index.js";
import { badInput } from "../isa/errors.js";
import { symbolText } from "./assembly/print.js";
import { rewriteAssembly } from "./assembly/write.js";
import { countResources } from "./count-resources/index.js";
import { blockLabel, emitAssembly } from "./emit/index.js";
import { expandPseudos } from "./expand/index.js";
import { mapFunctions } from "./ir/edit.js";
import { isCounted, type MachineModule } from "./ir/module.js";
import { located } from "./located.js";
import { asMir } from "./mir/from-assembly.js";
import { writeMir } from "./mir/write.js";
import { relaxBranches } from "./relax-branches.js";
import { Toolkit } from "./toolkit.js";

export type OutputFormat = "assembly" | "mir" | "code-object";

function withShortBranches(module: MachineModule, toolkit: Toolkit): MachineModule {
  return mapFunctions(module, (fn) => {
    const index = module.functions.indexOf(fn);
    const spell = (block: string): string => (fn.mir ? blockLabel(index, block) : symbolText(block));
    return relaxBranches(fn, toolkit.builder(fn.waveSize), spell, `.Lfar${index}_`);
  });
}

function assemblyOf(input: MachineModule, toolkit: Toolkit): string {
  const { source } = input;
  if (!source) throw badInput("a code object cannot be rewritten; disassemble it first");
  const module = withShortBranches(expandPseudos(input, toolkit), toolkit);
  // Counting comes last, since passes and long branches take registers. MIR has no descriptor without it.
  if (source.kind === "mir") return emitAssembly(countResources(module), source, toolkit.isa);
  const isStale = module.functions.some((fn, index) => isCounted(fn) || fn !== input.functions[index]);
  return rewriteAssembly(isStale ? countResources(module) : module, source, toolkit.isa);
}

function mirOf(module: MachineModule, toolkit: Toolkit): string {
  if (module.source?.kind === "mir") return writeMir(module, module.source, toolkit);
  const converted = asMir(module, toolkit);
  return writeMir(converted, converted.source, toolkit);
}

export async function writeModule(module: MachineModule, format: OutputFormat): Promise<string | Uint8Array> {
  const toolkit = await Toolkit.load(module.target);
  if (format === "mir") return located(module.name, () => mirOf(module, toolkit));
  const text = located(module.name, () => assemblyOf(module, toolkit));
  if (format === "assembly") return text;
  const options = { fileName: `${module.name} (as assembly)`, target: module.targetId };
  return (await assemble(text, { ...options, waveSize: module.functions[0]?.waveSize })).bytes;
}
