import type { WaveMode } from "../register-use.js";
import { type RegisterRange, registerName } from "../registers.js";
import type { Cure } from "./cures.js";
import type { History } from "./history.js";
import type { Traits } from "./traits.js";

export interface HazardContext extends WaveMode {
  /** For a compiler: assume the worst of callers and callees, where a checker asks only for what LLVM supplies. */
  readonly cautious?: boolean;
}

/** The time after an instruction during which some other must not come. */
export interface Window {
  readonly rule: HazardRule;
  readonly producer: Traits;
  readonly address: number;
  /** The registers at stake. */
  readonly registers: readonly RegisterRange[];
  /** How far the wave has come since the producer, in whatever the rule counts. */
  readonly age: number;
  /** Instructions since the producer, for a rule that needs more than a count. */
  readonly trail: readonly Step[];
}

export interface Step {
  readonly traits: Traits;
  readonly address: number;
}

export interface Violation {
  readonly message: string;
  readonly cure: readonly Cure[];
}

export interface HazardRule {
  /** The registers for which an instruction opens a window; none if it opens none. */
  opens(producer: Traits): readonly RegisterRange[];
  /** Those of them that are at stake, if that depends on what the wave did long before. */
  atStake?(registers: readonly RegisterRange[], history: History): readonly RegisterRange[];
  /** Whether an instruction comes too early. Its cure must close the window. */
  check(window: Window, next: Traits, context: HazardContext): Violation | undefined;
  /** The window after an instruction, or undefined if that closes it. */
  advance(window: Window, next: Step, context: HazardContext, history: History): Window | undefined;
  /** Set if LLVM closes the window before each call and return. It is blind to the others across those. */
  readonly crossesCalls?: boolean;
}

export const NONE: readonly never[] = [];

export function aged(window: Window, age: number, trail = window.trail): Window {
  const { rule, producer, address, registers } = window;
  return { rule, producer, address, registers, age, trail };
}

export const nameOf = ({ file, register, count }: RegisterRange): string => registerName(file, register, count);
