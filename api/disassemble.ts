import type { CodeObject } from "../isa/code-object/types.js";
import { badInput } from "../isa/errors.js";
import { codeObjectsOf, type Program, waveSizeOf } from "./program.js";

export interface DisassembleOptions {
  /** In a library with several code objects for the target, picks the one that holds this kernel. */
  readonly kernel?: string;
  /** Whether a comment gives each instruction's address. Default true. */
  readonly addresses?: boolean;
}

function onlyCodeObject(program: Program): CodeObject {
  const [only, another] = codeObjectsOf(program);
  if (!another) return only;
  throw badInput(
    `${program.name} has several code objects; choose one with --kernel, from those that wavesan info lists`,
  );
}

/** A whole assembly file, which `assemble` and `llvm-mc` both accept. */
export async function disassemble(program: Program, { kernel, addresses }: DisassembleOptions = {}): Promise<string> {
  const code = kernel === undefined ? onlyCodeObject(program) : program.kernel(kernel).code;
  const disassembler = await import("../isa/disassembler/index.js");
  return disassembler.disassemble(code, { waveSize: waveSizeOf(program, code), addresses });
}
