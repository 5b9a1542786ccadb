import { EXEC, VCC } from "../../isa/registers.js";
import { shiftAddends } from "../assembly/pc-relative.js";
import { isReal, type MachineInstruction } from "../ir/instruction.js";
import type { MirInstruction } from "../ir/mir.js";
import { type Block, instructionsOf, type LiveIn, type MachineFunction, type MachineModule } from "../ir/module.js";
import type { MirFunctionInfo, MirSource } from "../ir/source.js";
import { effectsOf, unionOver, withLiveIns } from "../registers/liveness.js";
import { setOf } from "../registers/set.js";
import type { Toolkit } from "../toolkit.js";
import type { MirBuilder } from "./builder.js";
import { liftToMir } from "./lift.js";
import { registerOperands } from "./operands.js";
import { printInstruction } from "./print-instruction.js";
import { BEFORE_LEGALIZER } from "./refusals.js";
import { mirName } from "./registers.js";
import { headerText } from "./write-header.js";

/** llc prints the low half of VCC or EXEC for a wave32, but reads back only the name in the opcode's definition. */
function withWholeMasks(mir: MirInstruction, builder: MirBuilder): MirInstruction {
  const opcode = builder.opcodeOf(mir);
  const implicit = registerOperands(mir).filter(({ isImplicit }) => isImplicit);
  const operands = mir.operands.map((operand) => {
    if (operand.kind !== "register" || !operand.isImplicit || operand.file !== "scalar") return operand;
    const whole = { ...operand, count: 2 };
    const isMask = operand.register === VCC || operand.register === EXEC;
    const implied = operand.isDefinition ? opcode?.writes : opcode?.reads;
    const isThere = implicit.some(
      (each) => mirName(each) === mirName(whole) && each.isDefinition === operand.isDefinition,
    );
    return isMask && !isThere && implied?.includes(mirName(whole).slice(1)) ? whole : operand;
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
  // A pass may have replaced the instruction that opened the first bundle.
  if (isInBundle) lines.push(`${lines.pop()?.trim()} {`);
  return lines.reverse();
}

const liveInText = (liveIn: LiveIn): string => [mirName(liveIn), liveIn.laneMask].filter(Boolean).join(":");

function blockLines(block: Block, builder: MirBuilder): string[] {
  const [name, ...successors] = block.heading ?? [];
  const liveIns = block.liveIns.length > 0 ? [`liveins: ${block.liveIns.map(liveInText).join(", ")}`] : [];
  const heading = [...successors, ...liveIns];
  const lines = [...heading, ...(heading.length > 0 ? [""] : []), ...instructionLines(block, builder)];
  return [`  ${name}`, ...lines.map((line) => `    ${line}`.trimEnd()), ""];
}

/** A register that the input left undeclared, though live, is reserved or undefined. It stays so unless new code reads it. */
function withNewLiveIns(
  fn: MachineFunction,
  { document, asRead }: MirFunctionInfo,
  builder: MirBuilder,
): MachineFunction {
  if (!document.tracksRegLiveness || fn.blocks === asRead?.blocks) return fn;
  const before = asRead ? withLiveIns({ ...fn, blocks: asRead.blocks }, builder).blocks : [];
  const original = new Set(before.flatMap((block) => block.instructions.map(({ mir }) => mir)));
  const added = instructionsOf(fn).filter(({ mir }) => !mir || !original.has(mir));
  const newlyRead = unionOver(added, (instruction) => effectsOf(instruction, builder).reads);
  const liveBefore = new Map(before.map(({ label, liveIns }) => [label, setOf(...liveIns) & ~newlyRead]));
  const blocks = withLiveIns(fn, builder).blocks.map((block, index) => {
    const declared = fn.blocks[index].liveIns;
    const isNew = (range: LiveIn): boolean => (setOf(range) & ~(liveBefore.get(block.label) ?? 0n)) !== 0n;
    return { ...block, liveIns: [...declared, ...block.liveIns.slice(declared.length).filter(isNew)] };
  });
  return { ...fn, blocks };
}

function functionLines(fn: MachineFunction, toolkit: Toolkit): string[] {
  if (!fn.mir) return [];
  const builder = toolkit.builder(fn.waveSize);
  const { blocks } = shiftAddends(withNewLiveIns(fn, fn.mir, builder), 1, builder);
  const body = blocks.flatMap((block) => blockLines(block, builder));
  return [
    "---",
    ...(fn.mir.isBeforeLegalizer ? [BEFORE_LEGALIZER] : []),
    headerText(fn, fn.mir),
    "body: |",
    ...body,
    "...",
  ];
}

/** MIR with no IR says what it is for only in a comment. */
function commandFor({ functions, target, targetId }: MachineModule, { triple, features = [] }: MirSource): string {
  const waveSize = functions[0]?.waveSize ?? target.defaultWaveSize;
  const inTargetId = targetId.split(":").slice(1);
  const all = new Set([
    ...features.filter((feature) => !/wavefrontsize|xnack|sramecc/.test(feature)),
    ...inTargetId.map((feature) => feature.slice(-1) + feature.slice(0, -1)),
    ...(waveSize === target.defaultWaveSize ? [] : [`+wavefrontsize${waveSize}`]),
  ]);
  return `llc -mtriple=${triple} -mcpu=${target.name}${all.size > 0 ? ` -mattr=${[...all].join(",")}` : ""}`;
}

export function writeMir(module: MachineModule, source: MirSource, toolkit: Toolkit): string {
  const { irLines } = source;
  return [
    `# Read with: ${commandFor(module, source)}`,
    ...(irLines.length > 0 ? ["--- |", ...irLines, "..."] : []),
    ...module.functions.flatMap((fn) => functionLines(fn, toolkit)),
    "",
  ].join("\n");
}
