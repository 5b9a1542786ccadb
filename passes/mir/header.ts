import { parse, parseDocument } from "yaml";
import { z } from "zod";
import { badInput } from "../../isa/errors.js";
import type { FrameObject } from "../ir/module.js";
import type { MirFunctionInfo } from "../ir/source.js";
import { registerNamed } from "./registers.js";

/** LLVM's `maxCallFrameSize` until the frame is lowered. */
export const NOT_COMPUTED = 0xffffffff;
const LARGEST_SIZE = 0xffffffff;

/** To LLVM every scalar is a string, so a number or a flag may be in quotes. */
const unquoted = <T extends z.ZodType>(schema: T) =>
  z.preprocess(
    (value) => (typeof value === "string" && /^\w+$|^-\d+$/.test(value) ? parse(value, { version: "1.1" }) : value),
    schema,
  );

const size = unquoted(z.int().min(0).max(LARGEST_SIZE));
const offset = unquoted(z.int().min(-LARGEST_SIZE).max(LARGEST_SIZE));
const boolean = unquoted(z.boolean());
const alignment = size.refine((value) => (value & (value - 1)) === 0, "expected a power of two").default(1);
const flag = boolean.default(false);
const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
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
  maxCallFrameSize: size.default(NOT_COMPUTED),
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
  occupancy: size.default(0),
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
  mode: z.record(z.string(), boolean).nullish(),
});

/** A key with nothing after it is null in YAML. */
const orEmpty = <T extends z.ZodType>(schema: T) => z.preprocess((value) => value ?? {}, schema);

const HEADER = z.object({
  name: text,
  body: z.string().nullish(),
  frameInfo: orEmpty(frameInfo),
  fixedStack: stackObject.array().nullish(),
  stack: stackObject.array().nullish(),
  machineFunctionInfo: orEmpty(functionInfo),
});

export type Header = z.infer<typeof HEADER> & { readonly document: Record<string, unknown> };

const withoutStrings = (line: string): string => line.replace(/'[^']*'|"[^"]*"|(^|\s)#.*/g, "");

/** LLVM lets a list or a mapping in brackets go on at any indentation, but YAML does not. */
function withBracketsIndented(lines: readonly string[]): string[] {
  let depth = 0;
  let indent = "";
  return lines.map((line) => {
    const indented = depth > 0 ? indent + line.trimStart() : line;
    if (depth <= 0) indent = " ".repeat(line.length);
    const bare = withoutStrings(line);
    depth += bare.split(/[[{]/).length - bare.split(/[\]}]/).length;
    return indented;
  });
}

export function parseHeader(lines: readonly string[]): Header {
  const yaml = parseDocument(withBracketsIndented(lines).join("\n"), { prettyErrors: false, logLevel: "silent" });
  if (yaml.errors.length > 0) throw badInput(`the function's YAML is malformed: ${yaml.errors[0].message}`);
  if (lines.some((line) => /(^|[\s[{,])\*/.test(withoutStrings(line)))) {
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
