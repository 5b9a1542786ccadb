// How the command line describes builds. Whatever is given once serves all, and whatever is repeated goes to each in turn.
import { badInput } from "../../isa/errors.js";
import type { WaveSize } from "../../isa/targets.js";
import { displayName, STANDARD_STREAM } from "../files.js";
import type { InputFlags } from "../input.js";
import { languageOf } from "../source/languages.js";
import { splitFlags } from "./split-flags.js";

export interface BuildFlags {
  readonly with?: readonly string[];
  readonly llvm?: readonly string[];
  readonly target?: readonly string[];
  readonly waveSize?: readonly WaveSize[];
}

export interface Recipe {
  /** What sets it apart from the others. */
  readonly name: string;
  readonly file: string;
  readonly compilerFlags: readonly string[];
  readonly flags: { readonly [Name in "llvm" | "target" | "waveSize"]: InputFlags[Name] };
}

function countOfBuilds(files: readonly string[], flags: BuildFlags): number {
  const lists = {
    files,
    "--with": flags.with,
    "--llvm": flags.llvm,
    "--target": flags.target,
    "--wave-size": flags.waveSize,
  };
  const repeated = Object.entries(lists).flatMap(([name, list = []]) =>
    list.length > 1 ? { name, count: list.length } : [],
  );
  const [first] = repeated;
  if (!first)
    throw badInput("there is only one build; give several files, or repeat --with, --llvm, --target or --wave-size");
  const odd = repeated.find(({ count }) => count !== first.count);
  if (!odd) return first.count;
  throw badInput(
    `there are ${first.count} ${first.name} and ${odd.count} ${odd.name}; give one for all builds, or one for each`,
  );
}

/** `sharedFlags` go to the compiler of every build that has one, before its own. */
export function recipesOf(files: readonly string[], sharedFlags: readonly string[], flags: BuildFlags): Recipe[] {
  if (files.length === 0) throw badInput("missing required argument 'files'");
  const hasSource = files.some((file) => languageOf(file));
  if (!hasSource && (flags.llvm?.length ?? 0) > 1) throw badInput("only source input is built by several compilers");
  return Array.from({ length: countOfBuilds(files, flags) }, (_, index): Recipe => {
    const pick = <Item>(list: readonly Item[] = []): Item | undefined => list[list.length > 1 ? index : 0];
    const label = <Item>(list: readonly Item[] | undefined, text: (item: Item) => string): string[] =>
      list && list.length > 1 ? [text(list[index])] : [];
    const file = pick(files) as string;
    const shared = hasSource && !languageOf(file) ? [] : sharedFlags;
    const name = [
      ...label(files, displayName),
      ...label(flags.llvm, (directory) => directory),
      ...label(flags.target, (target) => target),
      ...label(flags.waveSize, (size) => `wave${size}`),
      ...label(flags.with, (own) => own.trim() || "default"),
    ];
    return {
      name: name.join(" "),
      file,
      compilerFlags: [...shared, ...splitFlags(pick(flags.with) ?? "")],
      flags: { llvm: pick(flags.llvm), target: pick(flags.target), waveSize: pick(flags.waveSize) },
    };
  });
}

export function checkStandardInput(paths: readonly (string | undefined)[]): void {
  if (paths.filter((path) => path === STANDARD_STREAM).length > 1)
    throw badInput("standard input can serve only one build, or the launch file");
}
