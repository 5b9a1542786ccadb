import { Unpackr } from "msgpackr/unpack";
import { DESCRIPTOR_FIELDS, type DescriptorFieldName } from "../../isa/code-object/descriptor-fields.js";
import { COMPUTE_LDS, ldsGranule } from "../../isa/code-object/pal-shaders.js";
import { badInput } from "../../isa/errors.js";
import type { Target } from "../../isa/targets.js";
import { needsScratch, palCounts, palStageResources } from "../count-resources/declared.js";
import { type CountedFunction, isEntryPoint, type MachineModule } from "../ir/module.js";
import { type IrModule, metadataItems } from "../llvm-ir/module.js";
import { unescapeBytes } from "../llvm-ir/text.js";
import { type Fields, groupIdFields, modeFields } from "./descriptor.js";
import { metadataLines } from "./hsa.js";
import { COMPUTE_RSRC1, type PalRegister, registerBlocks, STAGE_RSRC1 } from "./pal-registers.js";

// The driver's front end puts its own metadata in the IR, and the compiler adds what only it knows. From version 3
// that goes in named fields; before, in the values of registers.

type Mapping = Record<string, unknown>;

const NAMED_FIELDS_VERSION = 3;
const SAVED_DYNAMIC_BLOCKS = 7;
/** Where EXTRA_LDS_SIZE is in a pixel shader's RSRC2. */
const PIXEL_LDS_SHIFT = 8;
const SHADER_STAGES_ENABLE: PalRegister = { address: 0xa2d5, name: "VGT_SHADER_STAGES_EN" };

/** The register and bit that choose wave32 for each stage. */
const WAVE32_BITS: ReadonlyMap<string, readonly [PalRegister, number]> = new Map([
  ["cs", [{ address: 0x2e00, name: "COMPUTE_DISPATCH_INITIATOR" }, 15]],
  ["ps", [{ address: 0xa1b6, name: "SPI_PS_IN_CONTROL" }, 15]],
  ["hs", [SHADER_STAGES_ENABLE, 21]],
  ["gs", [SHADER_STAGES_ENABLE, 22]],
  ["vs", [SHADER_STAGES_ENABLE, 23]],
]);

const isMapping = (value: unknown): value is Mapping =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

function child(parent: Mapping, key: string): Mapping {
  const value = parent[key];
  const mapping = isMapping(value) ? value : {};
  parent[key] = mapping;
  return mapping;
}

function givenMetadata(ir: IrModule, fileName: string): Mapping {
  const [packed] = metadataItems(ir, metadataItems(ir, "amdgpu.pal.metadata.msgpack")[0]);
  if (packed === undefined) return {};
  try {
    const metadata = new Unpackr({ useRecords: false, mapsAsObjects: true }).unpack(unescapeBytes(packed));
    if (isMapping(metadata)) return metadata;
  } catch {
    // The message below serves for both.
  }
  throw badInput(`${fileName}: amdgpu.pal.metadata.msgpack does not hold a MessagePack map`);
}

function bitsOf(fields: Fields, target: Target): number {
  return Object.entries(fields).reduce((bits, [name, value]) => {
    const field = DESCRIPTOR_FIELDS[name as DescriptorFieldName];
    return field.existsOn(target) ? bits | (Number(value) << field.shift) : bits;
  }, 0);
}

function setBits(pipeline: Mapping, { address, name }: PalRegister, bits: number): void {
  const registers = child(pipeline, ".registers");
  const key = `0x${address.toString(16)} (${name})`;
  const before = Number(registers[key] ?? registers[address] ?? 0);
  delete registers[address];
  registers[key] = (before | bits) >>> 0;
}

/** The bits of RSRC2 that give the LDS size. LLVM gives it for no other stage. */
function ldsBits(bytes: number, stage: string, target: Target): number {
  const blocks = Math.ceil(bytes / ldsGranule(target));
  if (stage === "ps") return Math.ceil(blocks / target.pixelLdsBlocks) << PIXEL_LDS_SHIFT;
  return stage === "cs" ? blocks << COMPUTE_LDS.shift : 0;
}

