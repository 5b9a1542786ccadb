import { badInput } from "../../isa/errors.js";
import { targetNamed, type WaveSize } from "../../isa/targets.js";
import { shiftAddends } from "../assembly/pc-relative.js";
import type { MachineInstruction } from "../ir/instruction.js";
import type { Frame, FunctionKind, MachineFunction, MachineModule } from "../ir/module.js";
import { type IrFunction, type IrModule, isLocal, readIrModule } from "../llvm-ir/module.js";
import { atInstruction, located } from "../located.js";
import { Toolkit } from "../toolkit.js";
import { type FunctionDocument, splitDocuments } from "./documents.js";
import { frameObjectsOf, functionInfoOf, type Header, NOT_COMPUTED, parseHeader } from "./header.js";
import { frameName } from "./print-instruction.js";
import { readBody } from "./read-body.js";
import { BEFORE_LEGALIZER, isEarlyPseudo } from "./refusals.js";

export interface MirOptions {
  readonly fileName: string;
  /** For a file that names no processor, in a "target-cpu" attribute or in a comment with `-mcpu=`. */
  readonly target?: string;
  readonly waveSize?: WaveSize;
}

interface Surroundings {
  readonly fileName: string;
  readonly ir: IrModule;
  readonly toolkit: Toolkit;
  readonly waveSize: WaveSize;
}

function kindOf(convention: string, { machineFunctionInfo: info }: Header): FunctionKind {
  if (/_kernel$/.test(convention)) return "kernel";
  if (convention.startsWith("amdgpu_cs_chain") || info.isChainFunction) return "chain";
  if (/^amdgpu_[cvghple]s$/.test(convention)) return "shader";
  return info.isEntryFunction ? "kernel" : "callable";
}

const conventionOf = (declared?: IrFunction): string =>
  declared?.keywords.find((word) => /^(amdgpu_\w+|spir_kernel|\w+cc)$/.test(word)) ?? "ccc";

function waveSizeIn(features = ""): WaveSize | undefined {
  if (features.includes("+wavefrontsize64")) return 64;
  return features.includes("+wavefrontsize32") ? 32 : undefined;
}

function frameOf(header: Header, instructions: readonly MachineInstruction[]): Frame {
  const { frameInfo } = header;
  const objects = frameObjectsOf(header);
  const ids = new Set(objects.map(({ id }) => id));
  if (ids.size < objects.length) throw badInput("two stack objects have the same id");
  let hasIndices = false;
  for (const instruction of instructions) {
    for (const operand of instruction.mir?.operands ?? []) {
      if (operand.kind !== "frame") continue;
      hasIndices = true;
      atInstruction(instruction, () => {
        if (!ids.has(operand.id)) throw badInput(`there is no ${frameName(operand.id)}`);
      });
    }
  }
  const has = (opcode: string): boolean => instructions.some(({ mir }) => mir?.opcode === opcode);
  const isMeasured = frameInfo.maxCallFrameSize !== NOT_COMPUTED || frameInfo.stackSize > 0;
  return {
    objects,
    isLowered: isMeasured && !hasIndices && !has("ADJCALLSTACKUP"),
    size: frameInfo.stackSize,
    maxAlignment: objects.reduce((most, { alignment }) => Math.max(most, alignment), frameInfo.maxAlignment || 1),
    hasCalls: frameInfo.hasCalls,
    hasStackMap: frameInfo.hasStackMap || has("STACKMAP"),
    hasPatchPoint: frameInfo.hasPatchPoint || has("PATCHPOINT"),
    isAddressTaken: frameInfo.isFrameAddressTaken,
  };
}

