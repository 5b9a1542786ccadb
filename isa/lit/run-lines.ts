// Reads the RUN lines of a lit test. Nothing in them is run.
import { type Flag, flagsIn, hasPlainValue } from "./flags.js";

/** One use of `llc` or `opt`, with what earlier commands of its pipe hand on. */
export interface TestCommand {
  readonly tool: "llc" | "opt";
  readonly flags: readonly Flag[];
  /** Whether it reads the test itself, and not what another tool has made of it. */
  readonly readsTest: boolean;
  /** The part of the test that it reads, if `split-file` has cut the test up. */
  readonly part?: string;
  /** The words that `sed` replaces on the way. */
  readonly replacements: readonly Replacement[];
}

export interface Replacement {
  readonly word: string;
  readonly by: string;
}

const RUN_LINE = /^[ \t]*(?:[;#]+|\/\/)[ \t]*RUN:(.*)$/gm;
const WORD = /\|\||&&|[|;]|(?:"[^"]*"|'[^']*'|[^\s|;"'])+/g;
const TOOL = /^%?(llc|opt)(?:-\d+)?$/;
const PLAIN_SUBSTITUTION = /^s\/(\w+)\/([\w.+-]*)\/g?$/;
const PART_START = /^(?:[;#]|\/\/)--- (\S+)/;
const PART_PATH = /^<?%t[^/]*\/(.+)$/;
/** `opt` records these in the module. */
const HANDED_ON = ["mtriple", "mcpu", "mattr"];

/** A line that ends in a backslash goes on in the next RUN line. */
function runLinesIn(text: string): string[] {
  const lines = [...text.matchAll(RUN_LINE)].map(([, line]) => line.trimEnd());
  return lines.join("\n").replaceAll("\\\n", " ").split("\n");
}

function splitAt(words: readonly string[], separators: readonly string[]): string[][] {
  const parts: string[][] = [[]];
  for (const word of words) {
    if (separators.includes(word)) parts.push([]);
    else parts[parts.length - 1].push(word);
  }
  return parts;
}

function replacementsOf(words: readonly string[]): Replacement[] {
  return words.flatMap((script) => {
    const [, word, by] = PLAIN_SUBSTITUTION.exec(script) ?? [];
    return word ? { word, by } : [];
  });
}

/** A command under `not` is meant to fail, and is left out like any other tool. */
function commandsOfPipe(stages: readonly string[][], parts: ReadonlySet<string>): TestCommand[] {
  const commands: TestCommand[] = [];
  const replacements: Replacement[] = [];
  for (const [program = "", ...words] of stages) {
    if (program === "sed") replacements.push(...replacementsOf(words));
    const tool = TOOL.exec(program)?.[1] as TestCommand["tool"] | undefined;
    if (!tool) continue;
    const own = flagsIn(words).filter(hasPlainValue);
    const inherited = commands.at(-1)?.flags.filter(({ name }) => HANDED_ON.includes(name)) ?? [];
    const part = stages
      .flat()
      .map((word) => PART_PATH.exec(word)?.[1])
      .find((name) => name && parts.has(name));
    const readsTest =
      commands.length === 0 && (part !== undefined || stages.flat().some((word) => /^<?%s$/.test(word)));
    commands.push({ tool, flags: [...inherited, ...own], readsTest, part, replacements: [...replacements] });
  }
  return commands;
}

export const isLitTest = (text: string): boolean => text.search(RUN_LINE) >= 0;

export function testCommandsIn(text: string): TestCommand[] {
  const parts = new Set(text.split("\n").flatMap((line) => PART_START.exec(line)?.[1] ?? []));
  return runLinesIn(text).flatMap((line) => {
    const words = (line.match(WORD) ?? []).map((word) => word.replace(/["']/g, ""));
    return splitAt(words, ["&&", "||", ";"]).flatMap((pipe) => commandsOfPipe(splitAt(pipe, ["|"]), parts));
  });
}

/** What the command reads: its part of the test, with lines where they were, after what `sed` does to it. */
export function textReadBy({ part, replacements }: TestCommand, text: string): string {
  let current: string | undefined;
  const keptOf = (line: string): string => {
    current = PART_START.exec(line)?.[1] ?? current;
    return current === part ? line : "";
  };
  const read = part === undefined ? text : text.split("\n").map(keptOf).join("\n");
  return replacements.reduce((result, { word, by }) => result.replaceAll(word, by), read);
}
