import { waitFix, waitFor } from "../../../isa/counters/index.js";
import type { Rule } from "../../../isa/finding.js";
import { breachOf } from "../../../isa/rules/kinds.js";
import { counterOfTrack } from "../../state/in-flight.js";
import type { Fault } from "../finding-log.js";
import type { View } from "../view.js";
import type { Moment } from "./clock.js";
import type { MemoryEvent } from "./timeline.js";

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

/** Words races. All that share an instruction, or a barrier that lacks its wait, have one cause and give one finding. */
export class RaceReporter {
  private readonly faultOfCause = new Map<string, Fault>();

  constructor(private readonly view: View) {}

  report(race: Race): void {
    const { rule, earlier, later, unawaitedAt } = race;
    const addresses = [
      earlier.role.site.address,
      later.role.site.address,
      ...(unawaitedAt ? [unawaitedAt.address] : []),
    ];
    const causes = addresses.map((address) => `${rule} ${address}`);
    const fault = causes.map((cause) => this.faultOfCause.get(cause)).find(Boolean) ?? this.word(race);
    for (const cause of causes) if (!this.faultOfCause.has(cause)) this.faultOfCause.set(cause, fault);
    const [at] = inReportOrder(race);
    this.view.findings.report(at.timeline.wave, fault);
  }

  private word(race: Race): Fault {
    const { rule, earlier, later, place, unawaitedAt } = race;
    const kinds = rule === "lds-race" ? LDS_KINDS : GLOBAL_KINDS;
    const [at, other] = inReportOrder(race);
    const spansGroups = earlier.timeline.group !== later.timeline.group;
    const related = [{ role: `racing ${NOUN[other.role.kind]}`, address: other.role.site.address }];
    const both = `${partyOf(at, spansGroups)} races with ${partyOf(other, spansGroups)} at ${place}`;
    const fault = { address: at.role.site.address, related };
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
    const release = unawaitedAt.isBarrier ? "barrier" : "release";
    const wait = waitFix(waitFor(counterOfTrack(earlier.track), 0), this.view.target);
    return {
      ...fault,
      ...breachOf(kinds.noWait),
      message: `${both}: a ${release} lies between them, but no wait completes ${partyOf(earlier, spansGroups)} before it`,
      related: [...related, { role: release, address: unawaitedAt.address }],
      fix: `${wait} before the ${release}`,
    };
  }
}

/** A race is reported at the access that is later in the code, whichever wave ran first. */
function inReportOrder({ earlier, later }: Race): [at: MemoryEvent, other: MemoryEvent] {
  return earlier.role.site.address > later.role.site.address ? [earlier, later] : [later, earlier];
}
