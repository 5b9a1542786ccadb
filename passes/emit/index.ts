import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import { blockTexts, type Spelling, symbolText } from "../assembly/print.js";
import { type CountedFunction, isCounted, isEntryPoint, type MachineModule } from "../ir/module.js";
import type { MirSource } from "../ir/source.js";
import { absoluteAddress, type IrModule } from "../llvm-ir/module.js";
import { globalLines, linkageLines } from "./globals.js";
import { hsaLines } from "./hsa.js";
import { palLines } from "./pal.js";
import { codeObjectVersion } from "./version.js";

// A whole assembly file from MIR: the code, and all that LLVM's printer would add from the IR.

const ENTRY_ALIGNMENT = 256;
const FUNCTION_ALIGNMENT = 4;

export const blockLabel = (functionIndex: number, block: string): string =>
  `.LBB${functionIndex}_${block.replace("bb.", "")}`;

/** The symbols by which LLVM's assembly states a function's totals. */
function resourceLines({ name, isLocal, resources }: CountedFunction): string[] {
  const totals = {
    num_vgpr: resources.vgprs,
    num_agpr: resources.agprs,
    numbered_sgpr: resources.sgprs,
    private_seg_size: resources.scratchBytes,
    uses_vcc: resources.usesVcc,
    uses_flat_scratch: resources.usesFlatScratch,
    has_dyn_sized_stack: resources.hasDynamicStack,
  };
  const prefix = isLocal ? ".L" : "";
  return Object.entries(totals).map(
    ([key, value]) => `\t.set ${symbolText(`${prefix}${name}.${key}`)}, ${Number(value)}`,
  );
}

function functionLines(fn: CountedFunction, index: number, ir: IrModule, isa: InstructionSet): string[] {
  const spelling: Spelling = {
    label: (block) => blockLabel(index, block),
    constant(symbol) {
      const address = absoluteAddress(ir, symbol.name);
      return address === undefined ? undefined : address + symbol.offset;
    },
  };
  const name = symbolText(fn.name);
  const texts = blockTexts(fn, isa, spelling);
  return [
    "",
    ...linkageLines(ir.functions.get(fn.name) ?? { name: fn.name, line: 0, keywords: [] }),
    `\t.p2align ${Math.log2(isEntryPoint(fn) ? ENTRY_ALIGNMENT : FUNCTION_ALIGNMENT)}`,
    `\t.type ${name},@function`,
    `${name}:`,
    ...fn.blocks.flatMap(({ label }, block) => [`${spelling.label(label)}:`, ...texts[block]]),
    `.Lfunc_end${index}:`,
    `\t.size ${name}, .Lfunc_end${index}-${name}`,
    ...resourceLines(fn),
  ];
}

/** Instruction prefetch reads past the last function, so what follows it must decode. */
function paddingLines({ target }: InstructionSet): string[] {
  if (target.padsWithCodeEnd) return ["\t.p2alignl 7, 0xbf9f0000", "\t.fill 96, 4, 0xbf9f0000"];
  return target.accumulators === "unified" ? ["\t.p2alignl 6, 0xbf800000", "\t.fill 256, 4, 0xbf800000"] : [];
}

/** Every function must have its resources counted and its pseudos expanded. */
export function emitAssembly(module: MachineModule, { ir }: MirSource, isa: InstructionSet): string {
  const functions = module.functions.filter(isCounted);
  const isPal = module.abi === "pal";
  return [
    `\t.amdgcn_target "${isPal ? "amdgcn-unknown-amdpal" : "amdgcn-amd-amdhsa"}--${module.targetId}"`,
    ...(isPal ? [] : [`\t.amdhsa_code_object_version ${codeObjectVersion(ir)}`]),
    "\t.text",
    ...functions.flatMap((fn, index) => functionLines(fn, index, ir, isa)),
    ...paddingLines(isa),
    "",
    ...globalLines(ir, module.name),
    ...(isPal ? palLines : hsaLines)(functions, module, ir),
    "",
  ].join("\n");
}
