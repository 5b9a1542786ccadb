import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import type { MachineModule } from "../ir/module.js";
import type { AssemblySource } from "../ir/source.js";
import { withDeclaredResources } from "./declare-resources.js";
import { blockTexts, indented } from "./print.js";

/** Writes a module that was read from assembly, with its directives where they were. */
export function rewriteAssembly(module: MachineModule, { trailer }: AssemblySource, isa: InstructionSet): string {
  const lines = module.functions.flatMap((fn) => {
    const texts = blockTexts(fn, isa);
    const blocks = fn.blocks.flatMap(({ heading = [] }, index) => [...heading, ...texts[index]]);
    return [...(fn.preamble ?? []).map(indented), ...blocks];
  });
  return `${withDeclaredResources([...lines, ...trailer.map(indented)], module).join("\n")}\n`;
}