function addRegisters(pipeline: Mapping, fn: CountedFunction, stage: string, module: MachineModule): void {
  const { target } = module;
  const rsrc1 = STAGE_RSRC1.get(stage) ?? COMPUTE_RSRC1;
  const rsrc2 = { address: rsrc1.address + 1, name: rsrc1.name.replace("RSRC1", "RSRC2") };
  const { workGroupProcessorMode, ...mode } = modeFields(fn);
  const isCompute = rsrc1 === COMPUTE_RSRC1;
  const ordering = isCompute ? { workGroupProcessorMode, memoryOrdered: true, forwardProgress: true } : {};
  setBits(pipeline, rsrc1, registerBlocks(fn.resources, fn, module).value | bitsOf({ ...mode, ...ordering }, target));
  const groupIds = isCompute ? bitsOf(groupIdFields(fn, target), target) : 0;
  setBits(pipeline, rsrc2, Number(needsScratch(fn.resources)) | groupIds | ldsBits(fn.ldsBytes, stage, target));
  const wave32 = WAVE32_BITS.get(stage);
  if (wave32 && fn.waveSize === 32) setBits(pipeline, wave32[0], 1 << wave32[1]);
}

function addEntryPoint(pipeline: Mapping, fn: CountedFunction, module: MachineModule, hasNamedFields: boolean): void {
  const stage = /^amdgpu_(\ws)$/.exec(fn.convention ?? "")?.[1] ?? "cs";
  const facts = Object.assign(child(child(pipeline, ".hardware_stages"), `.${stage}`), {
    ".entry_point": `_amdgpu_${stage}_main`,
    ".entry_point_symbol": fn.name,
    ...palStageResources(fn.resources, module),
  });
  if (!hasNamedFields) {
    addRegisters(pipeline, fn, stage, module);
    return;
  }
  const mode = modeFields(fn);
  Object.assign(facts, {
    ".scratch_en": needsScratch(fn.resources),
    ".lds_size": fn.ldsBytes,
    ".wavefront_size": fn.waveSize,
    ".ieee_mode": DESCRIPTOR_FIELDS.ieeeMode.existsOn(module.target) ? mode.ieeeMode : undefined,
    ...(module.target.hasWorkGroupProcessors && { ".wgp_mode": mode.workGroupProcessorMode, ".mem_ordered": true }),
  });
  if (!fn.dynamicVgprBlock) return;
  facts[".dynamic_vgpr_saved_count"] = SAVED_DYNAMIC_BLOCKS * fn.dynamicVgprBlock;
  child(pipeline, ".compute_registers")[".dynamic_vgpr_en"] = true;
}

function addFunction(pipeline: Mapping, fn: CountedFunction, module: MachineModule): void {
  Object.assign(child(child(pipeline, ".shader_functions"), fn.name), {
    ".backend_stack_size": fn.frame.size,
    ".stack_frame_size_in_bytes": fn.frame.size,
    ".lds_size": fn.ldsBytes,
    ...palCounts(fn.resources, module),
  });
}

export function palLines(functions: readonly CountedFunction[], module: MachineModule, ir: IrModule): string[] {
  const metadata = givenMetadata(ir, module.name);
  const [given, ...others] = [metadata["amdpal.pipelines"] ?? []].flat();
  const pipeline = isMapping(given) ? given : {};
  const hasNamedFields = Number([metadata["amdpal.version"]].flat()[0]) >= NAMED_FIELDS_VERSION;
  child(pipeline, ".registers");
  for (const fn of functions) {
    if (isEntryPoint(fn)) addEntryPoint(pipeline, fn, module, hasNamedFields);
    else addFunction(pipeline, fn, module);
  }
  return metadataLines("amdgpu_pal_metadata", { ...metadata, "amdpal.pipelines": [pipeline, ...others] });
}
