import type { Dispatch } from "../emulator/state/dispatch.js";
import { plainName } from "../isa/code-object/demangle.js";
import type { CodeObject, CodeSymbol, Kernel } from "../isa/code-object/types.js";
import { kernelsNamed, listKernels } from "../isa/containers/kernel-match.js";
import { loadInstructionSet } from "../isa/encoding/index.js";
import { badInput, WavesanError } from "../isa/errors.js";
import { missingHeader } from "../isa/rules/preload.js";
import type { Blob } from "./launch/values.js";
import { codeObjectsOf, type Program, waveSizeOf } from "./program.js";

/** Where a run starts. */
export interface Entry {
  readonly code: CodeObject;
  readonly kernel: Kernel;
  /** Set if the kernel was generated to call a function. */
  readonly call?: {
    readonly callee: CodeSymbol;
    layOut(blobs: readonly Blob[], fill?: number): Blob;
    finish(dispatch: Dispatch): Dispatch;
  };
}

export function callableFunctions(code: CodeObject): CodeSymbol[] {
  const entries = new Set(code.kernels.map(({ entry, name }) => `${entry} ${name}`));
  return code.functions.filter(({ address, name }) => !entries.has(`${address} ${name}`));
}

/** Of several names for one function, the code object lists only one. */
function functionAliasedAs(code: CodeObject, wanted: string | undefined): CodeSymbol | undefined {
  const alias = code.symbols.find(({ name, kind }) => kind === "function" && name === wanted);
  return alias && callableFunctions(code).findLast(({ address }) => address === alias.address);
}

/** With no name, only a file that has no kernel offers its functions. */
function findFunction(
  program: Program,
  wanted: string | undefined,
): { code: CodeObject; callee: CodeSymbol } | undefined {
  for (const code of codeObjectsOf(program)) {
    if (wanted === undefined && code.kernels.length > 0) return undefined;
    const all = callableFunctions(code).map((symbol) => ({ ...symbol, plainName: plainName(symbol.name) }));
    const matches = wanted === undefined ? all : kernelsNamed(all, wanted);
    const aliased = matches.length === 0 ? functionAliasedAs(code, wanted) : undefined;
    if (aliased) return { code, callee: aliased };
    if (matches.length === 1) return { code, callee: matches[0] };
    if (matches.length > 1 || (all.length > 0 && code.kernels.length === 0)) {
      const problem = matches.length > 1 ? "several callable functions" : `no function named ${wanted}`;
      throw badInput(
        `${program.name} has ${problem}; choose one with --kernel:${listKernels(matches.length > 1 ? matches : all)}`,
      );
    }
  }
  return undefined;
}

/** The kernel of that name, or else the function: a shader that the file does not list, or one under a generated caller. */
export async function findEntry(program: Program, wanted: string | undefined): Promise<Entry> {
  try {
    return program.kernel(wanted);
  } catch (error) {
    const lacksKernel = error instanceof WavesanError && / has no kernel\b/.test(error.message);
    const found = lacksKernel ? findFunction(program, wanted) : undefined;
    if (!found) throw error;
    const { code, callee } = found;
    return (await import("./caller/index.js")).functionEntry(
      code,
      callee,
      callee.waveSize ?? waveSizeOf(program, code),
    );
  }
}

/** Refuses a kernel whose set-up is unknown, or that preloads arguments and lacks the header that would load them. */
export async function requireHeaders(code: CodeObject, kernels: readonly Kernel[]): Promise<void> {
  const instructionSet = await loadInstructionSet(code.target);
  for (const kernel of new Set(kernels)) {
    const number = kernel.unknownNumber && `it needs the value of ${kernel.unknownNumber}, which is not defined`;
    const fault = number ?? kernel.unknownSetup ?? missingHeader(code, kernel, instructionSet);
    if (fault) throw badInput(`${code.name}: ${kernel.name} cannot start: ${fault}`);
  }
}
