import { type Finding, findingKey, withKindsOf } from "../../isa/finding.js";
import type { Verdict } from "../../isa/rules/kinds.js";
import { type KernelCode, wantsFault } from "../code/kernel-code.js";
import { isEmpty, type Lanes, listLanes } from "../state/lanes.js";
import { presentRun, type Run } from "../state/runs.js";
import type { Wave } from "../state/wave.js";

type End = Run & { readonly role: string };

/** A broken rule, as a check sees it. Addresses are in the code object. */
export type Fault = Verdict & {
  readonly address: number;
  /** Of the faulty instruction, unless the wave is in the middle of it. */
  readonly run?: Run;
  /** An address alone stands for the wave's last run of that instruction before the faulty one. */
  readonly related?: readonly (End | Pick<End, "role" | "address">)[];
  /** Further waves that take part. Only a timeline shows them. */
  readonly witnesses?: readonly End[];
  readonly lanes?: Lanes;
  /** Of the instructions at which a wave shows the same rule and cause, only the first is reported. */
  readonly cause?: string;
};

/** A run that took part in a fault, with the number of its wave's work-group and the wave's place in that. */
export interface LoggedRun extends Omit<End, "wave"> {
  readonly group: number;
  readonly index: number;
}

/** A finding with its place in the order of a report. Plain data, so that a thread can send it. */
export interface LoggedFinding {
  finding: Finding;
  /** The work-group that met it first, and how many findings the thread had met by then. */
  readonly order: readonly [group: number, sequence: number];
  /** Of the fault that gave the words: its instruction, each related one, and then its witnesses. */
  readonly runs: readonly LoggedRun[];
  count: number;
}

/** What one thread finds in one attempt. */
export class FindingLog {
  private readonly entries = new Map<string, LoggedFinding>();
  private readonly causes = new WeakMap<Wave, Map<string, number>>();
  private sequence = 0;
  /** Hears of every fault, repeated ones too. */
  onFault: ((wave: Wave, fault: Fault) => void) | undefined;

  constructor(private readonly code: KernelCode) {}

  get logged(): LoggedFinding[] {
    return [...this.entries.values()];
  }

  report(wave: Wave, fault: Fault): void {
    if (!wantsFault(this.code, fault) || this.followsFromEarlier(wave, fault)) return;
    this.onFault?.(wave, fault);
    const key = findingKey(fault.rule, fault.address);
    const known = this.entries.get(key);
    if (known && known.order[0] <= wave.group.number) {
      known.count++;
      if (fault.kind !== known.finding.kind || fault.otherKinds) known.finding = withKindsOf(known.finding, [fault]);
      return;
    }
    const order = [wave.group.number, this.sequence++] as const;
    const finding = withKindsOf(this.word(wave, fault), known ? [known.finding] : []);
    this.entries.set(key, { finding, order, runs: runsOf(wave, fault), count: (known?.count ?? 0) + 1 });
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
    const { locator } = this.code;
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

function runsOf(
  wave: Wave,
  { address, run = presentRun(wave, address), related = [], witnesses = [] }: Fault,
): LoggedRun[] {
  const ends: End[] = [{ ...run, role: "fault" }, ...related.map((end) => ({ wave, step: run.step - 1, ...end }))];
  const others = witnesses.filter((witness) => !ends.some((end) => end.wave === witness.wave));
  return [...ends, ...others].map(({ role, wave, address, step, skips }) => {
    return { role, group: wave.group.number, index: wave.index, address, step, skips };
  });
}

/** Joins the logs of a launch's threads, into one finding for each rule and instruction. */
export function findingsOfLaunch(logged: readonly LoggedFinding[]): Finding[] {
  const inOrder = logged.toSorted(({ order: a }, { order: b }) => a[0] - b[0] || a[1] - b[1]);
  return mergeFindings(inOrder.map(({ finding, count }) => ({ ...finding, count })));
}

/** The findings must be of one code object. Of those with the same rule and instruction, the first gives the words. */
export function mergeFindings(findings: readonly Finding[]): Finding[] {
  const merged = new Map<string, Finding>();
  for (const finding of findings) {
    const key = findingKey(finding.rule, finding.at.address);
    const first = merged.get(key);
    merged.set(key, first ? { ...withKindsOf(first, [finding]), count: first.count + finding.count } : finding);
  }
  return [...merged.values()];
}