function readFunction({ header: yaml, body }: FunctionDocument, around: Surroundings): MachineFunction {
  const header = parseHeader(yaml.lines);
  const { name, machineFunctionInfo: info } = header;
  const declared = around.ir.functions.get(name);
  if (!declared && around.ir.functions.size > 0) throw badInput(`the IR does not define the function ${name}`);
  const attributes = declared?.attributes ?? {};
  const isWave64Only = !around.toolkit.target.hasWave32;
  const waveSize = isWave64Only ? 64 : (waveSizeIn(attributes["target-features"]) ?? around.waveSize);
  const builder = around.toolkit.builder(waveSize);
  const blocks = readBody(header.body?.split("\n") ?? body.lines, body.first, builder, around.fileName);
  const instructions = blocks.flatMap((block) => block.instructions);
  const frame = frameOf(header, instructions);
  const isFromLlcBeforeFrame = header.frameInfo.isCalleeSavedInfoValid && !frame.isLowered;
  const isBeforeLegalizer =
    isFromLlcBeforeFrame || yaml.lines.includes(BEFORE_LEGALIZER) || instructions.some(isEarlyPseudo);
  const convention = conventionOf(declared);
  const fn = {
    name,
    kind: kindOf(convention, header),
    convention,
    waveSize,
    isLocal: declared !== undefined && isLocal(declared),
    attributes,
    blocks,
    frame,
    ldsBytes: info.ldsSize,
    dynamicVgprBlock: info.dynamicVGPRBlockSize || Number(attributes["amdgpu-dynamic-vgpr-block-size"]) || undefined,
    mir: functionInfoOf(header, isBeforeLegalizer),
  };
  const shifted = shiftAddends(fn, -1, builder);
  return { ...shifted, mir: { ...fn.mir, asRead: { blocks: shifted.blocks, frame } } };
}

/** The features that a target id carries, from LLVM's list such as "-xnack,+sramecc". */
function targetIdSuffix(features: string): string {
  const setting = (name: string): string[] =>
    ["+", "-"].filter((sign) => features.split(",").includes(sign + name)).map((sign) => `:${name}${sign}`);
  return ["sramecc", "xnack"].map((name) => setting(name)[0] ?? "").join("");
}

export async function readMir(text: string, options: MirOptions): Promise<MachineModule> {
  const { fileName } = options;
  const documents = splitDocuments(text);
  const ir = located(fileName, () => readIrModule(documents.ir.lines, documents.ir.first));
  const comments = text.match(/^\s*#.*/gm)?.join("\n") ?? "";
  const llcFlag = (name: string): string | undefined => new RegExp(`-${name}[= ]([\\w+,-]+)`).exec(comments)?.[1];
  const attribute = (name: string): string | undefined =>
    [...ir.functions.values()].find((fn) => fn.isDefined && fn.attributes[name])?.attributes[name];

  const named = attribute("target-cpu");
  const processor = options.target ?? named ?? llcFlag("mcpu");
  const target = located(fileName, () => {
    if (documents.functions.length === 0) throw badInput("there is no machine function in this MIR");
    if (!processor) throw badInput("the MIR names no processor; choose one with --target");
    const chosen = targetNamed(processor);
    if (named && targetNamed(named) !== chosen) throw badInput(`the MIR is for ${named}, not ${chosen.name}`);
    return chosen;
  });
  const features = attribute("target-features") ?? llcFlag("mattr") ?? "";
  const triple = ir.triple ?? llcFlag("mtriple") ?? "amdgcn-amd-amdhsa";
  const waveSize = options.waveSize ?? waveSizeIn(llcFlag("mattr")) ?? target.defaultWaveSize;
  const around = { fileName, ir, toolkit: await Toolkit.load(target), waveSize };
  const functions = documents.functions.map((document) =>
    located(`${fileName}:${document.header.first}`, () => readFunction(document, around)),
  );
  if (new Set(functions.map(({ name }) => name)).size < functions.length) {
    throw badInput(`${fileName}: two functions have the same name`);
  }
  return {
    name: fileName,
    target,
    targetId: processor?.includes(":") ? processor : target.name + targetIdSuffix(features),
    abi: triple.includes("amdpal") ? "pal" : "hsa",
    functions,
    source: { kind: "mir", irLines: documents.ir.lines, ir, triple },
  };
}
