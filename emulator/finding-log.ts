import { type Finding, findingKey, type Rule, withKindsOf } from "../isa/finding.js";
import type { Verdict } from "../isa/rules/kinds.js";
import type { Locator } from "./program/locator.js";
import { isEmpty, type Lanes, listLanes } from "./state/lanes.js";
import type { Wave } from "./state/wave.js";

/** A broken rule, as a check sees it. Addresses are in the code object. */
export type Fault = Verdict & {
  readonly address: number;
  readonly related?: readonly { readonly role: string; readonly address: number }[];
  readonly lanes?: Lanes;
  /** Of the instructions at which a wave shows the same rule and cause, only the first is reported. */
  readonly cause?: string;
};

/** A finding with its place in the order of a report. Plain data, so that a thread can send it. */
export interface LoggedFinding {
  finding: Finding;
  /** The dispatch and work-group that met it first, and how many findings the thread had met by then. */
  readonly order: readonly [dispatch: number, group: number, sequence: number];
  count: number;
}

export class FindingLog {
  private readonly entries = new Map<string, LoggedFinding>();
  private readonly causes = new WeakMap<Wave, Map<string, number>>();
  private sequence = 0;
  /** Hears of every fault, repeated ones too. */
  onFault: ((wave: Wave, fault: Fault) => void) | undefined;

  constructor(
    private readonly rules: ReadonlySet<Rule>,
    private readonly strict: boolean,
    private readonly locator: Locator,
    private readonly dispatchIndex: number,
  ) {}

  get logged(): LoggedFinding[] {
    return [...this.entries.values()];
  }

  /** Whether the run's settings ask for such faults. */
  wants({ rule, strict }: Pick<Fault, "rule" | "strict">): boolean {
    return this.rules.has(rule) && (this.strict || !strict);
  }

  report(wave: Wave, fault: Fault): void {
    if (!this.wants(fault) || this.followsFromEarlier(wave, fault)) return;
    this.onFault?.(wave, fault);
    const key = findingKey(fault.rule, fault.address);
    const known = this.entries.get(key);
    if (known && known.order[1] <= wave.group.number) {
      known.count++;
      if (fault.kind !== known.finding.kind || fault.otherKinds) known.finding = withKindsOf(known.finding, [fault]);
      return;
    }
    const order = [this.dispatchIndex, wave.group.number, this.sequence++] as const;
    const finding = withKindsOf(this.word(wave, fault), known ? [known.finding] : []);
    this.entries.set(key, { finding, order, count: (known?.count ?? 0) + 1 });
  }

  /** Whether the wave has met a fault that can have further effects. */
  hasCause(wave: Wave): boolean {
    return this.causes.has(wave);
  }

  private followsFromEarlier(wave: Wave, { rule, cause, address }: Fault): boolean {
    if (cause === undefined) return false;
    const causes = this.causes.get(wave) ?? new Map<string, number>();
    this.causes.set(wave, causes);
    const first = causes.get(`${rule} ${cause}`) ?? address;
    causes.set(`${rule} ${cause}`, first);
    return first !== address;
  }

  private word(wave: Wave, { rule, kind, otherKinds, address, message, related = [], fix, lanes }: Fault): Finding {
    const { locator } = this;
    return {
      rule,
      kind,
      otherKinds,
      message,
      count: 1,
      at: locator.locate(address),
      related: related.map(({ role, address }) => ({ role, ...locator.locate(address) })),
      fix,
      where: { group: wave.group.id, wave: wave.index, lanes: lanes && !isEmpty(lanes) ? listLanes(lanes) : undefined },
      stack:
        wave.calls.length > 0
          ? wave.calls
              .slice(-DEEPEST_STACK)
              .map(({ address }) => locator.locate(address))
              .reverse()
          : undefined,
    };
  }
}

const DEEPEST_STACK = 32;

/** Joins the logs of all threads and dispatches into one finding for each rule and instruction. */
export function mergeFindings(logged: readonly LoggedFinding[]): Finding[] {
  const inOrder = logged.toSorted(({ order: a }, { order: b }) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
  const merged = new Map<string, Finding>();
  for (const { finding, count } of inOrder) {
    const key = findingKey(finding.rule, finding.at.address);
    const first = merged.get(key);
    merged.set(key, first ? { ...withKindsOf(first, [finding]), count: first.count + count } : { ...finding, count });
  }
  return [...merged.values()];
}
