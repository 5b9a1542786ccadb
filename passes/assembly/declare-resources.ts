import { type Document, isMap, isSeq, parseDocument, type YAMLMap } from "yaml";
import {
  type Declarations,
  descriptorResources,
  kernelMetadataResources,
  palCounts,
  palStageResources,
} from "../count-resources/declared.js";
import { COMPUTE_RSRC1, registerBlocks, STAGE_RSRC1 } from "../emit/pal-registers.js";
import { type CountedFunction, isCounted, type MachineModule } from "../ir/module.js";

// Writes what `count-resources` found over what the assembly declared.

const METADATA_BLOCK = /^(\s*\.amdgpu_(?:pal_)?metadata[^\n]*\n)([\s\S]*)(\n\s*\.end_amdgpu_(?:pal_)?metadata[\s\S]*)$/;
const OLD_VERSION = /^\s*\.amdhsa_code_object_version\s+[34]\b/;
const firstWord = (line: string): string => line.trim().split(/\s/)[0];

function assign(map: unknown, values: Declarations): void {
  if (!isMap(map)) return;
  for (const [key, value] of Object.entries(values)) if (value !== undefined) map.set(key, value);
}

const mapsIn = (node: unknown): YAMLMap[] => (isSeq(node) ? node.items.filter(isMap) : []);

function updateStage(pipeline: YAMLMap, fn: CountedFunction, stage: string, module: MachineModule): void {
  assign(pipeline.getIn([".hardware_stages", `.${stage}`]), palStageResources(fn.resources, module));
  const registers = pipeline.get(".registers");
  if (!isMap(registers)) return;
  const address = (STAGE_RSRC1.get(stage) ?? COMPUTE_RSRC1).address;
  const { mask, value } = registerBlocks(fn.resources, fn, module);
  const entry = registers.items.find(({ key }) => Number(String(key).split(" ")[0]) === address);
  if (entry) registers.set(entry.key, ((Number(entry.value) & ~mask) | value) >>> 0);
}

function updateMetadata(document: Document, functions: readonly CountedFunction[], module: MachineModule): void {
  for (const fn of functions) {
    for (const kernel of mapsIn(document.get("amdhsa.kernels"))) {
      if (kernel.get(".symbol") === `${fn.name}.kd`) assign(kernel, kernelMetadataResources(fn.resources, module));
    }
    for (const pipeline of mapsIn(document.get("amdpal.pipelines"))) {
      assign(pipeline.getIn([".shader_functions", fn.name]), palCounts(fn.resources, module));
      if (fn.kernel?.shader) updateStage(pipeline, fn, fn.kernel.shader.stage, module);
    }
  }
}

function descriptorOf(fn: CountedFunction, module: MachineModule, hasDynamicStackField: boolean): Declarations {
  const declarations = Object.entries(descriptorResources(fn.resources, module));
  // Switching scratch off would move or drop an SGPR that the code may read.
  const keeps = (directive: string, value: unknown): boolean =>
    value === undefined ||
    (/wavefront_offset|enable_private_segment/.test(directive) && !value) ||
    (directive.endsWith("dynamic_stack") && !hasDynamicStackField);
  return Object.fromEntries(declarations.filter(([directive, value]) => !keeps(directive, value)));
}

export function withDeclaredResources(lines: readonly string[], module: MachineModule): string[] {
  const functions = module.functions.filter(isCounted);
  if (functions.length === 0) return [...lines];
  const hasDynamicStackField = !lines.some((line) => OLD_VERSION.test(line));
  let replaced: Declarations = {};
  return lines.flatMap((line) => {
    const [, opening, yaml, closing] = METADATA_BLOCK.exec(line) ?? [];
    if (opening) {
      const document = parseDocument(yaml);
      if (document.errors.length > 0) return line;
      updateMetadata(document, functions, module);
      return opening + document.toString({ lineWidth: 0 }).trimEnd() + closing;
    }
    if (firstWord(line) === ".amdhsa_kernel") {
      const fn = functions.find(({ name }) => name === line.trim().replace(/^\S+\s+|"/g, ""));
      replaced = fn ? descriptorOf(fn, module, hasDynamicStackField) : {};
      return [line, ...Object.entries(replaced).map(([directive, value]) => `\t${directive} ${Number(value)}`)];
    }
    return Object.hasOwn(replaced, firstWord(line)) ? [] : line;
  });
}
