import { badInput } from "../../isa/errors.js";
import type { Rule } from "../../isa/finding.js";
import type { Wave } from "../state/wave.js";

export interface BreakpointRequest {
  /** What lists call it. */
  readonly description: string;
  /** It stops a wave that is about to run one of these instructions. */
  readonly addresses?: readonly number[];
  readonly condition?: (wave: Wave) => boolean;
  /** It stops before the instruction that first shows each finding of these rules. */
  readonly rules?: readonly Rule[];
  /** Whether its first hit deletes it. */
  readonly isTemporary?: boolean;
}

export interface Breakpoint extends BreakpointRequest {
  readonly number: number;
  isEnabled: boolean;
  hits: number;
}

export class Breakpoints {
  all: readonly Breakpoint[] = [];
  private lastNumber = 0;

  add(request: BreakpointRequest): Breakpoint {
    const breakpoint = { ...request, number: ++this.lastNumber, isEnabled: true, hits: 0 };
    this.all = [...this.all, breakpoint];
    return breakpoint;
  }

  numbered(number: number): Breakpoint {
    const breakpoint = this.all.find((one) => one.number === number);
    if (!breakpoint) throw badInput(`there is no breakpoint ${number}`);
    return breakpoint;
  }

  delete(breakpoint: Breakpoint): void {
    this.all = this.all.filter((one) => one !== breakpoint);
  }

  countHit(breakpoint: Breakpoint): void {
    breakpoint.hits++;
    if (breakpoint.isTemporary) this.delete(breakpoint);
  }

  stoppingWave(wave: Wave): Breakpoint | undefined {
    return this.all.find(
      ({ isEnabled, addresses, condition }) => isEnabled && addresses?.includes(wave.pc) && (condition?.(wave) ?? true),
    );
  }

  stoppingRule(rule: Rule): Breakpoint | undefined {
    return this.all.find(({ isEnabled, rules }) => isEnabled && rules?.includes(rule));
  }
}
