import type { Statistics } from "../../emulator/device/outcome.js";
import type { WavesanError } from "../../isa/errors.js";
import type { Finding, Location, Rule, WaveIdentity } from "../../isa/finding.js";
import type { Dtype } from "../elements/types.js";
import type { Launch } from "../launch/schema.js";
import type { Expectation } from "../results.js";

/**
 * - `crashed`: it jumped to where there is no code, or did something else that ends a launch.
 * - `runaway`: it took far more instructions than the builds that finished.
 * - `unknown`: a limit, an interruption, a race or something unsupported ended it, which says nothing about the build.
 */
export type Ending = "finished" | "trapped" | "deadlocked" | "crashed" | "runaway" | "unknown";

export interface BuildResult {
  readonly name: string;
  readonly target: string;
  readonly kernel: string;
  readonly ending: Ending;
  /** Why it did not finish. */
  readonly cause?: string;
  readonly findings: readonly Finding[];
  readonly expectations: readonly Expectation[];
  readonly stats: Statistics;
}

/** The first finding of a rule and kind. `builds` are the indices of those that have one. */
export interface ComparedFinding extends Finding {
  readonly builds: readonly number[];
  readonly shared: boolean;
}

export interface Store {
  readonly at: Location;
  readonly where: WaveIdentity;
}

export interface ValueInBuild {
  readonly build: number;
  /** As text, since JSON has no NaN, negative zero or 64-bit integer. */
  readonly value: string;
  /** Only in the first difference: the last instruction that wrote the element, or null if none did. */
  readonly store?: Store | null;
}

/** The first element of a buffer that differs. A variable is called `@NAME`, and what a function returns `return`. */
export interface ResultDifference {
  readonly buffer: string;
  readonly arg?: number;
  readonly index: number;
  readonly dtype: Dtype;
  /** How many of the buffer's elements differ. */
  readonly count: number;
  readonly values: readonly ValueInBuild[];
}

/** A line that the builds print different numbers of times, or else the first lines that differ in their order. */
export interface PrintedDifference {
  readonly kind: "count" | "order";
  readonly lines: readonly { readonly build: number; readonly line: string; readonly times: number }[];
}

/**
 * - `unset`: some build gave them no value, or one that depends on unset bytes.
 * - `order`: they change within one build with the order of groups, waves or lanes, or with the clock.
 * - `address`: they point to code, variables, LDS, scratch or the heap, which each build lays out in its own way.
 * - `variable`: it is local to the code object, so that stores to it may be dropped, or not alike in all builds.
 */
export type Reason = "unset" | "order" | "address" | "variable";

export interface LeftOut {
  readonly buffer: string;
  readonly reason: Reason;
  readonly elements: number;
}

export interface CompareResult {
  /** With `unknown`, `error` says why. */
  readonly verdict: "agree" | "differ" | "unknown";
  readonly builds: readonly BuildResult[];
  readonly differences: readonly ResultDifference[];
  readonly printed?: PrintedDifference;
  readonly findings: readonly ComparedFinding[];
  /** How many elements and printed lines were compared, and how many of those agree only within the tolerance. */
  readonly compared: number;
  readonly tolerated: number;
  readonly leftOut: readonly LeftOut[];
  readonly guess?: { readonly launch: Launch; readonly rulesOff: readonly Rule[] };
  readonly notes: readonly string[];
  readonly error?: WavesanError;
}
