import { SCRATCH_SYMBOLS } from "../../isa/code-object/elf-constants.js";
import { badInput } from "../../isa/errors.js";
import type { AddressSpace, MemoryOperand } from "../ir/instruction.js";
import type { MirInstruction, MirOperand } from "../ir/mir.js";
import { splitAtCommas, unquoteName } from "../llvm-ir/text.js";
import { isImplicit } from "./operands.js";
import { isUntracked, registerNamed } from "./registers.js";

export interface ParsedMir {
  readonly mir: MirInstruction;
  readonly memory: readonly MemoryOperand[];
}

const REGISTER = /^((?:[a-z-]+\s+)*)\$(\w+)\s*(\(.*\))?$/;
const SYMBOL = /^(?:target-flags\(([\w-]+)\)\s*)?@("[^"]*"|[\w.$-]+)(?:\s*([+-])\s*(\d+))?$/;
const ANNOTATION =
  /^(debug-location|debug-instr-number|pcsections|mmra|(pre|post)-instr-symbol|heap-alloc-marker|cfi-type|deactivation-symbol)\s/;
/** The definitions and flags, then the opcode. Only an opcode starts with a capital. */
const HEAD = /^(?:([^="]*)=\s*)?((?:[a-z][a-z-]*\s+)*)([A-Z]\w*)\s*/;
const ROLE_FLAGS = ["implicit", "implicit-def", "def"];

const ADDRESS_SPACES: readonly AddressSpace[] = [
  "flat",
  "global",
  "gds",
  "lds",
  "constant",
  "scratch",
  "constant",
  "buffer",
  "buffer",
  "buffer",
];

const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

function parseRegister(text: string, [, prefix, name, suffix]: string[], isResult: boolean): MirOperand {
  const range = registerNamed(name);
  if (!range) {
    if (isUntracked(name)) return { kind: "text", text, isResult };
    throw badInput(`there is no register $${name}`);
  }
  const flags = words(prefix);
  return {
    kind: "register",
    ...range,
    isDefinition: isResult || flags.includes("implicit-def") || flags.includes("def"),
    isImplicit: flags.includes("implicit") || flags.includes("implicit-def"),
    flags: flags.filter((flag) => !ROLE_FLAGS.includes(flag)),
    suffix,
  };
}

function frameId(text: string): number | undefined {
  const [, fixed, id] = /^%(fixed-)?stack\.(\d+)/.exec(text) ?? [];
  if (id === undefined) return undefined;
  return fixed ? -1 - Number(id) : Number(id);
}

export function parseOperand(text: string, isResult: boolean): MirOperand {
  const register = REGISTER.exec(text);
  if (register) return parseRegister(text, register, isResult);
  if (/^-?\d{1,20}$/.test(text)) return { kind: "immediate", value: BigInt(text) };
  const id = frameId(text);
  if (id !== undefined) return { kind: "frame", id };
  const [, block] = /^%bb\.(\d+)/.exec(text) ?? [];
  if (block) return { kind: "block", label: `bb.${Number(block)}` };
  const fromDriver = SCRATCH_SYMBOLS.find((each) => text === `&${each}`);
  if (fromDriver) return { kind: "symbol", name: fromDriver, offset: 0 };
  const [, targetFlag, name, sign, offset] = SYMBOL.exec(text) ?? [];
  if (name) return { kind: "symbol", name: unquoteName(name), offset: sign ? Number(sign + offset) : 0, targetFlag };
  return { kind: "text", text, isResult };
}

export function parseMemoryOperand(text: string): MemoryOperand {
  const [, access = "", place = ""] = /^\((.*?)(?:\s(?:from|into|on)\s+(.*))?\)$/.exec(text) ?? [];
  const flags = access.split(/[\s,(]+/);
  if (!flags.includes("load") && !flags.includes("store")) throw badInput(`${text} is not a memory operand`);
  const isOnStack = /^(%(fixed-)?stack\.|stack\b)/.test(place);
  const space = /\baddrspace\s+(\d+)/.exec(text)?.[1];
  return {
    loads: flags.includes("load"),
    stores: flags.includes("store"),
    addressSpace: isOnStack ? "scratch" : (ADDRESS_SPACES[Number(space ?? 0)] ?? "flat"),
    isVolatile: flags.includes("volatile"),
    isInvariant: flags.includes("invariant"),
    ordering: flags.find((flag) => /^(unordered|monotonic|acquire|release|acq_rel|seq_cst)$/.test(flag)),
    pointer: /^(%ir\.|@)[^\s,]+/.exec(place)?.[0],
    frameObject: frameId(place),
    text,
  };
}

function operandsOf(opcode: string, results: readonly string[], sources: readonly string[]): MirOperand[] {
  // The registers of a directive for the unwinder are not read.
  if (opcode === "CFI_INSTRUCTION") return sources.map((text) => ({ kind: "text", text }));
  const operands = [
    ...results.map((text) => parseOperand(text, true)),
    ...sources.map((text) => parseOperand(text, false)),
  ];
  // As in LLVM, an implicit operand goes last wherever it was written, except among the groups of inline assembly.
  if (opcode.startsWith("INLINEASM")) return operands;
  return [...operands.filter((operand) => !isImplicit(operand)), ...operands.filter(isImplicit)];
}

/** Reads one line of a body, without its comment or the brace of a bundle. */
export function parseInstruction(line: string, isBundled = false): ParsedMir {
  const head = HEAD.exec(line);
  if (!head) throw badInput("expected an instruction");
  const [start, results = "", flags, opcode] = head;
  const rest = line.slice(start.length);
  const memoryAt = rest.replace(/"[^"]*"/g, (quoted) => " ".repeat(quoted.length)).indexOf("::");
  const items = splitAtCommas(memoryAt < 0 ? rest : rest.slice(0, memoryAt)).filter(Boolean);
  const sources = items.filter((item) => !ANNOTATION.test(item));
  const operands = operandsOf(opcode, splitAtCommas(results), sources);
  const annotations = items.filter((item) => ANNOTATION.test(item));
  return {
    mir: { opcode, operands, flags: words(flags), annotations, isBundled },
    memory: memoryAt < 0 ? [] : splitAtCommas(rest.slice(memoryAt + 2)).map(parseMemoryOperand),
  };
}
