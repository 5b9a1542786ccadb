import type { AssembleOptions, IncludedFile } from "../isa/assembler/index.js";
import { loadCodeObject } from "../isa/code-object/load.js";
import type { CodeObject, Kernel } from "../isa/code-object/types.js";
import { type DeviceCode, findCodeObjects, isBinaryInput } from "../isa/containers/index.js";
import { kernelIn, selectCodeObjects, selectKernel } from "../isa/containers/select.js";
import type { WaveSize } from "../isa/targets.js";
import { type FileReader, pathBeside } from "./files.js";

export interface LoadOptions {
  /** What messages call the input, and the path that its includes are relative to. */
  readonly name?: string;
  /** Such as "gfx90a:xnack-": picks from a bundle, or serves assembly that names no target. */
  readonly target?: string;
  /** For code to which no kernel descriptor gives a wave size. */
  readonly waveSize?: WaveSize;
  /** Where else to look for the files of `.include` and `.incbin`. */
  readonly includeDirs?: readonly string[];
  /** Symbols that are set before the first line of assembly. */
  readonly defsyms?: Readonly<Record<string, number | bigint>>;
  readonly readFile?: FileReader;
  /** Gets the message of each `.warning` and `.print` in assembly, with its file and line. */
  readonly onWarning?: (message: string) => void;
  /** @internal What a function was compiled for, where the command knows more than the file. */
  readonly waveSizeOf?: (name: string) => WaveSize | undefined;
  /** @internal Lets the command name source files as its user did. */
  readonly withSources?: (code: CodeObject) => CodeObject;
  /** @internal The IR or MIR that llc made the input from, which gives each function's calling convention. */
  readonly compiledFrom?: string;
}

/** Device code that is ready to run. Running it does not change it. */
export interface Program {
  readonly name: string;
  /** @internal */
  readonly options: LoadOptions;
  /** @internal Every code object of the input, whatever its target. */
  readonly objects: readonly DeviceCode[];
  /** @internal The parts of the input whose device code is not machine code yet. */
  readonly uncompiled: readonly string[];
  /** @internal One of `objects`, loaded. */
  open(object: DeviceCode): CodeObject;
  /** @internal The kernel of that name, or the only one. */
  kernel(name?: string): { code: CodeObject; kernel: Kernel };
}

const DEFAULT_NAME = "<input>";
/** How far into a file a zero byte shows that it is not text. */
const SNIFFED_BYTES = 1024;

export function isAssembly(input: Uint8Array | string): boolean {
  if (typeof input === "string") return true;
  return input.length > 0 && !isBinaryInput(input) && !input.subarray(0, SNIFFED_BYTES).includes(0);
}

export const textOf = (source: Uint8Array | string): string =>
  typeof source === "string" ? source : new TextDecoder().decode(source);

export function assemblerOptions(options: LoadOptions): AssembleOptions {
  const { name, target, waveSize, defsyms, includeDirs = [], readFile } = options;
  async function resolveInclude(path: string, from: string): Promise<IncludedFile | undefined> {
    for (const beside of [from, ...[...includeDirs, "."].map((dir) => `${dir}/file`)]) {
      const fileName = pathBeside(beside, path);
      const bytes = await (async () => readFile?.(fileName))().catch(() => undefined);
      if (bytes) return { fileName, bytes };
    }
    return undefined;
  }
  return { fileName: name ?? DEFAULT_NAME, target, waveSize, defsyms, resolveInclude };
}

/** Reads a code object, an offload bundle, a host file that holds one, or assembly as text or bytes. */
export async function load(input: Uint8Array | string, options: LoadOptions = {}): Promise<Program> {
  const { name = DEFAULT_NAME, target } = options;
  if (typeof input === "string" || isAssembly(input)) {
    const { loadAssembly } = await import("../isa/assembler/index.js");
    const code = await loadAssembly(textOf(input), assemblerOptions(options));
    for (const warning of code.warnings) options.onWarning?.(warning);
    return {
      name,
      // With no kernel, only the operands in the text tell the wave size.
      options: code.kernels.length > 0 ? options : { ...options, waveSize: code.waveSize },
      objects: [{ ...code, source: 0 }],
      uncompiled: [],
      open: () => code,
      kernel: (wanted) => ({ code, kernel: kernelIn(code, wanted) }),
    };
  }
  const { found: objects, uncompiled } = findCodeObjects(input, name);
  const { compiledFrom } = options;
  const declare = compiledFrom ? (await import("./declarations.js")).declaredBy(compiledFrom) : undefined;
  function withSources(loaded: CodeObject): CodeObject {
    const code = declare?.(loaded) ?? loaded;
    return options.withSources?.(code) ?? code;
  }
  const waveSizeOf = (fn: string): WaveSize | undefined => options.waveSizeOf?.(fn) ?? options.waveSize;
  return {
    name,
    options,
    objects,
    uncompiled,
    open: (object) => withSources(loadCodeObject(object.bytes, object.name, { waveSizeOf })),
    kernel(wanted) {
      const { code, kernel } = selectKernel(objects, name, { target, kernel: wanted, waveSizeOf });
      return { code: withSources(code), kernel };
    },
  };
}

/** For code to which no kernel descriptor gives a wave size. */
export function waveSizeOf(program: Program, code: CodeObject): WaveSize {
  return program.options.waveSize ?? code.kernels[0]?.waveSize ?? code.target.defaultWaveSize;
}

/** The code objects for the program's target. A library has one for each source file. */
export function* codeObjectsOf(program: Program): Generator<CodeObject> {
  for (const object of selectCodeObjects(program.objects, program.name, program.options.target)) {
    yield program.open(object);
  }
}
