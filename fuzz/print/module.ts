import { OBJECT_ALIGNMENT } from "../oracle/memory.js";
import { LDS_BYTES, LDS_NAME, type Program } from "../program/program.js";
import { LDS } from "../program/types.js";
import { printRoutine } from "./routine.js";

const TRIPLE = 'target triple = "amdgcn-amd-amdhsa"';
const LDS_DEFINITION = `@${LDS_NAME} = internal addrspace(${LDS}) global [${LDS_BYTES} x i8] poison, align ${OBJECT_ALIGNMENT}`;

/** The program as a file of LLVM IR. */
export function printProgram({ routines }: Program): string {
  const declarations = new Set<string>();
  const definitions = routines.map((routine) => printRoutine(routine, declarations).join("\n"));
  const usesLds = definitions.some((definition) => definition.includes(`@${LDS_NAME}`));
  const head = usesLds ? `${TRIPLE}\n${LDS_DEFINITION}` : TRIPLE;
  return `${[head, ...definitions, [...declarations].join("\n")].filter(Boolean).join("\n\n")}\n`;
}
