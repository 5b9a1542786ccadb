// Runs llc.
import { badInput, WavesanError } from "../../../isa/errors.js";
import { type Flag, flagsIn, flagText } from "../../../isa/lit/flags.js";
import { printNote } from "../../print.js";
import { findTool, runTool, type ToolOutput } from "../llvm.js";
import { pathOf, type Source } from "../source.js";

/** Text that llc reads in place of the file. */
export interface Substitute {
  readonly text: string;
  readonly language: "ir" | "mir";
}

const UNKNOWN_FLAG = /Unknown command line argument '--?([^='\s]+)/g;

export class Llc {
  private readonly path: string;
  /** The user's flags, which replace ours of the same name, since llc refuses a flag that is given twice. */
  private readonly givenWords: readonly string[];
  /** Flags of the test that this llc does not know. */
  private readonly unknown = new Set<string>();

  constructor(private readonly source: Source) {
    this.path = findTool("llc", source.llvm);
    // The recipe holds the triple, in the spelling that every llc takes.
    this.givenWords = source.compilerFlags.filter(
      (word, index, words) => !/^--?mtriple(?:=|$)/.test(word) && !/^--?mtriple$/.test(words[index - 1] ?? ""),
    );
  }

  compile(flags: readonly Flag[], substitute?: Substitute): ToolOutput {
    const input = substitute ? [`-x=${substitute.language}`, "-"] : [pathOf(this.source)];
    const writing = (value: string): ToolOutput =>
      this.run([...flags, { name: "filetype", value }], input, substitute?.text);
    try {
      return writing("obj");
    } catch (error) {
      const isPal = flags.some((flag) => flagText(flag).includes("amdpal"));
      if (!isPal || !(error instanceof WavesanError) || !error.message.includes("crashed")) throw error;
      // llc 22 crashes on a PAL object with functions that its metadata does not list, but can print its assembly.
      const { output, log } = writing("asm");
      return { ...this.assembled(output.toString(), flags), log };
    }
  }

  private assembled(assembly: string, flags: readonly Flag[]): ToolOutput {
    const all = [...flags, ...flagsIn(this.givenWords)];
    const features = all.filter(({ name }) => name === "mcpu" || name === "mattr").map(flagText);
    const args = ["-triple=amdgcn--amdpal", ...features, "-filetype=obj", "-o", "-"];
    return runTool(findTool("llvm-mc", this.source.llvm), args, assembly.replace(/^\s*\.amdgcn_target.*/m, ""));
  }

  /** The names of the passes, in order. */
  pipeline(flags: readonly Flag[]): string[] {
    const listing = [...flags, { name: "debug-pass", value: "Arguments" }];
    const { log } = this.run(listing, ["-"], "");
    return (
      /^Pass Arguments:(.*)/m
        .exec(log)?.[1]
        .split(" -")
        .map((name) => name.trim()) ?? []
    );
  }

  /** Bitcode as text, to read its target from. llc prints the IR at the head of MIR. */
  bitcodeAsText(): string {
    return runTool(this.path, [
      "-stop-before=pre-isel-intrinsic-lowering",
      pathOf(this.source),
      "-o",
      "-",
    ]).output.toString();
  }

  private run(flags: readonly Flag[], input: readonly string[], text: string | undefined): ToolOutput {
    const given = new Set(flagsIn(this.givenWords).map(({ name }) => name));
    const ours = flags.filter(({ name }) => !this.unknown.has(name) && (name === "mattr" || !given.has(name)));
    try {
      return runTool(this.path, [...ours.map(flagText), ...this.givenWords, ...input, "-o", "-"], text);
    } catch (error) {
      if (!(error instanceof WavesanError) || error.kind !== "input") throw error;
      const refused = [...error.message.matchAll(UNKNOWN_FLAG)].map(([, name]) => name);
      const dropped = ours.filter(({ name }) => refused.includes(name));
      if (dropped.length === 0) throw badInput(error.message.replaceAll("<stdin>", () => this.source.file));
      printNote(`this llc does not know ${dropped.map(flagText).join(" ")}, so it compiles without`);
      for (const { name } of dropped) this.unknown.add(name);
      return this.run(flags, input, text);
    }
  }
}
