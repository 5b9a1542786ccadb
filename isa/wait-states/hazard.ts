import { withKindsOf } from "../finding.js";
import { type HazardKind, isStrict } from "./kinds.js";
import { type Flaw, NONE, type Violation } from "./row.js";

export interface Hazard {
  readonly kind: HazardKind;
  readonly otherKinds?: readonly string[];
  readonly strict: boolean;
  readonly message: string;
  /** The address of the instruction that this one follows too closely, if there is one. */
  readonly producer: number | undefined;
  /** The assembly to put before the instruction. Empty if nothing there would help. */
  readonly cure: readonly string[];
  /** What to change instead, where there is no cure. */
  readonly advice?: string;
  /** Set if it is a fault only where `isMisaligned` holds. */
  readonly needsMisalignment?: boolean;
}

export function hazardOf(kind: HazardKind, fault: Violation | Flaw, producer?: number): Hazard {
  const common = { kind, strict: isStrict(kind), message: fault.message, producer };
  if ("cure" in fault) return { ...common, cure: fault.cure.map(({ text }) => text) };
  return { ...common, cure: NONE, advice: fault.advice, needsMisalignment: fault.needsMisalignment };
}

/** What a finding says of the hazards at one instruction. It is worded after the first that is not strict. */
export function summarize<Each extends Hazard>(hazards: readonly Each[]): Each & { fix: string; producers: number[] } {
  const main = hazards.find(({ strict }) => !strict) ?? hazards[0];
  const others = hazards.filter((hazard) => hazard !== main);
  return {
    ...withKindsOf(main, others),
    fix: hazards.flatMap(({ cure, advice }) => advice ?? cure).join("\n"),
    producers: [...new Set([main, ...others].flatMap(({ producer }) => producer ?? []))],
  };
}
