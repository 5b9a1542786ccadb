import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { badInput, WavesanError } from "../../isa/errors.js";
import { targetNamed, type WaveSize } from "../../isa/targets.js";
import { noteInput } from "../file-roles.js";
import { packagePath } from "../package.js";
import { printNote } from "../print.js";
import type { Language } from "./languages.js";
import { findTool, runTool } from "./llvm.js";

export interface Source {
  readonly file: string;
  readonly bytes: Uint8Array;
  readonly language: Language;
  /** These come last, so they override ours. */
  readonly compilerFlags: readonly string[];
  readonly target?: string;
  readonly waveSize?: WaveSize;
  readonly includeDir?: readonly string[];
  readonly llvm?: string;
}

const HSA_TRIPLE = "amdgcn-amd-amdhsa";
const PAL_TRIPLE = "amdgcn--amdpal";
const TARGET_FLAG = /-(?:mcpu|offload-arch)[= ](gfx[\w:+-]+)/;
const TARGET_ATTRIBUTE = /"target-cpu"="(gfx[\w-]+)"/;
const SHADER_CONVENTION = /^\s*define\b.*\bamdgpu_(?:[cpvgehl]s)\b/m;

/** With `-c`, clang would also link HIP's device code, which needs lld. */
const OBJECT_WITHOUT_LINKING = ["-S", "-Xclang", "-emit-obj"];

const textOf = ({ bytes }: Source): string => new TextDecoder().decode(bytes);
/** Keeps a tool from taking the file for a flag. */
const pathOf = ({ file }: Source): string => (file.startsWith("-") ? `./${file}` : file);

/** From the command line, or else from a function's attribute or the first RUN line of a lit test. */
function targetOf(source: Source): string {
  const text = textOf(source);
  const named =
    TARGET_FLAG.exec(source.compilerFlags.join(" ")) ?? TARGET_ATTRIBUTE.exec(text) ?? TARGET_FLAG.exec(text);
  const target = source.target ?? named?.[1];
  if (!target) throw badInput(`${source.file} names no processor; give one, as in --target gfx1100`);
  targetNamed(target);
  return target;
}

/** llc refuses a flag that is given twice. */
function unlessGiven(flags: readonly string[], { compilerFlags }: Source): string[] {
  const nameOf = (flag: string): string => flag.replace(/^-+|=.*/gs, "");
  return flags.filter((flag) => !compilerFlags.some((given) => nameOf(given) === nameOf(flag)));
}

/** The pass that a lit test runs, or else the first that the code has evidently not been through. */
function firstPassFor(mir: string): string {
  const tested = /-(?:run-pass|start-before)[= ]([\w-]+)/.exec(mir)?.[1];
  if (tested && tested !== "none") return tested;
  if (/^\s+(?:\w[\w-]* )*%\w+(?:\.\w+)?(?::\w+)? = [A-Z]/m.test(mir)) return "finalize-isel";
  return /^\s+[^;#\n]*(?:%stack\.\d+[^:\n]*::|= COPY |SI_RETURN\b|ADJCALLSTACK)/m.test(mir)
    ? "prologepilog"
    : "si-insert-waitcnts";
}

/** MIR does not say where in llc's pipeline it belongs, and the choice decides what is checked. So it is announced. */
function pipelineStart(source: Source): string[] {
  if (source.language !== "mir" || source.compilerFlags.some((flag) => /^--?start-(?:before|after)/.test(flag)))
    return [];
  const flag = `-start-before=${firstPassFor(textOf(source))}`;
  printNote(`llc resumes with ${flag}; give -start-before or -start-after after -- to choose`);
  return [flag];
}

function compileWithLlc(source: Source): Uint8Array {
  const [processor, ...features] = targetOf(source).split(":");
  const text = textOf(source);
  // Only HSA and PAL objects say how to start their code, so a bare "amdgcn" triple is not enough.
  const hasTriple = /target triple = "amdgcn-[^"]*-amd(?:hsa|pal)/.test(text);
  const triple = hasTriple ? [] : [`-mtriple=${SHADER_CONVENTION.test(text) ? PAL_TRIPLE : HSA_TRIPLE}`];
  const attributes = [
    ...features.map((feature) => `-mattr=${feature.slice(-1)}${feature.slice(0, -1)}`),
    ...(source.waveSize ? [`-mattr=+wavefrontsize${source.waveSize}`] : []),
  ];
  const defaults = unlessGiven([...triple, `-mcpu=${processor}`, "-filetype=obj"], source);
  const args = [
    ...defaults,
    ...attributes,
    ...pipelineStart(source),
    ...source.compilerFlags,
    pathOf(source),
    "-o",
    "-",
  ];
  return runTool(findTool("llc", source.llvm), args).output;
}

/** clang has no macro for it, and our headers must know where the hidden arguments lie. */
function versionMacro({ compilerFlags }: Source): string[] {
  const version = compilerFlags.map((flag) => /^-mcode-object-version=(\d)$/.exec(flag)?.[1]).findLast(Boolean);
  return version ? [`-DWAVESAN_CODE_OBJECT_VERSION=${version}`] : [];
}

/** Flags that stand in for ROCm's device library and headers, with libclc for OpenCL's mathematics if it is there. */
function flagsWithoutRocm(clang: string, language: Language): string[] {
  const headers = packagePath("cli/source/include");
  if (language === "hip") return ["-nogpulib", "-nogpuinc", "-isystem", headers, "-include", "hip/hip_runtime.h"];
  const prefix = dirname(dirname(realpathSync(clang)));
  const directories = [join(prefix, "lib/clc"), join(prefix, "share/clc"), "/usr/lib/clc"];
  const libclc = directories.map((directory) => join(directory, `${HSA_TRIPLE}.bc`)).find((path) => existsSync(path));
  const mathematics = libclc ? ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", libclc] : [];
  return ["-nogpulib", "-include", join(headers, "opencl.h"), ...mathematics];
}

function compileWithClang(source: Source): Uint8Array {
  const { language, waveSize, includeDir = [], compilerFlags } = source;
  const clang = findTool("clang", source.llvm);
  const target = targetOf(source);
  const languageFlags =
    language === "hip"
      ? [
          "-x",
          "hip",
          `--offload-arch=${target}`,
          "--cuda-device-only",
          "--no-gpu-bundle-output",
          ...OBJECT_WITHOUT_LINKING,
        ]
      : ["-x", "cl", "-cl-std=CL2.0", `--target=${HSA_TRIPLE}`, `-mcpu=${target}`, "-c"];
  const common = [...languageFlags, "-O2", "-gline-tables-only", ...(waveSize === 64 ? ["-mwavefrontsize64"] : [])];
  const rest = [...includeDir.map((directory) => `-I${directory}`), ...compilerFlags, pathOf(source), "-o", "-"];
  const compileWith = (extra: readonly string[]): Uint8Array => {
    const { output, headers } = runTool(clang, [...common, "-H", ...extra, ...rest]);
    for (const header of headers) noteInput(header, header);
    return output;
  };
  try {
    return compileWith([]);
  } catch (error) {
    if (!(error instanceof WavesanError && /cannot find (?:ROCm device library|HIP runtime)/.test(error.message)))
      throw error;
    return compileWith([...flagsWithoutRocm(clang, language), ...versionMacro(source)]);
  }
}

/** Compiles source with the user's LLVM. The result is for `load`, and needs no linker. */
export function compile(source: Source): Uint8Array {
  return source.language === "ir" || source.language === "mir" ? compileWithLlc(source) : compileWithClang(source);
}
