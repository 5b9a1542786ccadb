// What a MIR file is for. The user comes first, then the IR's attributes, and then the commands in its comments.

import { isSupported } from "../../isa/containers/target-match.js";
import { badInput, unsupported } from "../../isa/errors.js";
import { type Flag, featuresIn, flagsIn, flagValue } from "../../isa/lit/flags.js";
import { testCommandsIn } from "../../isa/lit/run-lines.js";
import { type Target, targetNamed, type WaveSize } from "../../isa/targets.js";
import { processorInTriple, withOldArchitecture } from "../../isa/triple.js";
import type { IrModule } from "../llvm-ir/module.js";

export interface Setting {
  readonly target: Target;
  /** With its features, as in "gfx90a:xnack-". */
  readonly targetId: string;
  readonly triple: string;
  /** What `-mattr` adds to those of every function, such as "+wavefrontsize64". */
  readonly features: readonly string[];
  /** All those of the command that fits the target. */
  readonly flags: readonly Flag[];
}

type Command = readonly Flag[];

const NAMES_A_TARGET = /^\s*#(?!\s*RUN:).*\s--?(mcpu|mtriple)\b.*/gm;

/** The RUN lines, and then any other comment that spells a command. */
function commandsIn(text: string): Command[] {
  const comments = text.match(NAMES_A_TARGET) ?? [];
  return [
    ...testCommandsIn(text).map(({ flags }) => flags),
    ...comments.map((comment) => flagsIn(comment.match(/[\w+,.=-]*[\w]/g) ?? [])),
  ];
}

const processorOf = (command: Command): string | undefined =>
  flagValue(command, "mcpu") ?? processorInTriple(flagValue(command, "mtriple") ?? "");

function isFor(command: Command, target: Target): boolean {
  const processor = processorOf(command);
  return processor !== undefined && isSupported(processor) && targetNamed(processor) === target;
}

export function waveSizeIn(features: readonly string[]): WaveSize | undefined {
  const last = features.findLast((feature) => /^\+wavefrontsize(32|64)$/.test(feature));
  if (last === undefined) return undefined;
  return last.endsWith("64") ? 64 : 32;
}

/** The features that a target id carries, from LLVM's list such as "-xnack,+sramecc". */
function targetIdSuffix(features: readonly string[]): string {
  const settings = ["sramecc", "xnack"].flatMap((name) => features.findLast((each) => each.slice(1) === name) ?? []);
  return settings.map((setting) => `:${setting.slice(1)}${setting[0]}`).join("");
}

function attributeValues({ functions }: IrModule, name: string): string[] {
  const defined = [...functions.values()].filter(({ isDefined }) => isDefined);
  return [...new Set(defined.flatMap(({ attributes }) => attributes[name] || []))];
}

function processorFor(ir: IrModule, commands: readonly Command[], wanted: string | undefined): string {
  const [named, other] = attributeValues(ir, "target-cpu").filter((name) => !name.startsWith("generic"));
  if (other)
    throw unsupported(`the MIR has functions for both ${named} and ${other}; give each processor its own file`);
  if (named && wanted && targetNamed(named) !== targetNamed(wanted)) {
    throw badInput(`the MIR is for ${named}, not ${targetNamed(wanted).name}`);
  }
  const tested = [...commands.map(processorOf), processorInTriple(ir.triple ?? "")].filter(
    (name) => name !== undefined,
  );
  const processor = wanted ?? named ?? tested.find(isSupported) ?? tested.at(0);
  if (!processor) throw badInput("the MIR names no processor; choose one with --target");
  return processor;
}

export function settingOf(text: string, ir: IrModule, wanted?: string): Setting {
  const commands = commandsIn(text);
  const processor = processorFor(ir, commands, wanted);
  const target = targetNamed(processor);
  const own = commands.find((each) => isFor(each, target)) ?? commands.find((each) => !processorOf(each));
  const command = own ?? commands.at(0) ?? [];
  // Another processor's features may not exist on this one, but the code is written for its wave size.
  const features = featuresIn(command).filter((feature) => own || feature.includes("wavefrontsize"));
  const [inIr = ""] = attributeValues(ir, "target-features");
  // With `-march` alone, llc compiles for no OS.
  const unnamedTriple = flagValue(command, "march") ? "amdgcn--" : "amdgcn-amd-amdhsa";
  return {
    target,
    targetId: processor.includes(":") ? processor : target.name + targetIdSuffix([...inIr.split(","), ...features]),
    triple: withOldArchitecture(flagValue(command, "mtriple") ?? ir.triple ?? unnamedTriple),
    features,
    flags: command,
  };
}
