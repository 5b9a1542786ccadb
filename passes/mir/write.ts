import { Document, visit } from "yaml";
import { EXEC, type RegisterRange, VCC } from "../../isa/registers.js";
import { shiftAddends } from "../assembly/pc-relative.js";
import { isReal, type MachineInstruction } from "../ir/instruction.js";
import type { MirInstruction } from "../ir/mir.js";
import type { Block, FrameObject, MachineFunction, MachineModule } from "../ir/module.js";
import type { MirFunctionInfo, MirSource } from "../ir/source.js";
import { withLiveIns } from "../registers/liveness.js";
import type { Toolkit } from "../toolkit.js";
import type { MirBuilder } from "./builder.js";
import { liftToMir } from "./lift.js";
import { printInstruction } from "./print-instruction.js";
import { mirName } from "./registers.js";

type Mapping = Record<string, unknown>;

/** llc prints the low half of VCC or EXEC for a wave32, but reads back only the name in the opcode's definition. */
function withWholeMasks(mir: MirInstruction, builder: MirBuilder): MirInstruction {
  const opcode = builder.opcodeOf(mir);
  const operands = mir.operands.map((operand) => {
    if (operand.kind !== "register" || !operand.isImplicit || operand.file !== "scalar") return operand;
    const whole = { ...operand, count: 2 };
    const isMask = operand.register === VCC || operand.register === EXEC;
    const implied = operand.isDefinition ? opcode?.writes : opcode?.reads;
    return isMask && implied?.includes(mirName(whole).slice(1)) ? whole : operand;
  });
  return { ...mir, operands };
}

function mirOf(instruction: MachineInstruction, builder: MirBuilder): MirInstruction | undefined {
  if (instruction.mir) return withWholeMasks(instruction.mir, builder);
  return isReal(instruction) && !instruction.isInlineAssembly ? liftToMir(instruction, builder) : undefined;
}

function instructionLines({ instructions }: Block, builder: MirBuilder): string[] {
  const lines: string[] = [];
  // Going backwards shows whether a new instruction lies inside a bundle: it does if a member follows it.
  let isInBundle = false;
  for (const instruction of instructions.toReversed()) {
    const mir = mirOf(instruction, builder);
    if (!mir) continue;
    const text = printInstruction(mir, instruction.memory);
    if (mir.isBundled && !isInBundle) lines.push("}");
    isInBundle ||= mir.isBundled;
    const opensBundle: boolean = isInBundle && !mir.isBundled && instruction.line !== undefined;
    if (opensBundle) isInBundle = false;
    lines.push(opensBundle ? `${text} {` : isInBundle ? `  ${text}` : text);
  }
  return lines.reverse();
}

function blockLines(block: Block, builder: MirBuilder): string[] {
  const [name, ...successors] = block.heading ?? [];
  const liveIns = block.liveIns.length > 0 ? [`liveins: ${block.liveIns.map(mirName).join(", ")}`] : [];
  const heading = [...successors, ...liveIns];
  const lines = [...heading, ...(heading.length > 0 ? [""] : []), ...instructionLines(block, builder)];
  return [`  ${name}`, ...lines.map((line) => `    ${line}`.trimEnd()), ""];
}

function stackEntry(object: FrameObject, originals: unknown): Mapping {
  const id = object.id < 0 ? -1 - object.id : object.id;
  const original = (originals as Mapping[] | undefined)?.find((entry) => entry.id === id);
  const size = object.kind === "variable-sized" ? undefined : object.size;
  const name = object.id < 0 ? undefined : (object.name ?? "");
  const place = { offset: object.offset, size, alignment: object.alignment };
  const saves = object.saves && { "callee-saved-register": mirName(object.saves) };
  return Object.assign(
    { id, name, type: object.kind, ...place },
    original,
    place,
    saves,
    object.isInLanes ? {} : { "stack-id": "default" },
  );
}

function headerOf({ frame }: MachineFunction, info: MirFunctionInfo): Mapping {
  const { document } = info;
  const names = (ranges: readonly RegisterRange[]) => (ranges.length > 0 ? ranges.map(mirName) : undefined);
  const lowered = frame.isLowered && { stackSize: frame.size, maxAlignment: frame.maxAlignment, maxCallFrameSize: 0 };
  return {
    ...document,
    frameInfo: { ...(document.frameInfo as Mapping), ...lowered },
    fixedStack: frame.objects.filter(({ id }) => id < 0).map((object) => stackEntry(object, document.fixedStack)),
    stack: frame.objects.filter(({ id }) => id >= 0).map((object) => stackEntry(object, document.stack)),
    machineFunctionInfo: {
      ...(document.machineFunctionInfo as Mapping),
      ...(info.scratchDescriptor && { scratchRSrcReg: mirName(info.scratchDescriptor) }),
      wwmReservedRegs: names(info.wholeWaveRegisters),
      spillPhysVGPRs: names(info.laneRegisters),
      // llc cannot read this key back.
      scavengeFI: undefined,
    },
  };
}

/** In LLVM's own style: a list's entries on one line each, and registers in single quotes. */
function printYaml(header: Mapping): string {
  const document = new Document(header, { aliasDuplicateObjects: false });
  visit(document, {
    Map(key, node) {
      node.flow = typeof key === "number" || node.has("reg");
    },
    Scalar(_, node) {
      if (typeof node.value === "string" && !/^[a-z_][\w.-]*$/i.test(node.value)) node.type = "QUOTE_SINGLE";
    },
  });
  return document.toString({ lineWidth: 0 }).trimEnd();
}

function functionLines(fn: MachineFunction, toolkit: Toolkit): string[] {
  if (!fn.mir) return [];
  const builder = toolkit.builder(fn.waveSize);
  const { blocks } = shiftAddends(fn.mir.document.tracksRegLiveness ? withLiveIns(fn, builder) : fn, 1, builder);
  const body = blocks.flatMap((block) => blockLines(block, builder));
  return ["---", printYaml(headerOf(fn, fn.mir)), "body: |", ...body, "..."];
}

export function writeMir(module: MachineModule, { irLines, triple }: MirSource, toolkit: Toolkit): string {
  const waveSize = module.functions[0]?.waveSize ?? module.target.defaultWaveSize;
  const features = waveSize === module.target.defaultWaveSize ? "" : ` -mattr=+wavefrontsize${waveSize}`;
  return [
    `# Read with: llc -mtriple=${triple} -mcpu=${module.target.name}${features}`,
    ...(irLines.length > 0 ? ["--- |", ...irLines, "..."] : []),
    ...module.functions.flatMap((fn) => functionLines(fn, toolkit)),
    "",
  ].join("\n");
}
