// What every command does with its FILE: read it, compile it if it is source, and load it.
import { existsSync, readdirSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import type { Command } from "commander";
import { type LoadOptions, load, type Program } from "../api/program.js";
import { badInput } from "../isa/errors.js";
import type { WaveSize } from "../isa/targets.js";
import { type Defsyms, defsym } from "./defsym.js";
import { displayName, readArgument, readFile } from "./files.js";
import { repeated, waveSize } from "./parsers.js";
import { printWarning } from "./print.js";
import { languageOf } from "./source/languages.js";

export interface AssemblyFlags {
  readonly target?: string;
  readonly waveSize?: WaveSize;
  readonly includeDir?: readonly string[];
  readonly defsym?: Defsyms;
}

export interface InputFlags extends AssemblyFlags {
  readonly llvm?: string;
  /** Set by a command that launches nothing. */
  readonly isOnlyRead?: boolean;
}

export interface Input {
  readonly program: Program;
  /** The JSON beside a code object from Triton's cache. */
  readonly triton?: string;
}

export function addAssemblyFlags(command: Command): Command {
  return command
    .option("--target <gfx>", "the processor, where the file holds several or names none")
    .option("--wave-size <32|64>", "for code to which no kernel descriptor gives one", waveSize)
    .option("-I, --include-dir <dir>", "where else to look for included files", repeated)
    .option("--defsym <name=value>", "set a symbol to an integer before the first line of assembly", defsym);
}

/** The command's action gets the file, the compiler's flags and then its own flags. */
export function addInputArguments(command: Command): Command {
  return addAssemblyFlags(command)
    .argument("<file>", "a code object, bundle, host binary, assembly, .ll, .mir, .cl or .hip; - is standard input")
    .argument("[compiler-flags...]", "after --, flags for llc or clang")
    .option("--llvm <dir>", "the LLVM that compiles source input (default: the one on PATH)");
}

export function loadOptionsOf(file: string, { target, waveSize, includeDir, defsym }: AssemblyFlags): LoadOptions {
  return {
    name: displayName(file),
    target,
    waveSize,
    includeDirs: includeDir,
    defsyms: defsym,
    readFile,
    onWarning: printWarning,
  };
}

/** An entry of Triton's cache is a directory with one code object. */
function codeObjectIn(directory: string): string {
  const objects = readdirSync(directory).filter((name) => name.endsWith(".hsaco"));
  if (objects.length === 1) return join(directory, objects[0]);
  throw badInput(`${directory} is a directory; name a file${objects.length > 0 ? `: ${objects.join(", ")}` : ""}`);
}

function tritonBeside(file: string): string | undefined {
  const stem = file.slice(0, file.length - extname(file).length);
  const candidates = [`${stem}.json`, `${stem}.meta.json`].filter((path) => existsSync(path));
  const texts = candidates.map((path) => new TextDecoder().decode(readFile(path)));
  return texts.find((text) => text.includes('"num_warps"') && text.includes('"shared"'));
}

export async function readInput(path: string, compilerFlags: readonly string[], flags: InputFlags): Promise<Input> {
  const file = existsSync(path) && statSync(path).isDirectory() ? codeObjectIn(path) : path;
  const language = languageOf(file);
  if (!language && compilerFlags.length > 0) {
    throw badInput(`unexpected argument ${compilerFlags[0]}: only source input takes flags for its compiler`);
  }
  const given = await readArgument(file);
  const { bytes, waveSizeOf, compiledFrom } = language
    ? (await import("./source/compile.js")).compile({ file, bytes: given, language, compilerFlags, ...flags })
    : { bytes: given };
  const withSources = language && (await import("./source/frames.js")).sourcesAsGiven(file);
  const program = await load(bytes, { ...loadOptionsOf(file, flags), withSources, waveSizeOf, compiledFrom });
  return { program, triton: tritonBeside(file) };
}
