// The library. It takes bytes and typed arrays and returns data; it never prints, exits or opens a file.

export type { Progress } from "../emulator/device/options.js";
export type { Statistics } from "../emulator/device/outcome.js";
export type { Timeline } from "../emulator/engines/cycle/recording.js";
export type { Profile, Sample } from "../emulator/profile/profile.js";
export { type FailureKind, WavesanError } from "../isa/errors.js";
export { type Finding, type Location, RULES, type Rule } from "../isa/finding.js";
export { assemble } from "./assemble.js";
export { type CompareOptions, compare } from "./compare/index.js";
export type {
  BuildResult,
  ComparedFinding,
  CompareResult,
  LeftOut,
  PrintedDifference,
  ResultDifference,
} from "./compare/result.js";
export { type CodeObjectInfo, describe, type KernelInfo } from "./describe.js";
export type { CopyOptions, DeviceBuffer } from "./device/buffers.js";
export type {
  Device,
  DeviceKernel,
  DeviceLaunch,
  DeviceOptions,
  LaunchOptions,
  LaunchResult,
} from "./device/device.js";
export { openDevice } from "./device/index.js";
export { type DisassembleOptions, disassemble } from "./disassemble.js";
export type { Dtype } from "./elements/types.js";
export type { FileReader } from "./files.js";
export { type FixOptions, type FixResult, fix } from "./fix.js";
export type { Launch } from "./launch/schema.js";
export { type LintOptions, type LintResult, lint } from "./lint.js";
export type { ListedFunction, ListedInstruction } from "./listing.js";
export { type Explanation, type OutputFormat, type PassOptions, type PassResult, runPasses } from "./pass.js";
export type { PrintedText } from "./printed.js";
export { type ProfileOptions, type ProfileResult, profile } from "./profile.js";
export { type LoadOptions, load, type Program } from "./program.js";
export type { BufferResult, Expectation, NotCompared, UnsetBytes } from "./results.js";
export { type RunResult, run } from "./run.js";
export type { RunOptions } from "./run-options.js";
export type { TimingOverrides, TimingParameter } from "./timing.js";
