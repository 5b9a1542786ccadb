import { plainName } from "../code-object/demangle.js";
import { DESCRIPTOR_SUFFIX } from "../code-object/descriptor-fields.js";
import { readElf } from "../code-object/elf.js";
import { ELFOSABI, SHT } from "../code-object/elf-constants.js";
import { readSymbols } from "../code-object/elf-tables.js";
import { type LoadOptions, loadCodeObject } from "../code-object/load.js";
import type { CodeObject, Kernel } from "../code-object/types.js";
import { badInput, NoSuchCode, unsupported } from "../errors.js";
import { TARGETS } from "../targets.js";
import type { DeviceCode } from "./index.js";
import { kernelsNamed, listKernels, type NamedKernel } from "./kernel-match.js";
import { isSupported, parseTargetId, targetFit } from "./target-match.js";

export interface Choice extends Pick<LoadOptions, "waveSizeOf"> {
  /** A processor, with or without features, as in "gfx90a:xnack-". */
  readonly target?: string;
  /** A mangled or plain name. Where source files each have a kernel of that name, "NAME#2" is the second. */
  readonly kernel?: string;
}

interface Candidate extends NamedKernel {
  readonly targetId: string;
  readonly object: DeviceCode;
}

type Targeted = { readonly targetId: string };

const SYMBOL_TABLES: readonly number[] = [SHT.SYMTAB, SHT.DYNSYM];

const targetIdsOf = (items: readonly Targeted[]): string[] => [...new Set(items.map(({ targetId }) => targetId))];

/** The code objects for one target: a library has one for each source file. `name` is the file's. */
export function selectCodeObjects(found: readonly DeviceCode[], name: string, target?: string): DeviceCode[] {
  const objects = serving(found, name, target);
  if (target === undefined) return forOneTarget(objects, name);
  // One source file may have been built for the processor itself, and another for its generic target.
  return [...new Set(objects.map(({ source }) => source))].flatMap((source) =>
    forOneTarget(
      objects.filter((object) => object.source === source),
      name,
      target,
    ),
  );
}

/** Loads the code object that holds the chosen kernel. A choice may be left out where there is only one. */
export function selectKernel(
  found: readonly DeviceCode[],
  name: string,
  choice: Choice = {},
): { code: CodeObject; kernel: Kernel } {
  const objects = serving(found, name, choice.target);
  const candidates = objects.flatMap((object) =>
    kernelNames(object).map((kernel) => ({
      name: kernel,
      plainName: plainName(kernel),
      targetId: object.targetId,
      object,
    })),
  );
  const [, wanted, ordinal] = /^(.*)#(\d+)$/s.exec(choice.kernel ?? "") ?? [undefined, choice.kernel];
  const matches = forOneTarget(matching(candidates, name, wanted), name, choice.target);
  const chosen = ordinal ? nthCopy(matches, name, Number(ordinal)) : onlyCopy(sameKernel(matches, name, wanted), name);
  const code = loadCodeObject(chosen.object.bytes, chosen.object.name, choice);
  return { code, kernel: kernelIn(code, chosen.name) };
}

/** Chooses a kernel of a code object that is already loaded. */
export function kernelIn(code: CodeObject, wanted?: string): Kernel {
  return sameKernel(matching(code.kernels, code.name, wanted), code.name, wanted)[0];
}

/** The objects that can run on `target`, or on any supported target. */
function serving<Item extends Targeted>(found: readonly Item[], name: string, target?: string): Item[] {
  const wanted = target === undefined ? undefined : parseTargetId(target);
  const usable = found.filter(({ targetId }) =>
    wanted ? targetFit(targetId, wanted) !== undefined : isSupported(targetId),
  );
  if (usable.length > 0) return usable;
  const present = targetIdsOf(found).join(", ");
  if (wanted) throw new NoSuchCode(`${name} has no code for ${target}; it has code for ${present}`);
  const supported = TARGETS.map((known) => known.name).join(", ");
  throw unsupported(`${name} has code only for ${present}, which is not supported; these targets are: ${supported}`);
}

function forOneTarget<Item extends Targeted>(items: readonly Item[], name: string, target?: string): Item[] {
  const wanted = target === undefined ? undefined : parseTargetId(target);
  const fit = ({ targetId }: Item): number => (wanted && targetFit(targetId, wanted)) ?? 0;
  const bestFit = items.reduce((best, item) => Math.max(best, fit(item)), -Infinity);
  const best = items.filter((item) => fit(item) === bestFit);
  const targetIds = targetIdsOf(best);
  if (targetIds.length <= 1) return best;
  throw badInput(`${name} has code for several targets; choose one with --target: ${targetIds.join(", ")}`);
}

/** Reads only symbols, so that choosing from a large library is quick. */
function kernelNames({ bytes, name }: DeviceCode): string[] {
  const elf = readElf(bytes, name);
  const tables = [...elf.sections.keys()].filter((index) => SYMBOL_TABLES.includes(elf.sections[index].type));
  const descriptors = tables
    .flatMap((index) => readSymbols(elf, index))
    .filter((symbol) => symbol.name.endsWith(DESCRIPTOR_SUFFIX) && symbol.section !== "undefined");
  if (descriptors.length === 0 || elf.header.osAbi === ELFOSABI.AMDGPU_PAL) {
    return loadCodeObject(bytes, name).kernels.map((kernel) => kernel.name);
  }
  return [...new Set(descriptors.map((symbol) => symbol.name.slice(0, -DESCRIPTOR_SUFFIX.length)))];
}

function matching<Item extends NamedKernel>(kernels: readonly Item[], name: string, wanted?: string): readonly Item[] {
  if (kernels.length === 0) throw new NoSuchCode(`${name} has no kernel`);
  if (wanted === undefined) return kernels;
  const matches = kernelsNamed(kernels, wanted);
  if (matches.length > 0) return matches;
  throw new NoSuchCode(`${name} has no kernel named ${wanted}; its kernels are:${listKernels(kernels, wanted)}`);
}

function sameKernel<Item extends NamedKernel>(
  matches: readonly Item[],
  name: string,
  wanted?: string,
): readonly Item[] {
  if (matches.every((match) => match.name === matches[0].name)) return matches;
  const several = wanted === undefined ? "several kernels" : `several kernels named ${wanted}`;
  throw badInput(`${name} has ${several}; choose one with --kernel:${listKernels(matches)}`);
}

/** C++ promises that copies are the same, unless the name is static or in an anonymous namespace. */
const isOneDefinition = (symbol: string): boolean => symbol.startsWith("_Z") && !/^_Z(N.*)?L\d|_GLOBAL__N/.test(symbol);

function onlyCopy(copies: readonly Candidate[], name: string): Candidate {
  if (copies.length === 1 || isOneDefinition(copies[0].name)) return copies[0];
  const lines = copies.map((copy, index) => `\n  ${copy.name}#${index + 1}  (in ${copy.object.name})`);
  throw badInput(
    `${name} has several kernels named ${copies[0].plainName}; choose one with --kernel:${lines.join("")}`,
  );
}

function nthCopy(copies: readonly Candidate[], name: string, ordinal: number): Candidate {
  if (ordinal >= 1 && ordinal <= copies.length) return copies[ordinal - 1];
  throw badInput(`${name} has ${copies[0].plainName} #1 to #${copies.length}, and no #${ordinal}`);
}
