import { parseDocument } from "yaml";
import { z } from "zod";
import { badInput } from "../../isa/errors.js";
import type { FrameObject } from "../ir/module.js";
import type { MirFunctionInfo } from "../ir/source.js";
import { registerNamed } from "./registers.js";

/** LLVM's `maxCallFrameSize` until the frame is lowered. */
export const NOT_COMPUTED = 0xffffffff;
const LARGEST_SIZE = 0xffffffff;

const size = z.int().min(0).max(LARGEST_SIZE);
const offset = z.int().min(-LARGEST_SIZE).max(LARGEST_SIZE);
const alignment = size.refine((value) => (value & (value - 1)) === 0, "expected a power of two").default(1);
const flag = z.boolean().default(false);
const text = z.union([z.string(), z.number()]).transform(String);
/** LLVM has placeholders such as `$private_rsrc_reg`, and writes an empty string for none. */
const optionalRegister = z
  .string()
  .nullish()
  .transform((name) => registerNamed(name?.slice(1) ?? ""));
const registers = optionalRegister.array().nullish();

const stackObject = z.object({
  id: size,
  name: text.nullish(),
  type: z.enum(["default", "spill-slot", "variable-sized"]).default("default"),
  offset: offset.default(0),
  size: size.default(0),
  alignment,
  "stack-id": text.default("default"),
  "local-offset": offset.optional(),
  "callee-saved-register": optionalRegister,
});

const frameInfo = z.object({
  stackSize: size.default(0),
  maxAlignment: alignment,
  maxCallFrameSize: z.number().default(NOT_COMPUTED),
  hasCalls: flag,
  hasStackMap: flag,
  hasPatchPoint: flag,
  isFrameAddressTaken: flag,
  isCalleeSavedInfoValid: flag,
});

const functionInfo = z.object({
  isEntryFunction: flag,
  isChainFunction: flag,
  isWholeWaveFunction: flag,
  hasInitWholeWave: flag,
  ldsSize: size.default(0),
  dynamicVGPRBlockSize: size.default(0),
  numWaveDispatchSGPRs: size.default(0),
  numWaveDispatchVGPRs: size.default(0),
  numKernargPreloadSGPRs: size.default(0),
  scratchRSrcReg: optionalRegister,
  sgprForEXECCopy: optionalRegister,
  vgprForAGPRCopy: optionalRegister,
  longBranchReservedReg: optionalRegister,
  wwmReservedRegs: registers,
  spillPhysVGPRs: registers,
  argumentInfo: z.record(z.string(), z.object({ reg: optionalRegister })).nullish(),
  mode: z.record(z.string(), z.boolean()).nullish(),
});

/** A key with nothing after it is null in YAML. */
const orEmpty = <T extends z.ZodType>(schema: T) => z.preprocess((value) => value ?? {}, schema);

const HEADER = z.object({
  name: text,
  frameInfo: orEmpty(frameInfo),
  fixedStack: stackObject.array().nullish(),
  stack: stackObject.array().nullish(),
  machineFunctionInfo: orEmpty(functionInfo),
});

export type Header = z.infer<typeof HEADER> & { readonly document: Record<string, unknown> };

export function parseHeader(lines: readonly string[]): Header {
  const yaml = parseDocument(lines.join("\n"), { prettyErrors: false, logLevel: "silent" });
  if (yaml.errors.length > 0) throw badInput(`the function's YAML is malformed: ${yaml.errors[0].message}`);
  if (lines.some((line) => /(^|[\s[{,])\*/.test(line.replace(/'[^']*'|#.*/g, "")))) {
    throw badInput("MIR cannot use YAML aliases");
  }
  return checkHeader(yaml.toJS());
}

export function checkHeader(document: Record<string, unknown>): Header {
  const { data, error } = HEADER.safeParse(document);
  if (error) throw badInput(`${error.issues[0].path.join(".") || "the function"}: ${error.issues[0].message}`);
  return { ...data, document };
}

export function frameObjectsOf({ stack, fixedStack }: Header): FrameObject[] {
  const convert = (object: z.infer<typeof stackObject>, id: number): FrameObject => ({
    id,
    name: object.name || undefined,
    kind: object.type,
    size: object.size,
    alignment: Math.max(object.alignment, 1),
    offset: object.offset,
    localOffset: object["local-offset"],
    isInLanes: object["stack-id"] === "sgpr-spill",
    saves: object["callee-saved-register"],
  });
  return [
    ...(fixedStack ?? []).map((object) => convert(object, -1 - object.id)),
    ...(stack ?? []).map((object) => convert(object, object.id)),
  ];
}

export function functionInfoOf(
  { document, machineFunctionInfo: info }: Header,
  isBeforeLegalizer: boolean,
): MirFunctionInfo {
  return {
    document,
    inputs: Object.fromEntries(Object.entries(info.argumentInfo ?? {}).map(([name, { reg }]) => [name, reg])),
    scratchDescriptor: info.scratchRSrcReg,
    wholeWaveRegisters: info.wwmReservedRegs?.flatMap((range) => range ?? []) ?? [],
    laneRegisters: info.spillPhysVGPRs?.flatMap((range) => range ?? []) ?? [],
    execCopy: info.sgprForEXECCopy,
    agprCopy: info.vgprForAGPRCopy,
    longBranchRegisters: info.longBranchReservedReg,
    argumentSgprs: info.numWaveDispatchSGPRs,
    argumentVgprs: info.numWaveDispatchVGPRs,
    preloadedArgumentSgprs: info.numKernargPreloadSGPRs,
    hasInitWholeWave: info.hasInitWholeWave,
    isBeforeLegalizer,
    mode: info.mode ?? {},
  };
}
