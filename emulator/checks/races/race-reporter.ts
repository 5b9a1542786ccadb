import { waitFix, waitFor } from "../../../isa/counters/index.js";
import type { Rule } from "../../../isa/finding.js";
import { breachOf } from "../../../isa/rules/kinds.js";
import { counterOfTrack } from "../../state/in-flight.js";
import type { Wave } from "../../state/wave.js";
import type { Fault } from "../finding-log.js";
import type { View } from "../view.js";
import type { Moment } from "./clock.js";
import { type MemoryEvent, runOf } from "./timeline.js";

export interface Race {
  readonly rule: Rule;
  readonly earlier: MemoryEvent;
  readonly later: MemoryEvent;
  readonly place: string;
  /** The barrier or flag that would have ordered the two, had the earlier access been complete by then. */
  readonly unawaitedAt: Moment | undefined;
}

export const NOUN = { load: "read", store: "write", atomic: "atomic" } as const;
const LDS_KINDS = { noBarrier: "lds-no-barrier", noWait: "lds-no-wait" } as const;
const GLOBAL_KINDS = { noBarrier: "global-no-barrier", noWait: "global-no-wait" } as const;

export function partyOf({ role, timeline: { wave } }: MemoryEvent, namesGroup: boolean): string {
  const group = namesGroup ? ` of work-group ${wave.group.id.join(",")}` : "";
  return `the ${NOUN[role.kind]} by wave ${wave.index}${group}`;
}

/** The race that stands for all of one cause. Its fault is reported for its own wave, which its message names. */
interface Example {
  readonly addresses: readonly number[];
  wave: Wave;
  fault: Fault;
}

/** Words races. All that share an instruction, or a barrier that lacks its wait, have one cause and give one finding. */
export class RaceReporter {
  private readonly exampleOfCause = new Map<string, Example>();

  constructor(private readonly view: View) {}

  report(race: Race): void {
    const { rule, earlier, later, unawaitedAt } = race;
    const barrier = unawaitedAt ? [unawaitedAt.address] : [];
    const causes = [earlier.role.site.address, later.role.site.address, ...barrier].map(
      (address) => `${rule} ${address}`,
    );
    const [at, other] = inReportOrder(race);
    const addresses = [at.role.site.address, other.role.site.address, ...barrier];
    const { wave } = at.timeline;
    const known = causes.map((cause) => this.exampleOfCause.get(cause)).find(Boolean);
    const example = known ?? { addresses, wave, fault: this.word(race) };
    // As for every rule, the lowest work-group gives the words, in whatever order an engine runs them.
    if (wave.group.number < example.wave.group.number && addresses.join() === example.addresses.join())
      Object.assign(example, { wave, fault: this.word(race) });
    for (const cause of causes) if (!this.exampleOfCause.has(cause)) this.exampleOfCause.set(cause, example);
    this.view.findings.report(example.wave, example.fault);
  }

  private word(race: Race): Fault {
    const { rule, earlier, later, place, unawaitedAt } = race;
    const kinds = rule === "lds-race" ? LDS_KINDS : GLOBAL_KINDS;
    const [at, other] = inReportOrder(race);
    const spansGroups = earlier.timeline.group !== later.timeline.group;
    const related = [{ role: `racing ${NOUN[other.role.kind]}`, ...runOf(other) }];
    const both = `${partyOf(at, spansGroups)} races with ${partyOf(other, spansGroups)} at ${place}`;
    const fault = { address: at.role.site.address, run: runOf(at), related };
    if (!unawaitedAt || earlier.track === undefined) {
      const [between, fix] = spansGroups
        ? ["no atomic or flag", "give each work-group its own addresses, or use atomics"]
        : ["no barrier", "put a wait for the first access and a barrier between the two"];
      return {
        ...fault,
        ...breachOf(spansGroups ? "between-groups" : kinds.noBarrier),
        message: `${both}: ${between} orders them`,
        fix,
      };
    }
    const { address, step } = unawaitedAt;
    const release = unawaitedAt.isBarrier ? "barrier" : "release";
    const wait = waitFix(waitFor(counterOfTrack(earlier.track), 0), this.view.target);
    return {
      ...fault,
      ...breachOf(kinds.noWait),
      message: `${both}: a ${release} lies between them, but no wait completes ${partyOf(earlier, spansGroups)} before it`,
      related: [...related, { role: release, wave: earlier.timeline.wave, address, step }],
      fix: `${wait} before the ${release}`,
    };
  }
}

/** A race is reported at the access that is later in the code, whichever wave ran first. */
function inReportOrder({ earlier, later }: Race): [at: MemoryEvent, other: MemoryEvent] {
  return earlier.role.site.address > later.role.site.address ? [earlier, later] : [later, earlier];
}
