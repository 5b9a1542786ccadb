// Reads the RUN lines of a lit test. Nothing in them is run.
import { type Flag, flagsIn, hasPlainValue } from "./flags.js";

/** One use of `llc` or `opt`, with what earlier commands of its pipe hand on. */
export interface TestCommand {
  readonly tool: "llc" | "opt";
  readonly flags: readonly Flag[];
  /** Whether it reads the test itself, and not what another tool has made of it. */
  readonly readsTest: boolean;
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
function commandsOfPipe(stages: readonly string[][]): TestCommand[] {
  const commands: TestCommand[] = [];
  const replacements: Replacement[] = [];
  for (const [program = "", ...words] of stages) {
    if (program === "sed") replacements.push(...replacementsOf(words));
    const tool = TOOL.exec(program)?.[1] as TestCommand["tool"] | undefined;
    if (!tool) continue;
    const own = flagsIn(words).filter(hasPlainValue);
    const inherited = commands.at(-1)?.flags.filter(({ name }) => HANDED_ON.includes(name)) ?? [];
    const readsTest = commands.length === 0 && stages.flat().some((word) => /^<?%s$/.test(word));
    commands.push({ tool, flags: [...inherited, ...own], readsTest, replacements: [...replacements] });
  }
  return commands;
}

export const isLitTest = (text: string): boolean => text.search(RUN_LINE) >= 0;

export function testCommandsIn(text: string): TestCommand[] {
  return runLinesIn(text).flatMap((line) => {
    const words = (line.match(WORD) ?? []).map((word) => word.replace(/["']/g, ""));
    return splitAt(words, ["&&", "||", ";"]).flatMap((pipe) => commandsOfPipe(splitAt(pipe, ["|"])));
  });
}
